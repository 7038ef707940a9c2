package manual_test

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sfit-hpc/sfit/internal/source/config"
	"github.com/sfit-hpc/sfit/internal/ui/cli/clitest"
	"github.com/sfit-hpc/sfit/test/lab"
	"github.com/sfit-hpc/sfit/test/manual"
)

var update = flag.Bool("update", false, "write today's output into the manual's console blocks and its recording")

func TestMain(m *testing.M) {
	// The go command finds these through the home, which clitest.Main takes away.
	for _, name := range []string{"GOPATH", "GOCACHE", "GOENV"} {
		value, err := exec.Command("go", "env", name).Output()
		if err = errors.Join(err, os.Setenv(name, strings.TrimSpace(string(value)))); err != nil {
			panic(err)
		}
	}
	lab.Root() // before any test leaves the source tree
	clitest.Main(m)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// keepCurrent compares a file of the source tree with what it should hold, or with -update writes that.
func keepCurrent(t *testing.T, name, want string) {
	t.Helper()
	path := filepath.Join(lab.Root(), name)
	if *update {
		check(t, os.WriteFile(path, []byte(want), 0o644))
	}
	if got, err := os.ReadFile(path); string(got) != want {
		t.Errorf("%s is stale (%v): run `go test ./test/manual -update`, and read the diff", name, err)
	}
}

func TestTheManualIsShort(t *testing.T) {
	const limit = 12_000
	words := 0
	for _, page := range manual.Pages(t) {
		if !page.IsGenerated() {
			words += len(strings.Fields(page.Text))
		}
	}
	if words >= limit {
		t.Errorf("the hand-written pages have %d words, and must have under %d", words, limit)
	}
}

func TestEveryBlockIsOfAKindThatRuns(t *testing.T) {
	// test/web runs the nginx block, and this package the others.
	languages := []string{"sh", "console", "bash", "toml", "nginx"}
	for _, page := range manual.Pages(t) {
		for _, block := range page.Blocks() {
			if !page.IsGenerated() && !slices.Contains(languages, block.Language) {
				t.Errorf("%s: no test runs a block of %q:\n%s", page.Name, block.Language, block.Text)
			}
		}
	}
	// These two are each needed as a whole, so a second one would be left out.
	for _, language := range []string{"bash", "nginx"} {
		if count := len(manual.BlocksIn(t, language)); count != 1 {
			t.Errorf("the tests run one block of %s, and there are %d", language, count)
		}
	}
}

// tutorialScript is the job.sh of every example.
func tutorialScript(t *testing.T) []byte { return []byte(manual.BlocksIn(t, "bash")[0]) }

// onScreen returns what a command prints on an 80-column terminal, in a folder with the tutorial's script.
func onScreen(t *testing.T, command string) string {
	t.Chdir(t.TempDir())
	check(t, os.WriteFile("job.sh", tutorialScript(t), 0o644))
	result := clitest.Call{Width: 80}.Run(strings.Fields(command)[1:]...)
	result.Expect(t, 0)
	return result.Stdout
}

func TestConsoleBlocksShowTheRealOutput(t *testing.T) {
	for _, page := range manual.Pages(t) {
		current := page.Text
		for _, block := range page.Blocks() {
			if block.Language != "console" {
				continue
			}
			prompt, _, _ := strings.Cut(block.Text, "\n")
			if !strings.HasPrefix(prompt, "$ sfit ") {
				t.Fatalf("%s: a console block must be one call of sfit: %s", page.Name, prompt)
			}
			current = strings.Replace(current, block.Text, prompt+"\n"+onScreen(t, prompt[2:]), 1)
		}
		keepCurrent(t, page.Name, current)
	}
}

func TestSettingsBlocksLoad(t *testing.T) {
	path := filepath.Join(t.TempDir(), "config.toml")
	t.Setenv("SFIT_CONFIG", path)
	for _, block := range manual.BlocksIn(t, "toml") {
		check(t, os.WriteFile(path, []byte(block), 0o644))
		settings, err := config.Load()
		check(t, err)
		_, err = settings.Cost.Tariff()
		check(t, err)
		_, err = settings.Quota.Allowances()
		check(t, err)
	}
}

func TestLinksLeadToPagesAndHeadings(t *testing.T) {
	pages, anchors := manual.Pages(t), map[string]bool{}
	for _, page := range pages {
		for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(page.Prose(), -1) {
			anchor := regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(heading[1]), "")
			anchors[page.Name+"#"+strings.ReplaceAll(anchor, " ", "-")] = true
		}
	}
	for _, page := range pages {
		for _, link := range regexp.MustCompile(`\]\(([^)#:]*)(#[^)]*)?\)`).FindAllStringSubmatch(page.Prose(), -1) {
			target := page.Name
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page.Name), link[1])
			}
			_, err := os.Stat(filepath.Join(lab.Root(), target))
			if err != nil || link[2] != "" && !anchors[target+link[2]] {
				t.Errorf("%s: %s leads nowhere", page.Name, link[1]+link[2])
			}
		}
	}
}
