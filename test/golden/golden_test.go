package golden_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"
)

var update = flag.Bool("update", false, "write today's output into the golden files")

const goldenDir = "testdata/want"

// noise is the same on every page, or differs from host to host.
var noise = regexp.MustCompile(`(?s)<style>.*?</style>|<script>.*?</script>|sha256-[^ ]+|<slurm@[^>]+>`)

func (a answer) text() string {
	return noise.ReplaceAllString(fmt.Sprintf("%s\n%s-- %d\n%s", a.asked, a.stdout, a.code, a.stderr), "…")
}

func TestOutputIsAsRecorded(t *testing.T) {
	if *update {
		check(os.RemoveAll(goldenDir))
		check(os.Mkdir(goldenDir, 0o755))
	}
	for _, a := range answers() {
		path := filepath.Join(goldenDir, a.fileName())
		if *update {
			check(os.WriteFile(path, []byte(a.text()), 0o644))
		}
		want, err := os.ReadFile(path)
		if err != nil {
			t.Error(err)
		} else if a.text() != string(want) {
			t.Errorf("%s differs, and -update accepts that:\n%s", path, firstDifference(string(want), a.text()))
		}
	}
}

func firstDifference(want, got string) string {
	wanted, given := strings.Split(want+"\n(end)", "\n"), strings.Split(got+"\n(end)", "\n")
	line := 0
	for line < min(len(wanted), len(given))-1 && wanted[line] == given[line] {
		line++
	}
	return fmt.Sprintf("line %d\n- %.300s\n+ %.300s", line+1, wanted[line], given[line])
}

// What is copied or quoted whole may be wider: a command, and a line of a log.
func TestTextFitsEightyColumns(t *testing.T) {
	whole := regexp.MustCompile(`^  (sbatch|scontrol|sacctmgr|#SBATCH) |^\[\d{4}-`)
	for _, a := range answers() {
		for line := range strings.SplitSeq(a.stdout, "\n") {
			if a.form == "text" && utf8.RuneCountInString(line) > 80 && !whole.MatchString(line) {
				t.Errorf("%s has a line that is too long:\n%s", a.asked, line)
			}
		}
	}
}
