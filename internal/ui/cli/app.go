package cli

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/queue"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/output/screen"
	"github.com/sfit-hpc/sfit/internal/source/config"
	"github.com/sfit-hpc/sfit/internal/source/demo"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// app is what every command shares. Its fields are ready once a command's RunE is called.
type app struct {
	Process
	settings config.Settings
	// out is standard output. It is flushed when the command returns.
	out *screen.Screen
	// notes are printed on standard error after the answer.
	notes *history.Notes
	// scopeNotes tell what an answer may have left out, so they are dropped where there is no answer.
	scopeNotes  history.Notes
	askingScope sync.WaitGroup

	// These flags say where the data comes from.
	isDemo        bool
	from, cluster string
	timeout       config.Duration
	color         config.Color
	store         storeFlags

	started bool
	client  *slurm.Client
	slurm   *history.Cluster
	opened  history.Source
	closers []io.Closer
	// queue is read once, however many waiting jobs are reported on.
	queue *queue.Situation
}

func newApp(process Process) *app {
	stdout := bufio.NewWriterSize(process.Stdout, 64<<10) // a whole log may pass through it
	return &app{Process: process, notes: &history.Notes{}, out: screen.New(stdout, screen.Look{})}
}

// start joins the flags and the settings, after the command line has been parsed.
func (a *app) start() (err error) {
	if a.settings, err = config.Load(); err != nil {
		return err
	}
	if a.isDemo && a.from != "" {
		return errors.New("--demo and --from are two sources: give one")
	}
	if a.cluster == "" && !a.isDemo && a.from == "" {
		a.cluster = a.settings.Cluster
	}
	if a.timeout == 0 {
		a.timeout = a.settings.Timeout
	}
	if a.color == "" {
		a.color = a.settings.Color
	}
	a.out.Look = a.lookOf(a.Stdout)
	a.client = &slurm.Client{Runner: a.Runner, Cluster: a.cluster, Timeout: time.Duration(a.timeout)}
	a.slurm = &history.Cluster{Client: a.client, Notes: a.notes, CacheDir: config.CacheDir(), Now: a.Now}
	if a.isDemo {
		made := demo.New(a.Now)
		a.client.Runner, a.client.Cluster, a.Now, a.slurm.CacheDir = made, "", made.Now, ""
		a.notes.Add(demo.Label)
	}
	a.started = true
	return nil
}

// source returns the jobs that the flags point at: a file, the demo or the cluster.
func (a *app) source(ctx context.Context) history.Source {
	switch {
	case a.opened != nil:
	case a.from != "":
		a.opened = &history.File{Path: a.from, Stdin: a.Stdin, Notes: a.notes}
	case a.isDemo:
		a.opened = a.slurm
	default:
		a.opened = a.clusterSource(ctx)
	}
	return a.opened
}

// me returns the caller's login.
func (a *app) me(ctx context.Context) (string, error) {
	if a.isDemo {
		return demo.User, nil
	}
	return a.client.LoginOf(ctx, os.Getuid())
}

// close flushes the answer, and closes what the command opened.
func (a *app) close() error {
	err := a.out.Flush()
	for _, closer := range a.closers {
		err = errors.Join(err, closer.Close())
	}
	return err
}

type closeFunc func() error

func (f closeFunc) Close() error { return f() }

// printNotes prints the notes so far, and reports whether the answer is only a part.
func (a *app) printNotes() (partial bool) {
	notes, partial := a.notes.Take()
	for _, note := range notes {
		a.printMessage("note: ", note)
	}
	return partial
}

// printMessage writes to standard error. Lines after the first are details or commands, and are not wrapped.
func (a *app) printMessage(label, message string) {
	s := screen.New(a.Stderr, a.lookOf(a.Stderr))
	style := screen.Bad
	if label == "note: " {
		style = screen.Faint
	}
	// Only an indented line starts a new one, so a newline in a user's text stays visible as \n.
	lines := strings.Split(message, "\n  ")
	s.Item(s.Paint(style, label), screen.Plain(lines[0]))
	for _, line := range lines[1:] {
		s.Line("  ", screen.Plain(line))
	}
	_ = s.Flush() //nolint:errcheck // there is nowhere left to report it
}
