package doc

import "slices"

// Brief returns a copy without the details, which a terminal shows only with --verbose.
func (d *Document) Brief() *Document {
	brief := *d
	brief.Sections = nil
	for _, section := range d.Sections {
		if section.IsDetail {
			continue
		}
		all := section.Blocks
		section.Blocks = make([]Block, len(all))
		for i, block := range all {
			section.Blocks[i] = withoutDetails(block)
		}
		brief.Add(section)
	}
	return &brief
}

// withoutDetails may leave a block empty.
func withoutDetails(block Block) Block {
	switch b := block.(type) {
	case Paragraph:
		if b.IsDetail {
			return Paragraph{}
		}
	case *Table:
		if b != nil && b.IsDetail {
			return &Table{}
		}
	case Notes:
		return slices.DeleteFunc(slices.Clone(b), func(note Note) bool { return note.IsDetail })
	case Facts:
		return slices.DeleteFunc(slices.Clone(b), func(fact Fact) bool { return fact.IsDetail })
	}
	return block
}

// Detail is an Aside that most readers would skip.
func Detail(sentences ...string) Paragraph {
	detail := Aside(sentences...)
	detail.IsDetail = true
	return detail
}

// AddDetail is Add for a fact that most readers would skip.
func (f *Facts) AddDetail(label, text string) {
	if text != "" {
		*f = append(*f, Fact{Label: label, Text: text, IsDetail: true})
	}
}
