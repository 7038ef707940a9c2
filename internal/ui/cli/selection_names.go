package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/ui/web/webview"
)

// noteUnknownNames warns of a name that Slurm does not list, and would answer with no jobs. It is no error,
// since history can outlast an account, a partition or a login.
func (a *app) noteUnknownNames(ctx context.Context, filter job.Filter) {
	if a.from != "" || a.store.offline {
		return
	}
	check := func(kind string, names []string, list lister) {
		if len(names) == 0 {
			return
		}
		a.askingScope.Go(func() {
			known, err := list(ctx, a)
			for _, name := range names {
				if err == nil && len(known) > 0 && !slices.Contains(known, name) && name != "root" {
					a.scopeNotes.Add(fmt.Sprintf("Slurm lists no %s %s to you: check the spelling.", kind, name))
				}
			}
		})
	}
	check("account", filter.Accounts, listAccounts)
	check("partition", filter.Partitions, listPartitions)
	if len(filter.Users) == 0 {
		return
	}
	// sacct refuses such a login, but a store that has everyone's jobs may answer without it.
	a.askingScope.Go(func() {
		if me, err := a.me(ctx); err == nil && slices.Equal(filter.Users, []string{me}) {
			return
		}
		if err := a.checkLogins(ctx, filter.Users); err != nil {
			a.scopeNotes.Add(webview.Capital(err.Error()) + ".")
		}
	})
}

// checkQOSs refuses a QOS that never existed. sacct would too, but the store and the queue would answer with no jobs.
func (a *app) checkQOSs(ctx context.Context, names []string) error {
	if len(names) == 0 || a.from != "" || a.store.offline {
		return nil
	}
	known, err := a.client.QOSNames(ctx)
	for _, name := range names {
		if err == nil && len(known) > 0 && !slices.Contains(known, name) {
			return fmt.Errorf("there is no QOS %q: choose from %s", name, strings.Join(slices.Sorted(slices.Values(known)), ", "))
		}
	}
	return nil
}

// checkLogins refuses a user whom this host does not know. sacct does so by itself, but the queue would answer with no jobs.
func (a *app) checkLogins(ctx context.Context, users []string) error {
	for _, user := range users {
		if exists, err := a.client.HasLogin(ctx, user); err == nil && !exists {
			return fmt.Errorf("there is no user %s on this host: check the spelling", user)
		}
	}
	return nil
}
