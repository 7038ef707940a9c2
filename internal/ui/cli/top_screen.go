package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/term"

	"github.com/sfit-hpc/sfit/internal/analysis/review"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/app/live"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/output/screen"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
	"github.com/sfit-hpc/sfit/internal/ui/tui"
	"github.com/sfit-hpc/sfit/internal/view"
)

func isKeyboard(in io.Reader) bool {
	file, isFile := in.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd()))
}

// show runs the full screen.
func (o *topOptions) show(ctx context.Context, a *program, monitor *live.Monitor, budget *live.Budget, order live.Order, interval time.Duration) error {
	// Two copies of a long queue exist while it is read again. Collecting early keeps a login node's memory for others.
	const gcPercent = 30
	debug.SetGCPercent(gcPercent)

	// What will not mend by itself is told on the command line, not on an empty screen.
	done := a.Working("Reading the queue")
	err := monitor.Refresh(ctx)
	if done(); err != nil && !errors.Is(err, slurm.ErrDown) && !errors.Is(err, slurm.ErrNoAnswer) {
		return err
	} else if err == nil {
		if err := a.noteNotQueued(monitor.Refs, monitor.Snapshot().Rows); err != nil {
			return err
		}
	}
	prober, err := a.prober(ctx, o.probe)
	if err != nil {
		return err
	}
	a.Jobs() // opened now, since pages may ask for it side by side
	var countsPageCache atomic.Bool
	options := tui.Options{
		Look: a.out.Look, Scope: a.liveScope(monitor), User: monitor.User, CountsPageCache: countsPageCache.Load, Order: order,
		OpensOnlyJob: len(monitor.Refs) == 1, Interval: interval, Now: a.Now,
		Watch: monitor.Watch, Why: a.whyPage, Report: a.reportPage, Probe: prober.Look,
	}
	if a.choice.Demo {
		options.Scope += " (made-up demo)"
	}
	defer a.keepQuiet()()
	return tui.Run(ctx, a.process.Stdin, a.process.Stdout, options, func(ctx context.Context, publish func(*live.Snapshot)) {
		facts := a.Accounting.Facts(ctx)
		countsPageCache.Store(facts.CountsPageCache().Or(false))
		ticker := time.NewTicker(interval)
		defer ticker.Stop()
		monitor.Follow(ctx, ticker.C, budget, publish)
	})
}

// keepQuiet keeps progress lines off the screen. What was missing from a page on it does not decide the exit code.
func (a *program) keepQuiet() (restore func()) {
	stderr := a.process.Stderr
	a.process.Stderr = io.Discard
	return func() {
		a.process.Stderr = stderr
		notes, _ := a.Notes.Take()
		for _, note := range notes {
			a.Notes.Add(note)
		}
	}
}

func (a *program) whyPage(ctx context.Context, ref job.Ref) (tui.Printer, error) {
	explanations, err := a.explain(ctx, []job.Ref{ref})
	return func(s *screen.Screen) { printExplanations(s, explanations) }, err
}

// reportPage reviews a job that has left the queue, whose end may not have reached accounting yet.
func (a *program) reportPage(ctx context.Context, ref job.Ref) (printer tui.Printer, isFinal bool, err error) {
	found, err := history.Find(ctx, a.Accounting, []job.Ref{ref})
	if err != nil {
		return nil, false, err
	}
	jobs := found[0].Jobs
	if len(jobs) == 0 || slices.ContainsFunc(jobs, func(j *job.Job) bool { return !j.State.HasEnded() }) {
		return nil, false, errors.New("its end has not reached accounting yet; the report follows when it has")
	}
	facts := a.Accounting.Facts(ctx)
	report := review.Of(jobs, &facts)
	isFinal = !slices.ContainsFunc(jobs, func(j *job.Job) bool { return !j.IsSettled() })
	return func(s *screen.Screen) { view.Report(s, report, view.ReportOptions{}) }, isFinal, nil
}
