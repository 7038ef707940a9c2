package sacct

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// ErrEmpty says that the input has no text at all.
var ErrEmpty = errors.New("the input is empty")

var errNoHeader = errors.New("no header with a JobID column was found: save sacct's output without -n, and with JobID in -o")

// table is what the header says of the rows below it.
type table struct {
	layout layout
	// columns has nil for each column that sfit does not read; isText marks those that hold users' own text.
	columns []*column
	isText  []bool
	// ofJobs and ofSteps are the places that are read in each kind of row.
	ofJobs, ofSteps []int
	// id is the place of JobID, or of JobIDRaw where that is the only one.
	id        int
	header    string
	firstLine int
	forSums   bool
}

// layout cuts text into rows.
type layout interface {
	// readLine reads one line as a whole row into p.row.
	readLine(p *parser, line string) error
	// recover reads a row that readLine could not, since a user's text put delimiters or line ends into it.
	// It returns how much of the text it took, and an error if that was unreadable.
	recover(p *parser, text string, cause error) (int, error)
}

func readHeader(text *bufio.Reader) (*table, error) {
	const mostLinesAbove = 200
	empty := true
	for number := 1; number <= mostLinesAbove; number++ {
		line, err := readLine(text, number)
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		empty = empty && strings.TrimSpace(line) == ""
		if t, headerErr := tableOf(line, text, &number); t != nil || headerErr != nil {
			return t, headerErr
		}
		if err != nil {
			break
		}
	}
	if empty {
		return nil, ErrEmpty
	}
	return nil, errNoHeader
}

func readLine(text *bufio.Reader, number int) (string, error) {
	var line []byte
	for len(line) <= MaxLine {
		part, err := text.ReadSlice('\n')
		if line = append(line, part...); !errors.Is(err, bufio.ErrBufferFull) {
			return trimLineEnd(string(line)), err
		}
	}
	return "", errLongLine(number)
}

// tableOf returns nil if the line is no header. For fixed width it also reads the rule of dashes below.
func tableOf(line string, text *bufio.Reader, number *int) (*table, error) {
	lower := strings.ToLower(line)
	if !strings.Contains(lower, "jobid") || strings.Contains(lower, "sacct ") {
		return nil, nil
	}
	words := strings.Fields(line)
	if !slices.ContainsFunc(words, isIDName) || strings.ContainsAny(line, "|\t;,") {
		d, names := delimitedHeader(line)
		return newTable(d, names, line, *number+1), nil
	}
	rule := ""
	for rule == "" {
		if next, err := text.Peek(1); err != nil || !bytes.ContainsAny(next, "- \r\n") {
			break
		}
		*number++
		var err error
		if rule, err = readLine(text, *number); err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
	}
	if f := fixedWidth(rule); len(f.spans) == len(words) {
		return newTable(f, f.wholeNames(words), line, *number+1), nil
	}
	if strings.Contains(strings.TrimSpace(line), "  ") {
		return nil, errors.New("the row of dashes under the header is missing, so the columns' widths are unknown: save with sacct -P")
	}
	return newTable(&delimited{separator: " "}, strings.Split(line, " "), line, *number+1), nil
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
	gaps := strings.FieldsFunc(strings.Trim(line, `"`+d.padding), func(r rune) bool { return r <= unicode.MaxASCII && unicode.IsLetter(r) })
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

func newTable(l layout, names []string, header string, firstLine int) *table {
	t := &table{layout: l, header: header, firstLine: firstLine, id: -1}
	for at, name := range names {
		c := columnNamed(name)
		if slices.Contains(t.columns, c) {
			c = nil
		}
		t.columns, t.isText = append(t.columns, c), append(t.isText, isFreeText(name))
		if c == nil {
			continue
		}
		if c.name == "JobID" || c.name == "JobIDRaw" && t.id < 0 {
			t.id = at
		}
		if c.name == "JobID" {
			continue // it is read first, to tell jobs from steps
		}
		if t.ofJobs = append(t.ofJobs, at); !c.jobsOnly {
			t.ofSteps = append(t.ofSteps, at)
		}
	}
	if t.id < 0 {
		return nil
	}
	return t
}

// skipDetails stops reading the columns that no sum depends on.
func (t *table) skipDetails() {
	without := func(places []int, names ...string) []int {
		return slices.DeleteFunc(places, func(at int) bool { return slices.Contains(names, t.columns[at].name) })
	}
	t.forSums = true
	t.ofJobs = without(t.ofJobs, "JobIDRaw", "Group", "Reservation", "ExitCode", "Priority", "WorkDir", "Comment", "SubmitLine", "StdOut")
	t.ofSteps = without(t.ofSteps, "ExitCode", "NodeList", "NNodes", "AllocCPUS", "ReqNodes", "ReqCPUS", "AllocTRES")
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

func trimLineEnd(line string) string {
	line = strings.TrimSuffix(line, "\n")
	for strings.HasSuffix(line, "\r") {
		line = line[:len(line)-1]
	}
	return line
}

// lineEnd returns where the line that starts at the offset ends, its newline included.
func lineEnd(text string, start int) int {
	if at := strings.IndexByte(text[start:], '\n'); at >= 0 {
		return start + at + 1
	}
	return len(text)
}
