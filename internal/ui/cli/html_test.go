package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sfit-hpc/sfit/internal/ui/cli/clitest"
)

func TestASavedPageIsNamed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "page.html")
	for line, title := range map[string]string{
		"48120": "Job 48120 align", "report": "Usage report for demo, February 2026", "quota": "Limits",
		"mail --job 48120": "[demo] Job 48120 completed", "digest -u ana": "[demo] Your jobs", "digest": "[demo] ",
	} {
		result := clitest.Run(append(strings.Fields(line), "--demo", "--html", path)...)
		result.Expect(t, 0, "Wrote "+path+": "+title)
		if page, err := os.ReadFile(path); err != nil || result.Stdout != "" || string(page) != onDemo(line+" --html -").Stdout {
			t.Errorf("%s: the file is not the page: %v\n%s", line, err, result.Stdout)
		}
	}
	onDemo("48120 --html -").Expect(t, 0, "!Wrote")
	clitest.Run("48120", "--demo", "--html", filepath.Join(path, "under-a-file")).Expect(t, 1, "!Wrote")
}
