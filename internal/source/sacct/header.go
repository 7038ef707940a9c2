package sacct

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// ErrEmpty says that the input has no text at all.
var ErrEmpty = errors.New("the input is empty")

var errNoHeader = errors.New(
	"no header with a JobID column was found: save sacct's output without -n, and with JobID in -o")

// table is what the header says of the rows below it.
type table struct {
	layout layout
	// columns has nil for each column that sfit does not read; isText marks those that hold users' own text.
	columns []*column
	isText  []bool
	// id is the place of JobID, or of JobIDRaw where that is the only one.
	id     int
	header string
}

// layout cuts text into rows.
type layout interface {
	// readLine reads one line as a whole row into p.row.
	readLine(p *parser, line string) error
	// recover reads a row that readLine could not, since a user's text put delimiters or line ends into it.
	// It returns how many lines it took, and an error if that was unreadable.
	recover(p *parser, text *lines, cause error) (int, error)
}

func readHeader(text *lines) (*table, error) {
	const mostLinesAbove = 200
	var above []string
	for range mostLinesAbove {
		line, exists := text.at(0)
		if !exists {
			break
		}
		if t, err := tableAt(text); t != nil || err != nil {
			return t, err
		}
		if strings.TrimSpace(line) != "" {
			above = append(above, line[:min(len(line), peekSize)])
		}
		text.skip(1)
	}
	if text.err() != nil || len(above) == 0 {
		return nil, cmp.Or(text.err(), ErrEmpty)
	}
	return nil, explainMissingHeader(above)
}

// tableAt returns nil if the current line is no header. Fixed width has a rule of dashes below it.
func tableAt(text *lines) (*table, error) {
	line, _ := text.at(0)
	line = strings.TrimPrefix(line, "\ufeff")
	lower := strings.ToLower(line)
	if !strings.Contains(lower, "jobid") || strings.Contains(lower, "sacct ") {
		return nil, nil
	}
	if strings.Contains(line, "JOBID") && !strings.Contains(line, "JOBNAME") { // sacct itself writes JobID
		if err := recognize(line); err != nil {
			return nil, err
		}
	}
	words := strings.Fields(line)
	if !slices.ContainsFunc(words, isIDName) || strings.ContainsAny(line, "|\t;,") {
		d, names := delimitedHeader(line)
		return newTable(d, names, line), nil
	}
	rule, _ := text.at(1)
	if rule == "" { // a paste can double the line ends
		rule, _ = text.at(2)
	}
	if f := fixedWidth(rule); len(f.spans) == len(words) {
		return newTable(f, f.wholeNames(words), line), nil
	}
	if strings.Contains(strings.TrimSpace(line), "  ") {
		return nil, errors.New(
			"the row of dashes under the header is missing, so the columns' widths are unknown: save with sacct -P")
	}
	return newTable(&delimited{separator: " "}, strings.Split(line, " "), line), nil
}

func isIDName(name string) bool {
	c := columnNamed(name)
	return c != nil && (c.name == "JobID" || c.name == "JobIDRaw")
}

// delimitedHeader finds the delimiter: whatever stands between all the names, or else a usual one.
func delimitedHeader(line string) (*delimited, []string) {
	d := &delimited{}
	// A spreadsheet that split rows at the commas inside TRES pads the other rows with its own delimiter.
	if padding := line[len(strings.TrimRight(line, ",;\t")):]; padding != "" && strings.Contains(line, "|") {
		d.padding = padding[:1]
	}
	isLetter := func(r rune) bool { return r <= unicode.MaxASCII && unicode.IsLetter(r) }
	gaps := strings.FieldsFunc(strings.Trim(line, `"`+d.padding), isLetter)
	candidates := []string{"|", "\t", ";", ","}
	if len(gaps) > 0 && len(slices.Compact(gaps)) == 1 {
		candidates = slices.Insert(candidates, 0, strings.Trim(gaps[0], `"`))
	}
	for _, d.separator = range candidates {
		if d.separator == "" {
			continue
		}
		d.quoted = slices.Contains([]string{",", ";", "\t"}, d.separator) || strings.Contains(line, `"`+d.separator)
		if names := d.split(line, nil); slices.ContainsFunc(names, isIDName) {
			return d, names
		}
	}
	return nil, nil
}

func newTable(l layout, names []string, header string) *table {
	t := &table{layout: l, header: header, id: -1}
	for at, name := range names {
		c := columnNamed(name)
		if slices.Contains(t.columns, c) {
			c = nil
		}
		t.columns, t.isText = append(t.columns, c), append(t.isText, isFreeText(name))
		if c != nil && (c.name == "JobID" || c.name == "JobIDRaw" && t.id < 0) {
			t.id = at
		}
	}
	if t.id < 0 {
		return nil
	}
	return t
}

// isSecret reports whether the delimiter is one that users cannot guess, as when sfit calls sacct itself.
// Their text is then never taken for anything but text.
func (t *table) isSecret() bool {
	const longestUsualDelimiter = 3
	d, isDelimited := t.layout.(*delimited)
	return isDelimited && len(d.separator) > longestUsualDelimiter
}

func (t *table) names() []string {
	var names []string
	for _, c := range t.columns {
		if c != nil {
			names = append(names, c.name)
		}
	}
	return names
}

var shellPrompt = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:[^\d\s|][^|]*)?[$#%>](?: *| .*sacct .*| exit)$`)
})

// isFiller reports lines that hold no record: blank rows, and the headers and prompts of outputs pasted in turn.
func (t *table) isFiller(line string) bool {
	return strings.Trim(line, " \t,;|\"`-\x00\x1a") == "" || strings.TrimPrefix(line, "\ufeff") == t.header
}
