package cli

import (
	"context"
	"slices"
)

// hidesJobs reports whether accounting silently leaves out other people's jobs for the caller. That is slurmdbd's
// own setting, which may differ from the controller's.
func (a *app) hidesJobs(ctx context.Context) bool {
	if a.from != "" {
		return false
	}
	if me, err := a.me(ctx); err == nil && me == "root" {
		return false
	}
	accounting, err := a.client.AccountingFacts(ctx)
	if err != nil {
		accounting = a.slurm.Facts(ctx)
	}
	return accounting.Hides("jobs")
}

// noteHiddenJobs warns when other people's jobs are asked for on a cluster that hides them.
func (a *app) noteHiddenJobs(ctx context.Context, users []string) {
	if a.from != "" {
		return
	}
	if me, err := a.me(ctx); err == nil && slices.Equal(users, []string{me}) {
		return
	}
	// The question runs beside the command's own, so that a hung daemon is waited for only once.
	answered := make(chan struct{})
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		defer close(answered)
		if a.hidesJobs(ctx) {
			a.notes.Add("This cluster hides other people's jobs (PrivateData). Unless you are an operator, " +
				"you see only your own and those of accounts that you coordinate.")
		}
	}()
	a.closers = append(a.closers, closeFunc(func() error {
		defer cancel()
		<-answered
		return nil
	}))
}

type closeFunc func() error

func (f closeFunc) Close() error { return f() }
