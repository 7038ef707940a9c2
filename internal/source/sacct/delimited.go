package sacct

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// delimited is the layout of sacct -P, -p and --delimiter, and of CSV.
type delimited struct {
	separator string
	// quoted says that cells may be in CSV's quotes. sacct itself never quotes or escapes anything.
	quoted bool
	// padding is a spreadsheet's own delimiter, which it added at the ends of rows that it did not understand.
	padding string
}

func (d *delimited) split(record string, cells []string) []string {
	if d.padding != "" {
		record = strings.TrimRight(record, d.padding)
	}
	if d.quoted && strings.Contains(record, `"`) {
		return d.splitQuoted(record, cells)
	}
	if strings.HasPrefix(record, `"`) { // a spreadsheet kept the whole row in one cell
		if whole, rest, closed := unquote(record); closed && rest == "" {
			record = whole
		}
	}
	return slices.AppendSeq(cells, strings.SplitSeq(record, d.separator))
}

// splitQuoted takes a quote as CSV's only where it closes as CSV's would; else it is part of a name.
func (d *delimited) splitQuoted(record string, cells []string) []string {
	for {
		cell, rest, closed := unquote(record)
		rest, more := strings.CutPrefix(rest, d.separator)
		if !closed || !more && rest != "" {
			cell, rest, more = strings.Cut(record, d.separator)
		}
		cells, record = append(cells, cell), rest
		if !more {
			return cells
		}
	}
}

func unquote(text string) (cell, rest string, closed bool) {
	if !strings.HasPrefix(text, `"`) {
		return "", "", false
	}
	for i := 1; i < len(text); i++ {
		if text[i] != '"' {
			continue
		}
		i++
		if i == len(text) || text[i] != '"' {
			return strings.ReplaceAll(text[1:i-1], `""`, `"`), text[i:], true
		}
	}
	return "", "", false
}

func (d *delimited) readLine(p *parser, line string) error {
	p.cells = d.split(line, p.cells[:0])
	if d.separator == "," && len(p.cells) > len(p.table.columns) {
		p.cells = p.rejoinLists(p.cells)
	}
	if found, wanted := len(p.cells), len(p.table.columns); found != wanted {
		return fmt.Errorf("%d columns where the header has %d", found, wanted)
	}
	return p.fill(p.cells)
}

// readRecord is readLine for a record that may have delimiters in its text.
func (d *delimited) readRecord(p *parser, record string) error {
	err := d.readLine(p, record)
	if err == nil {
		return nil
	}
	// Some CSV writers quote only the cells that need it, so that the header gave no sign.
	if !d.quoted && !p.table.isSecret() && strings.Contains(record, d.separator+`"`) {
		if cells := d.splitQuoted(record, nil); len(cells) == len(p.table.columns) && p.fill(cells) == nil {
			return nil
		}
	}
	if len(p.cells) <= len(p.table.columns) {
		return err
	}
	return p.fillShifted(slices.Clone(p.cells), d.separator, err)
}

func (d *delimited) recover(p *parser, text *lines, cause error) (int, error) {
	first := text.joined(1)
	err := d.readRecord(p, first)
	firstText := slices.Index(p.table.isText, true)
	if err == nil || errors.Is(err, errAmbiguousRow) || firstText < 0 || len(p.cells) <= firstText {
		return 1, err
	}
	unfinished := unfinishedRow{cause: cause}
	unfinished.endsInText = len(p.cells) <= len(p.table.isText) && p.table.isText[len(p.cells)-1]
	if p.table.id < firstText {
		owner, _, _ := strings.Cut(p.cells[p.table.id], ".")
		if owner == "" || owner[0] < '1' || owner[0] > '9' {
			return 1, cause
		}
		unfinished.owner = owner
	}

	const mostTries = 64
	separators, length, tries := strings.Count(first, d.separator), len(first), 0
	for below := 1; length < MaxLine && tries < mostTries; below++ {
		line, exists := text.at(below)
		if !exists {
			break
		}
		if d.readRecord(p, line) == nil {
			return d.resolveRowInText(p, text, unfinished, below+1)
		}
		separators, length = separators+strings.Count(line, d.separator), length+len(line)+1
		if separators >= len(p.table.columns)-1 {
			tries++
			if d.readRecord(p, text.joined(below+1)) == nil {
				return below + 1, nil
			}
		}
	}
	return 1, cause
}

// unfinishedRow is a line with too few cells.
type unfinishedRow struct {
	owner      string
	endsInText bool
	cause      error
}

// resolveRowInText tells a damaged row above a sound one, which has just been read, from a name that imitates a row.
// The next step row decides, since it follows its true job.
func (d *delimited) resolveRowInText(p *parser, text *lines, first unfinishedRow, linesRead int) (int, error) {
	second := p.row.ID.String()
	if second == first.owner {
		return 1, first.cause
	}
	const mostLinesAhead = 64
	for below := linesRead; below < linesRead+mostLinesAhead; below++ {
		if line, exists := text.at(below); exists && d.readRecord(p, line) == nil && p.row.isStep {
			switch p.row.ID.String() {
			case second:
				return 1, first.cause
			case first.owner:
				return below, d.readRecord(p, text.joined(below))
			}
		}
	}
	if first.endsInText {
		return linesRead, errors.New("a row is cut short, or a name imitates the row below it: save with sacct --json")
	}
	return 1, first.cause
}
