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
	if len(d.separator) > 1 {
		return slices.AppendSeq(cells, strings.SplitSeq(record, d.separator))
	}
	return splitAtByte(record, d.separator[0], cells)
}

// splitQuoted takes a quote as CSV's only where it closes as CSV's would; else it is part of a name.
func (d *delimited) splitQuoted(record string, cells []string) []string {
	for {
		cell, rest, closed := unquote(record)
		rest, more := strings.CutPrefix(rest, d.separator)
		if !closed || !more && rest != "" {
			cell, rest, more = strings.Cut(record, d.separator)
		}
		if cells, record = append(cells, cell), rest; !more {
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
		if i++; i == len(text) || text[i] != '"' {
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
	err := d.readLine(p, trimLineEnd(record))
	if err == nil || len(p.cells) <= len(p.table.columns) {
		return err
	}
	return p.fillShifted(slices.Clone(p.cells), d.separator, err)
}

func (d *delimited) recover(p *parser, text string, cause error) (int, error) {
	first := lineEnd(text, 0)
	err := d.readRecord(p, text[:first])
	firstText := slices.Index(p.table.isText, true)
	if err == nil || errors.Is(err, errAmbiguousRow) || firstText < 0 || len(p.cells) <= firstText {
		return first, err
	}
	owner := ""
	if p.table.id < firstText {
		if owner, _, _ = strings.Cut(p.cells[p.table.id], "."); owner == "" || owner[0] < '1' || owner[0] > '9' {
			return first, cause
		}
	}
	endsInText := len(p.cells) <= len(p.table.isText) && p.table.isText[len(p.cells)-1]

	const mostTries = 64
	separators, tries := strings.Count(text[:first], d.separator), 0
	for end := first; end < min(len(text), MaxLine) && tries < mostTries; {
		start := end
		end = lineEnd(text, start)
		line := text[start:end]
		if d.readRecord(p, line) == nil {
			return d.resolveRowInText(p, text, rowInText{first, end, owner, endsInText}, cause)
		}
		if separators += strings.Count(line, d.separator); separators >= len(p.table.columns)-1 {
			if tries++; d.readRecord(p, text[:end]) == nil {
				return end, nil
			}
		}
	}
	return first, cause
}

// rowInText is an unfinished record followed by a line that reads as a whole row.
type rowInText struct {
	firstLineEnd, rowEnd int
	owner                string
	endsInText           bool
}

// resolveRowInText tells a damaged row above a sound one from a name that imitates a row.
// The next step row decides, since it follows its true job.
func (d *delimited) resolveRowInText(p *parser, text string, at rowInText, cause error) (int, error) {
	second := p.row.ID.String()
	if second == at.owner {
		return at.firstLineEnd, cause
	}
	const mostLinesAhead = 64
	end := at.rowEnd
	for range mostLinesAhead {
		next := lineEnd(text, end)
		if next == end {
			break
		}
		if d.readRecord(p, text[end:next]) == nil && p.row.isStep {
			switch p.row.ID.String() {
			case second:
				return at.firstLineEnd, cause
			case at.owner:
				return end, d.readRecord(p, text[:end])
			}
		}
		end = next
	}
	if at.endsInText {
		return at.rowEnd, errors.New("a row is cut short, or a name imitates the row below it: save with sacct --json")
	}
	return at.firstLineEnd, cause
}
