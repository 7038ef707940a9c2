package field_test

import (
	"encoding/csv"
	"encoding/json"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/output/screen"
	"github.com/sfit-hpc/sfit/internal/output/term"
)

func TestUnknownsSortLastAndExportAsNothing(t *testing.T) {
	table := field.Table[int]{{Name: "n", Value: func(n int) field.Value { return field.Count(units.NonZero(n)) }}, {Name: "one", Value: field.Int}}
	for order, want := range map[string]string{"n": "n,one\n-2,-2\n10,10\n,0\n", "-n": "n,one\n10,10\n-2,-2\n,0\n"} {
		var out strings.Builder
		rows := []int{10, 0, -2}
		if table.Sort(rows, []string{order}) != nil || table.WriteCSV(&out, rows) != nil || out.String() != want {
			t.Errorf("%s: got %q", order, out.String())
		}
	}
}

func TestNoiseBelowZeroIsZero(t *testing.T) {
	var out strings.Builder
	if field.WriteJSON(&out, field.Named("n", field.Number(units.Known(-1e-12)))) != nil || !strings.Contains(out.String(), `"n": 0`) {
		t.Errorf("got %s", out.String())
	}
}

func FuzzTextStaysText(f *testing.F) {
	for _, seed := range []string{"=cmd", " +1", "a\x1b[2J", "\u009b\u202e", "two\nlines", "\xff\"\\", "\t@x"} {
		f.Add(seed)
	}
	table := field.Table[string]{{Name: "name", Header: "NAME", Shrinks: true, Value: func(name string) field.Value { return field.Text(name + "x") }}}
	f.Fuzz(func(t *testing.T, name string) {
		var asCSV, asJSON, asTable strings.Builder
		s := screen.New(&asTable, screen.Look{Width: 20, Unicode: true})
		term.Draw(s, doc.Of(table.Of([]string{name})))
		if table.WriteCSV(&asCSV, []string{name}) != nil || field.WriteJSON(&asJSON, table.Members(name)...) != nil || s.Flush() != nil {
			t.Fatal("writing failed")
		}
		all := asCSV.String() + asJSON.String() + asTable.String()
		if !utf8.ValidString(all) || strings.ContainsFunc(all, func(r rune) bool { return r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) }) {
			t.Errorf("unsafe output: %q", all)
		}
		rows, err := csv.NewReader(strings.NewReader(asCSV.String())).ReadAll()
		if err != nil || len(rows) != 2 || strings.ContainsAny(strings.TrimSpace(rows[1][0])[:1], "=+-@") || strings.Count(asTable.String(), "\n") != 2 {
			t.Errorf("got %q and %q, %v", rows, asTable.String(), err)
		}
		var decoded struct{ Name string }
		if err := json.Unmarshal([]byte(asJSON.String()), &decoded); err != nil || decoded.Name != string([]rune(name+"x")) {
			t.Errorf("got %q, %v", decoded.Name, err)
		}
	})
}
