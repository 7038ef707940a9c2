package screen_test

import (
	"strings"
	"testing"

	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/screen"
)

func TestATableIsFittedToATerminalButWholeInAPipe(t *testing.T) {
	columns := []screen.Column{{Header: "ID"}, {Header: "NAME", Shrinks: true}, {Header: "WHERE", Spare: 1}, {Header: "N", Right: true}}
	rows := [][]screen.Text{{"123456", "a-name-of-twenty-two-c", "somewhere", "1,000"}}
	for width, want := range map[int]screen.Text{
		0:  "123456  a-name-of-twenty-two-c  somewhere  1,000",
		42: "123456  a-name-of-twent~  somewhere  1,000",
		38: "123456  a-name-of-twenty-two-c  1,000",
		22: "123456  a-name~  1,000",
	} {
		if got := (screen.Look{Width: width}).TableLines(columns, rows)[1]; got != want {
			t.Errorf("at %d: got %q", width, got)
		}
	}
}

func TestProseWrapsUnderItsLabelAndArgumentsAreMadeSafe(t *testing.T) {
	var out strings.Builder
	s := screen.New(&out, screen.Look{Width: 24, Color: true})
	s.Item("!  ", "one two three four five six")
	s.Linef("%s %-6s|", s.Paint(doc.Bad, "a"), "\x1b")
	if want := "!  one two three four\n   five six\n\x1b[31ma\x1b[m \\x1b     |\n"; s.Flush() != nil || out.String() != want {
		t.Errorf("got %q", out.String())
	}
}
