// Package tui is the full screen of `sfit top`. It draws package live's snapshots, and tells it the rows in view.
package tui

import (
	"context"
	"io"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/sfit-hpc/sfit/internal/app/live"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/screen"
)

// Options is everything outside that the screen uses.
type Options struct {
	Look screen.Look
	// Scope says whose jobs are listed, and User is the caller.
	Scope, User string
	Order       live.Order
	// OpensOnlyJob starts on the job's page if the list has just one.
	OpensOnlyJob bool
	Interval     time.Duration
	Now          func() time.Time

	// Follow publishes snapshots until its context ends, and Watch is told the rows in view.
	Follow func(context.Context, func(*live.Snapshot))
	Watch  func([]*live.Row)
	// Why explains a waiting job. Report tells of an ended one, and is not final while accounting lags.
	Why    func(context.Context, job.Ref) (*doc.Document, error)
	Report func(context.Context, job.Ref) (report *doc.Document, isFinal bool, err error)
	Probe  func(context.Context, *sched.Entry) (live.Inside, error)
}

// Run shows the screen until the user leaves or the context ends. Before it returns, the terminal is restored, and
// Follow and all other work have stopped.
func Run(ctx context.Context, in io.Reader, out io.Writer, options Options) error {
	const framesPerSecond = 30
	work, stop := context.WithCancel(ctx)
	var workers sync.WaitGroup
	defer workers.Wait()
	defer stop()

	model := New(options)
	program := tea.NewProgram(model, tea.WithContext(ctx), tea.WithInput(in), tea.WithOutput(out),
		tea.WithoutSignalHandler(), tea.WithFPS(framesPerSecond))
	// A panic outside the program's own goroutines would leave the terminal raw.
	start := func(run func()) {
		workers.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					program.Kill()
					program.Wait()
					panic(cause)
				}
			}()
			run()
		})
	}
	model.background = func(task func(context.Context) tea.Msg) context.CancelFunc {
		ctx, cancel := context.WithCancel(work)
		start(func() {
			defer cancel()
			program.Send(task(ctx))
		})
		return cancel
	}
	start(func() { options.Follow(work, func(snapshot *live.Snapshot) { program.Send(snapshot) }) })
	_, err := program.Run()
	return err
}
