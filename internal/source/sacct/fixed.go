package sacct

import (
	"errors"
	"strings"
)

// fixed is sacct's default layout. It pads and cuts by bytes, and marks a cut value with a final "+".
type fixed struct{ spans []span }

type span struct{ start, end int }

var errMisaligned = errors.New("the row does not line up with the header")

// fixedWidth takes the columns' places from the rule of dashes under the header.
func fixedWidth(rule string) *fixed {
	f := &fixed{}
	if strings.Trim(rule, "- ") != "" {
		return f
	}
	for i := range len(rule) {
		switch {
		case rule[i] != '-':
		case i > 0 && rule[i-1] == '-':
			f.spans[len(f.spans)-1].end++
		default:
			f.spans = append(f.spans, span{i, i + 1})
		}
	}
	return f
}

// wholeNames restores the names that sacct cut to a column's width, where only one name fits.
func (f *fixed) wholeNames(names []string) []string {
	for at, name := range names {
		if columnNamed(name) == nil && len(name) == f.spans[at].end-f.spans[at].start {
			names[at] = onlyColumnStartingWith(name)
		}
	}
	return names
}

func (f *fixed) readLine(p *parser, line string) error {
	if strings.TrimSpace(line[min(len(line), f.spans[len(f.spans)-1].end):]) != "" {
		return errMisaligned
	}
	p.cells = p.cells[:0]
	for at, s := range f.spans {
		padded := line[min(s.start, len(line)):min(s.end, len(line))]
		cell := strings.Trim(padded, " ")
		// A value that is padded on the left ends where its column does, unless the line was cut.
		endsEarly := cell != "" && padded[0] == ' ' && len(line) < s.end
		if endsEarly || s.end < len(line) && line[s.end] != ' ' {
			return errMisaligned
		}
		if len(cell) == s.end-s.start && strings.HasSuffix(cell, "+") && p.table.columns[at] != nil {
			cell += cutMark
		}
		p.cells = append(p.cells, cell)
	}
	return p.fill(p.cells)
}

// recover joins the lines of a name with newlines, each of which takes one byte of its column.
func (f *fixed) recover(p *parser, text *lines, cause error) (int, error) {
	record := func(count int) string { return strings.ReplaceAll(text.joined(count), "\r\n", "\n") }
	for count := 1; f.inText(p.table, len(record(count))); count++ {
		if _, exists := text.at(count); !exists {
			break
		}
		if f.readLine(p, record(count+1)) == nil {
			return count + 1, nil
		}
	}
	return 1, cause
}

func (f *fixed) inText(t *table, offset int) bool {
	for at, s := range f.spans {
		if offset >= s.start && offset < s.end {
			return t.isText[at]
		}
	}
	return false
}
