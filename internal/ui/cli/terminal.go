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

// terminalHeight takes a pipe for a tall terminal.
func terminalHeight(out io.Writer) int {
	if file, isFile := out.(*os.File); isFile {
		if _, height, err := term.GetSize(int(file.Fd())); err == nil && height > 0 {
			return height
		}
	}
	const tall = 40
	return tall
}

// hasKeyboard reports whether somebody types the standard input.
func (a *program) hasKeyboard() bool {
	keyboard, canWrite := a.process.Stdin.(io.Writer)
	return canWrite && terminalWidth(keyboard) > 0
}

func (a *program) showProgress(what string) (done func()) {
	return a.showStatus(func(look screen.Look, spent time.Duration) screen.Text {
		return look.Tint(doc.Faint, screen.Textf("%s... %.0fs", what, spent.Seconds()))
	})
}

// showStatus redraws one line of a terminal each second, until done is called. Quick work shows nothing.
func (a *program) showStatus(status func(look screen.Look, spent time.Duration) screen.Text) (done func()) {
	stderr := a.process.Stderr
	look := a.lookOf(stderr)
	if look.Width == 0 || os.Getenv("TERM") == "dumb" {
		return func() {}
	}
	draw := func(line screen.Text) {
		io.WriteString(stderr, "\r\x1b[K"+string(line)) //nolint:errcheck // progress is not worth failing for
	}
	stop := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		for spent := time.Second; ; spent += time.Second {
			select {
			case <-time.After(time.Second):
				draw(look.Cut(status(look, spent), look.Width-1))
			case <-stop:
				if spent > time.Second {
					draw("")
				}
				return
			}
		}
	})
	return sync.OnceFunc(func() {
		close(stop)
		drawing.Wait()
	})
}
