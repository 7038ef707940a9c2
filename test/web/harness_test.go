// Package web_test runs `sfit serve` and saved pages in a real browser, on the demo and on a real cluster.
package web_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/sfit-hpc/sfit/test/lab"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// alone prepares sfit as on a fresh machine: no Slurm, no settings, and an empty home.
func alone(t *testing.T, args ...string) *exec.Cmd {
	command := exec.Command(lab.Binary(t), args...)
	command.Env = []string{"HOME=" + t.TempDir(), "PATH=/nonexistent", "TZ=UTC"}
	return command
}

// served is a running server. Base is its address, and Entry the one with the token.
type served struct{ Base, Entry, Token, Printed string }

// serve starts a server. When the test ends, it must stop on SIGTERM with exit code 0, and must have logged nothing
// unless the command has a Stderr of its own.
func serve(t *testing.T, command *exec.Cmd) served {
	t.Helper()
	var stderr strings.Builder
	if command.Stderr == nil {
		command.Stderr = &stderr
	}
	stdout, err := command.StdoutPipe()
	check(t, err)
	check(t, command.Start())
	t.Cleanup(func() {
		check(t, command.Process.Signal(syscall.SIGTERM))
		if err := command.Wait(); err != nil || strings.Contains(stderr.String(), "sfit:") {
			t.Errorf("the server ended with %v:\n%s", err, &stderr)
		}
	})
	var s served
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if s.Printed += lines.Text() + "\n"; strings.HasPrefix(lines.Text(), "Ctrl-C") || strings.HasPrefix(lines.Text(), "Serving") {
			if match := regexp.MustCompile(`(http://\S+)/\?token=(\S+)`).FindStringSubmatch(s.Printed); match != nil {
				s.Entry, s.Base, s.Token = match[0], match[1], match[2]
			}
			return s
		}
	}
	t.Fatalf("the server did not start: %s", s.Printed)
	return s
}

// get returns the status and the body. Headers come in pairs.
func get(t *testing.T, client *http.Client, address string, headers ...string) (int, string) {
	t.Helper()
	request, err := http.NewRequest(http.MethodGet, address, nil)
	check(t, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Add(headers[i], headers[i+1])
	}
	response, err := client.Do(request)
	check(t, err)
	body, err := io.ReadAll(response.Body)
	check(t, err)
	check(t, response.Body.Close())
	return response.StatusCode, string(body)
}

func (s served) get(t *testing.T, path string) (int, string) {
	t.Helper()
	return get(t, &http.Client{}, s.Base+path, "Authorization", "Bearer "+s.Token)
}

// browser is one tab of Chromium. Any message on its console, such as a blocked load or an exception, fails the test.
type browser struct {
	*testing.T
	ctx context.Context
}

func newBrowser(t *testing.T) browser {
	t.Helper()
	lab.Need(t, "chromium")
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath("chromium"), chromedp.Headless, chromedp.DisableGPU, chromedp.NoFirstRun, chromedp.WSURLReadTimeout(3 * time.Minute),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	}
	for _, flag := range []string{"disable-quic", "disable-background-networking", "disable-component-update", "disable-sync", "disable-dev-shm-usage"} {
		options = append(options, chromedp.Flag(flag, true))
	}
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, giveUp := context.WithTimeout(context.Background(), 5*time.Minute)
	ctx, stop := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	b := browser{t, ctx}
	var listening sync.WaitGroup
	t.Cleanup(func() {
		closeTab()
		stop()
		giveUp()
		listening.Wait()
	})
	b.do(chromedp.EmulateViewport(1280, 800))
	messages := chromedp.Console(ctx)
	listening.Go(func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			t.Errorf("console: %s: %s (%s)", message.Type, message.Text, message.URL)
		}
	})
	return b
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	check(b.T, chromedp.Do(b.ctx, steps...))
}

// load takes steps that lead to another page, and waits for it.
func (b browser) load(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	response, err := chromedp.RunResponse(b.ctx, steps...)
	check(b.T, err)
	if response.Status != http.StatusOK {
		b.Fatalf("%s: status %v", response.URL, response.Status)
	}
}

func (b browser) open(address string) { b.Helper(); b.load(chromedp.Navigate(address)) }

// follow clicks the first link in the page's body that has a text.
func (b browser) follow(text string) {
	b.Helper()
	find := fmt.Sprintf(`[...document.querySelectorAll("main a"), ...document.querySelectorAll("a")].find((a) => a.textContent === %q)`, text)
	if !value[bool](b, "Boolean("+find+")") {
		b.Fatalf("no link says %q in:\n%s", text, b.text("body"))
	}
	b.load(chromedp.Evaluate[chromedp.Void](find + ".click()"))
}

func value[T any](b browser, expression string) T {
	b.Helper()
	result, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](expression))
	check(b.T, err)
	return result
}

func (b browser) text(selector string) string {
	b.Helper()
	return value[string](b, fmt.Sprintf("document.querySelector(%q).innerText", selector))
}

// expect checks that each text is shown. One that starts with "!" must not be.
func (b browser) expect(texts ...string) {
	b.Helper()
	shown := b.text("body")
	for _, text := range texts {
		if text, absent := strings.CutPrefix(text, "!"); strings.Contains(shown, text) == absent {
			b.Errorf("%q: present is %v, in:\n%s", text, absent, shown)
		}
	}
}

// inspect checks that the page fits a desk's screen and a phone's, in light and dark.
// SFIT_TEST_SCREENSHOTS names a directory for pictures of each.
func (b browser) inspect(name string) {
	b.Helper()
	dir := os.Getenv("SFIT_TEST_SCREENSHOTS")
	for _, width := range []int64{375, 1280} {
		backgrounds := map[string]bool{}
		for _, scheme := range []string{"dark", "light"} {
			b.do(chromedp.EmulateViewport(width, 800))
			features := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}
			_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: features})
			check(b.T, err)
			backgrounds[value[string](b, "getComputedStyle(document.body).backgroundColor")] = true
			if over := value[int](b, "document.documentElement.scrollWidth - document.documentElement.clientWidth"); over > 0 {
				b.Errorf("%s is %d pixels wider than a screen of %d", name, over, width)
			}
			const cut = `[...document.querySelectorAll(".scroll")].filter((t) => t.scrollWidth > t.clientWidth).map((t) => t.ariaLabel)`
			if tables := value[[]string](b, cut); len(tables) > 0 {
				b.Errorf("on %s, the tables %q are cut off at a width of %d", name, tables, width)
			}
			if dir != "" {
				picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
				check(b.T, err)
				check(b.T, os.WriteFile(filepath.Join(dir, fmt.Sprintf("%s-%d-%s.png", name, width, scheme)), picture, 0o644))
			}
		}
		if len(backgrounds) != 2 {
			b.Errorf("%s looks the same in light and dark", name)
		}
	}
	if loaded := value[[]string](b, `performance.getEntriesByType("resource").map((entry) => entry.name)`); len(loaded) > 0 {
		b.Errorf("%s loads %v", name, loaded)
	}
}
