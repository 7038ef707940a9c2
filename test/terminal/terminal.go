// Package terminal runs a program on a real terminal, in tmux, and reads what it shows.
package terminal

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/test/lab"
)

// Terminal is one window of a tmux server of its own.
type Terminal struct {
	t       lab.T
	dir     string
	command func(name string, args ...string) *exec.Cmd
}

// session records the program's pid, and whether it left the terminal's modes as it found them.
const session = `trap : INT; dir=$1; shift; before=$(stty -g)
sh -c 'echo $$ >"$0/pid"; exec "$@"' "$dir" "$@"
code=$?; [ "$(stty -g)" = "$before" ] && modes=restored || modes=changed
echo "exit code $code, modes $modes"; exec cat`

// Open starts a program. Command prepares each call of tmux, and so decides the user and the environment.
func Open(
	t lab.T, command func(name string, args ...string) *exec.Cmd, width, height int, program ...string,
) *Terminal {
	t.Helper()
	lab.Need(t, "tmux")
	term := &Terminal{t, lab.TempDir(t), command}
	if err := os.Chmod(term.dir, 0o777); err != nil {
		t.Fatalf("%v", err)
	}
	term.tmux(append([]string{"new-session", "-d", "-x", strconv.Itoa(width), "-y", strconv.Itoa(height), "sh", "-c",
		session, "sh", term.dir}, program...)...)
	t.Cleanup(func() { term.tmux("kill-server") })
	return term
}

func (term *Terminal) tmux(args ...string) string {
	term.t.Helper()
	result := lab.Capture(term.t, term.command("tmux",
		append([]string{"-u", "-f", "/dev/null", "-S", filepath.Join(term.dir, "socket")}, args...)...))
	if result.Code != 0 {
		term.t.Fatalf("tmux %q: %s", args, result.Stderr)
	}
	return result.Stdout
}

// Press sends keys by tmux's names, such as Enter, Down and C-c. Anything else is typed.
func (term *Terminal) Press(keys ...string) { term.tmux(append([]string{"send-keys"}, keys...)...) }

// Resize changes the window's size.
func (term *Terminal) Resize(width, height int) {
	term.tmux("resize-window", "-x", strconv.Itoa(width), "-y", strconv.Itoa(height))
}

// Screen returns the text that is shown.
func (term *Terminal) Screen() string { return term.tmux("capture-pane", "-p") }

// Expect waits until the screen fits every regular expression at once, and returns it. One that starts with "!" must
// not fit.
func (term *Terminal) Expect(patterns ...string) string {
	term.t.Helper()
	const limit, pause = 4 * time.Minute, 150 * time.Millisecond
	for deadline := time.Now().Add(limit); ; time.Sleep(pause) {
		screen, missed := term.Screen(), ""
		for _, pattern := range patterns {
			if expression, absent := strings.CutPrefix(pattern,
				"!"); regexp.MustCompile("(?m)"+expression).MatchString(screen) == absent {
				missed = pattern
			}
		}
		if missed == "" {
			return screen
		}
		if time.Now().After(deadline) {
			term.t.Fatalf("gave up waiting for %q on this screen:\n%s", missed, screen)
		}
	}
}

// ExpectExit waits until the program has ended with a code, and checks that the terminal is as it was before.
func (term *Terminal) ExpectExit(code int) {
	term.t.Helper()
	screen := term.Expect(`exit code \d+, modes`)
	state := strings.TrimSpace(term.tmux("display-message", "-p", "alternate=#{alternate_on} cursor=#{cursor_flag}"))
	if want := "exit code " + strconv.Itoa(code) + ", modes restored"; !strings.Contains(screen, want) ||
		state != "alternate=0 cursor=1" {
		term.t.Fatalf("want %q, the main screen and a cursor; got %s and:\n%s", want, state, screen)
	}
}

// PID returns the program's process id.
func (term *Terminal) PID() (pid int) {
	term.t.Helper()
	lab.Eventually(term.t, "the program has started", func() bool {
		text, err := os.ReadFile(filepath.Join(term.dir, "pid"))
		if err == nil {
			pid, err = strconv.Atoi(strings.TrimSpace(string(text)))
		}
		return err == nil
	})
	return pid
}
