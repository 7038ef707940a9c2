package live_test

import (
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/sfit-hpc/sfit/test/lab"
	"github.com/sfit-hpc/sfit/test/terminal"
)

func openDemo(t *testing.T, width, height int, locale string, args ...string) *terminal.Terminal {
	t.Helper()
	command := func(name string, args ...string) *exec.Cmd {
		command := exec.Command(name, args...)
		command.Env = []string{"PATH=" + os.Getenv("PATH"), "LANG=C.UTF-8", "TZ=UTC"}
		return command
	}
	return terminal.Open(t, command, width, height, append([]string{"env", "LC_ALL=" + locale, lab.Binary(t), "--demo"}, args...)...)
}

func TestDemoAt80By24(t *testing.T) {
	t.Parallel()
	term := openDemo(t, 80, 24, "C.UTF-8", "top", "--interval", "5s")
	term.Expect(`made-up demo`, `^>48130 +assemble +16 +14\d\d% +8\d\.\dG .* 96G .*\ds mem!$`, `^ 48138 +notebook .* idle$`,
		`^ 48131 +train .* 1x95%`, `^ 48140_\* ▸ sweep`, `!48140_5`, `^ 48022 +plot +1 dependency can never be met$`,
		`^Memory █.* of 96 GiB, peak .* ██`, `q quit\n\z`)

	term.Press("Enter")
	term.Expect(`^batch +batch +cn01 +1 `, `^cn01 +2 +1,?4\d\d%`, `^cn01 +batch +\d+ +R .* assembler --threads`)
	term.Press("Left", "/", "sweep", "Enter", "Space")
	term.Expect(`filter: sweep`, `^  48140_5 +sweep +1 +~?\d+%`, `^  48140_\[9-40%4\] +sweep .*32 waiting`, `!assemble`)
	term.Press("Space", "/", "C-u", "plot", "Enter", "Enter")
	term.Expect(`48020`, `scancel 48022`)
	term.Press("Left", "/", "x")
	term.Expect(`No job fits the filter`)
	term.Press("C-u", "Enter", "T")
	term.Expect(`sorted by left`, `NOTE\n>48140_\*.*\n 48138 `)
	term.Press("r")
	term.Expect(`sorted by left, reversed`, `NOTE\n>481\d\d +(align|train) `)
	term.Press("?")
	term.Expect(`unfold or fold an array`, `^owner only `, `!more lines`)
	term.Press("q")
	term.Expect(`NOTE$`)
	term.Press("q")
	term.ExpectExit(0)
}

func TestDemoWideAndResized(t *testing.T) {
	t.Parallel()
	term := openDemo(t, 180, 40, "C.UTF-8", "top", "--all")
	term.Expect(`USER +PARTITION +STATE .* CPU TREND .* MEM TREND .* NODES`, `^>48130 +assemble +ana +cpu +RUNNING .* █+ .* near memory limit$`,
		`^ 48005 +lattice +chloe .* - +- +256G .* owner only$`)
	term.Resize(70, 10)
	term.Expect(`!TREND`, `rows 1-6 of 1\d$`, `^>48130 .* mem!$`, `q quit\n\z`)
	term.Press("G")
	term.Expect(`^>48158 +backup`, `!48130`)
	term.Resize(20, 3)
	term.Expect(`^sfit top`, `!48158`)
	term.Resize(180, 40)
	term.Expect(`TREND`, `^>48158 +backup`, `^ 48130 `)
	term.Press("C-c")
	term.ExpectExit(0)
}

func TestDemoWithoutUnicodeEndsOnASignal(t *testing.T) {
	t.Parallel()
	term := openDemo(t, 80, 24, "C", "top")
	if screen := term.Expect(`^Memory #+`, `48140_\* \+`); strings.ContainsFunc(screen, func(r rune) bool { return r > '~' }) {
		t.Errorf("not all ASCII:\n%s", screen)
	}
	if err := syscall.Kill(term.PID(), syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	term.ExpectExit(130)
}

func TestOverviewFitsOneScreen(t *testing.T) {
	t.Parallel()
	term := openDemo(t, 80, 24, "C.UTF-8", "--timeout", "5m")
	term.ExpectExit(0)
	term.Expect(`\AJobs of ana`, `^RUNNING `, `^WAITING `, `^ENDED `, `^Quota `, `#SBATCH`)
}
