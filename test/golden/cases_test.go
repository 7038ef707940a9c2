// Package golden_test keeps what every command and route gives on the demo. After a change that is meant,
// run `go test ./test/golden -update`, and read the diff.
package golden_test

import (
	"bufio"
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sfit-hpc/sfit/internal/source/demo"
	"github.com/sfit-hpc/sfit/internal/ui/cli"
	"github.com/sfit-hpc/sfit/internal/ui/cli/clitest"
)

func TestMain(m *testing.M) { clitest.Main(m) }

// answer is what one command or route gave.
type answer struct {
	asked, form    string
	stdout, stderr string
	code           int
}

func (a answer) fileName() string {
	name := regexp.MustCompile(`[^A-Za-z0-9]+`).ReplaceAllString(a.asked, "-")
	return strings.Trim(name[:min(len(name), 60)], "-") + "." + a.form
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func linesOf(path string) []string {
	data, err := os.ReadFile(path)
	check(err)
	return regexp.MustCompile(`(?m)^[^#\n].*`).FindAllString(string(data), -1)
}

var answers = sync.OnceValue(func() []answer { return append(runCommands(), askRoutes()...) })

func runCommands() (all []answer) {
	formFlags := map[string]string{"json": " --json", "csv": " --csv", "html": " --html -"}
	for _, line := range linesOf("testdata/commands.txt") {
		command, forms, _ := strings.Cut(line, " | ")
		for form := range strings.FieldsSeq(forms) {
			words := csv.NewReader(strings.NewReader(strings.TrimSpace(command + " --demo" + formFlags[form])))
			words.Comma = ' '
			args, err := words.Read()
			check(err)
			result := clitest.Call{Width: map[string]int{"text": 80}[form]}.Run(args...)
			all = append(all, answer{strings.TrimSpace("sfit " + command), form, result.Stdout, result.Stderr, result.Code})
		}
	}
	return all
}

func askRoutes() (all []answer) {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	site := serveDemo(ctx)
	for _, route := range linesOf("testdata/routes.txt") {
		all = append(all, askRoute(site, route))
	}
	return all
}

// serveDemo returns the address that the server printed.
func serveDemo(ctx context.Context) *url.URL {
	printed, stdout := io.Pipe()
	go func() {
		code := cli.Run(ctx, cli.Process{
			Args: []string{"sfit", "serve", "--demo"}, Stdout: stdout, Stderr: io.Discard,
			Now: func() time.Time { return demo.Start },
		})
		stdout.CloseWithError(fmt.Errorf("the server ended with %d", code))
	}()
	lines := bufio.NewScanner(printed)
	for lines.Scan() {
		if strings.Contains(lines.Text(), "http://") {
			break
		}
	}
	check(lines.Err())
	site, err := url.Parse(strings.TrimSpace(lines.Text()))
	check(err)
	return site
}

func askRoute(site *url.URL, route string) answer {
	request, err := http.NewRequest(http.MethodGet, "http://"+site.Host+route, nil)
	check(err)
	request.Header.Set("Authorization", "Bearer "+site.Query().Get("token"))
	response, err := http.DefaultClient.Do(request)
	check(err)
	body, err := io.ReadAll(response.Body)
	check(err)
	check(response.Body.Close())
	form := regexp.MustCompile(`html|json|csv`).FindString(response.Header.Get("Content-Type"))
	return answer{asked: "GET " + route, form: form, stdout: string(body), code: response.StatusCode}
}
