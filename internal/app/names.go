package app

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
)

// noteUnknownNames warns of a name that Slurm does not list, and would answer with no jobs. It is no error,
// since history can outlast an account, a partition or a login.
func (s *Session) noteUnknownNames(ctx context.Context, filter job.Filter) {
	if !s.Can(FollowJobs) || !s.Viewer.IsOperator {
		return
	}
	const unknown = "Slurm lists no %s %s to you: check the spelling."
	for _, account := range filter.Accounts {
		s.aside(func(notes *history.Notes) {
			parents, err := s.Parents(ctx)
			if err == nil && cluster.AccountTree(parents).Lacks(account) {
				notes.Add(fmt.Sprintf(unknown, "account", account))
			}
		})
	}
	for _, name := range filter.Partitions {
		s.aside(func(notes *history.Notes) {
			listed := s.Accounting.Facts(ctx).Partitions
			if len(listed) > 0 && !slices.ContainsFunc(listed, func(p cluster.Partition) bool { return p.Name == name }) {
				notes.Add(fmt.Sprintf(unknown, "partition", name))
			}
		})
	}
	// sacct refuses such a login, but a store that has everyone's jobs may answer without it.
	if len(filter.Users) > 0 && !s.isOnlyMe(filter.Users) {
		s.aside(func(notes *history.Notes) {
			if login := s.unknownLogin(ctx, filter.Users); login != "" {
				notes.Add("There is no user " + login + " on this host: check the spelling.")
			}
		})
	}
}

// NoteHiddenJobs warns when other people's jobs are asked for on a cluster that hides them.
func (s *Session) NoteHiddenJobs(ctx context.Context, users []string) {
	if !s.Can(CheckNames) || s.isOnlyMe(users) {
		return
	}
	s.aside(func(notes *history.Notes) {
		if s.HidesJobs(ctx) {
			notes.Add("This cluster hides other people's jobs (PrivateData). Unless you are an operator, " +
				"you see only your own and those of accounts that you coordinate.")
		}
	})
}

func (s *Session) isOnlyMe(users []string) bool {
	me, err := s.Me()
	return err == nil && slices.Equal(users, []string{me})
}

// checkQOSs refuses a QOS that never existed. sacct would too, but the store and the queue would answer with no jobs.
func (s *Session) checkQOSs(ctx context.Context, names []string) error {
	if len(names) == 0 || !s.Can(CheckNames) {
		return nil
	}
	known, err := s.Slurm.QOSNames(ctx)
	slices.Sort(known)
	for _, name := range names {
		if err == nil && len(known) > 0 && !slices.Contains(known, name) {
			return fmt.Errorf("there is no QOS %q: choose from %s", name, strings.Join(known, ", "))
		}
	}
	return nil
}

// checkLogins refuses a user whom this host does not know, for whom the queue would answer with no jobs.
func (s *Session) checkLogins(ctx context.Context, users []string) error {
	if login := s.unknownLogin(ctx, users); login != "" {
		return fmt.Errorf("there is no user %s on this host: check the spelling", login)
	}
	return nil
}

func (s *Session) unknownLogin(ctx context.Context, users []string) string {
	for i := 0; i < len(users) && s.Can(CheckNames); i++ {
		if exists, err := s.Slurm.HasLogin(ctx, users[i]); err == nil && !exists {
			return users[i]
		}
	}
	return ""
}
