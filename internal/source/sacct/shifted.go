package sacct

import (
	"errors"
	"slices"
	"strings"
)

var errAmbiguousRow = errors.New("a name or comment holds the delimiter, " +
	"and the columns can be read in more than one way: save with sacct -P --delimiter='@@'")

// fillShifted reads a row that has more cells than columns. The surplus belongs to the text columns, in the
// one way that leaves every other column with a value of its kind.
func (p *parser) fillShifted(cells []string, separator string, cause error) error {
	const mostChecks = 20_000
	search := shiftSearch{parser: p, separator: separator, budget: mostChecks}
	search.place(cells, make([]string, 0, len(p.table.columns)))
	switch {
	case search.ambiguous || search.budget <= 0:
		return errAmbiguousRow
	case search.found == nil:
		return cause
	}
	return p.fill(search.found)
}

type shiftSearch struct {
	*parser
	separator string
	budget    int
	found     []string
	ambiguous bool
}

// place tries each way to give the remaining cells to the remaining columns.
func (s *shiftSearch) place(cells, placed []string) {
	at := len(placed)
	surplus := len(cells) - (len(s.table.columns) - at)
	s.budget--
	switch {
	case s.budget <= 0 || s.ambiguous:
	case at == len(s.table.columns):
		if surplus == 0 {
			s.accept(placed)
		}
	case s.table.isText[at]:
		for taken := surplus + 1; taken >= 1 && s.budget > 0; taken-- {
			s.place(cells[taken:], append(placed, strings.Join(cells[:taken], s.separator)))
			if !slices.Contains(s.table.isText[at+1:], true) {
				break
			}
		}
	case s.suits(at, cells[0]):
		s.place(cells[1:], append(placed, cells[0]))
	}
}

func (s *shiftSearch) suits(at int, cell string) bool {
	c := s.table.columns[at]
	if at == s.table.id {
		return s.row.readID(cell) == nil
	}
	return c == nil || cell == "" || !strings.Contains(cell, "\n") && c.read(&s.row, cell) == nil
}

// accept keeps the first reading. Another one matters only if it changes more than the texts.
func (s *shiftSearch) accept(cells []string) {
	if s.found == nil {
		s.found = slices.Clone(cells)
	}
	for at, c := range s.table.columns {
		if c != nil && !s.table.isText[at] && cells[at] != s.found[at] {
			s.ambiguous = true
		}
	}
}

// rejoinLists repairs the output of --delimiter=, where the commas inside TRES and bracketed ranges split cells.
func (p *parser) rejoinLists(cells []string) []string {
	var joined []string
	for i := 0; i < len(cells); i++ {
		cell := cells[i]
		isTRES := strings.Contains(cell, "=")
		for ; i+1 < len(cells) && len(joined)+len(cells)-i > len(p.table.columns); i++ {
			// Slurm sorts TRES by name, so a name that does not rise starts the next column.
			key, _, _ := strings.Cut(cells[i], "=")
			nextKey, _, isPair := strings.Cut(cells[i+1], "=")
			inBrackets := strings.Count(cell, "[") > strings.Count(cell, "]") && cells[i+1] != "" && cells[i+1][0] <= '9'
			if !inBrackets && (!isTRES || !isPair || !follows(key, nextKey)) {
				break
			}
			cell += "," + cells[i+1]
		}
		joined = append(joined, cell)
	}
	return joined
}

// follows allows for "gres/gpu:a100" sorting before "gres/gpu", since Slurm sorts with the "=" on.
func follows(key, next string) bool { return key+"=" < next+"=" }
