package cli

import (
	"cmp"
	"io"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/screen"
	"github.com/sfit-hpc/sfit/internal/source/config"
)

// Terminal lets a writer that is no file, such as a test's, be treated as a terminal of some width.
type Terminal interface{ TerminalWidth() int }

// terminalWidth is 0 for anything but a terminal.
func terminalWidth(out io.Writer) int {
	if terminal, ok := out.(Terminal); ok {
		return terminal.TerminalWidth()
	}
	file, isFile := out.(*os.File)
	if !isFile || !term.IsTerminal(int(file.Fd())) {
		return 0
	}
	if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
		return width
	}
	if width, err := strconv.Atoi(os.Getenv("COLUMNS")); err == nil && width > 0 {
		return width
	}
	const traditional = 80
	return traditional
}

func (a *program) lookOf(out io.Writer) screen.Look {
	look := screen.Look{Width: terminalWidth(out)}
	forPeople := look.Width > 0 || a.color == config.ColorAlways
	locale := strings.ToLower(cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_CTYPE"), os.Getenv("LANG")))
	look.Unicode = forPeople && !a.ascii && (strings.Contains(locale, "utf-8") || strings.Contains(locale, "utf8"))
	look.Color = a.color == config.ColorAlways ||
		forPeople && a.color != config.ColorNever && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	return look
}

// showProgress shows on a terminal that slow work goes on, until the returned function is called. Quick work shows nothing.
func (a *program) showProgress(what string) (done func()) {
	look := a.lookOf(a.process.Stderr)
	if look.Width == 0 || os.Getenv("TERM") == "dumb" {
		return func() {}
	}
	stop, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		ticker := time.NewTicker(time.Second)
		defer ticker.Stop()
		for seconds := 0; ; seconds++ {
			select {
			case <-ticker.C:
				a.showStatus(look.Tint(doc.Faint, look.Cut(screen.Textf("%s... %ds", what, seconds+1), look.Width-1)))
			case <-stop:
				if seconds > 0 {
					a.showStatus("")
				}
				return
			}
		}
	}()
	return sync.OnceFunc(func() {
		close(stop)
		<-stopped
	})
}

// showStatus replaces the terminal's current line.
func (a *program) showStatus(status screen.Text) {
	io.WriteString(a.process.Stderr, "\r\x1b[K"+string(status)) //nolint:errcheck // progress is not worth failing for
}
