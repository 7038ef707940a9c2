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
	a.askingScope.Go(func() {
		if a.hidesJobs(ctx) {
			a.scopeNotes.Add("This cluster hides other people's jobs (PrivateData). Unless you are an operator, " +
				"you see only your own and those of accounts that you coordinate.")
		}
	})
}

// addScopeNotes waits for the questions that ran beside the command's own, so that a hung daemon was waited for only once.
func (a *app) addScopeNotes() {
	a.askingScope.Wait()
	notes, _ := a.scopeNotes.Take()
	for _, note := range notes {
		a.notes.Add(note)
	}
}
