package app

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/hostlist"
	"github.com/sfit-hpc/sfit/internal/model/job"
)

// Selection chooses jobs, in the asker's own words.
type Selection struct {
	Users, Accounts, Partitions, QOSs, States []string
	All                                       bool
	// SubAccounts adds the accounts under those that are named.
	SubAccounts bool
	Name        string
	// Nodes is a list such as cn[01-04].
	Nodes string
	When
}

// NamesOwners reports whether the selection narrows by anything but time and state.
func (s *Selection) NamesOwners() bool {
	return s.Name+s.Nodes != "" || len(slices.Concat(s.Users, s.Accounts, s.Partitions, s.QOSs)) > 0
}

// Defaults is what a question selects unless it is told otherwise. A file has no defaults: all of it is read.
type Defaults struct {
	// Everyone selects all who may be seen, in place of the asker.
	Everyone bool
	// Since is a setting's start. Without one, the window is of some Length, and open if that is zero.
	Since  string
	Length time.Duration
	// WholeDays starts a window of that length at midnight, where the store's sums do.
	WholeDays bool
}

// Scope is what was really selected.
type Scope struct {
	job.Filter
	// NamedAccounts are those that were asked for, without the ones under them.
	NamedAccounts []string
	// Besides, in a list, is a coordinator whose own jobs in other accounts are added.
	Besides string
	Origin  Origin
}

// Select turns a selection into a filter of past jobs, narrowed to what the viewer may see.
func (s *Session) Select(ctx context.Context, asked Selection, otherwise Defaults) (Scope, error) {
	if !s.Can(SelectByDefault) {
		otherwise = Defaults{Everyone: true}
	}
	scope, err := s.scopeOf(ctx, asked, otherwise)
	if err != nil {
		return scope, err
	}
	s.noteUnknownNames(ctx, scope.Filter)
	s.NoteHiddenJobs(ctx, scope.Users)
	if asked.SubAccounts && len(scope.Accounts) > 0 {
		scope.Accounts = s.WithSubAccounts(ctx, scope.Accounts)
	}
	if s.Caveats != nil {
		for _, caveat := range s.Caveats(scope.Window) {
			s.Notes.AddMissing(caveat)
		}
	}
	scope.Filter, err = s.Viewer.Narrow(scope.Filter)
	return scope, err
}

// SelectQueued is Select for the jobs that wait or run. It asks nothing of their accounting, which may be down.
func (s *Session) SelectQueued(ctx context.Context, asked Selection, everyone bool) (Scope, error) {
	if err := s.Need(AskSlurm); err != nil {
		return Scope{}, err
	}
	scope, err := s.scopeOf(ctx, asked, Defaults{Everyone: everyone})
	if err != nil {
		return scope, err
	}
	if at := slices.IndexFunc(scope.States, job.State.HasEnded); at >= 0 {
		return scope, Invalidf("%s jobs have left the queue: write `sfit jobs --state %[1]s`", scope.States[at])
	}
	s.noteUnknownNames(ctx, job.Filter{Accounts: scope.Accounts, Partitions: scope.Partitions})
	if err := s.checkLogins(ctx, asked.Users); err != nil {
		return scope, err
	}
	scope.Filter, err = s.Viewer.Narrow(scope.Filter)
	return scope, err
}

func (s *Session) scopeOf(ctx context.Context, asked Selection, otherwise Defaults) (scope Scope, err error) {
	if slices.Contains(slices.Concat(asked.Users, asked.Accounts, asked.Partitions, asked.QOSs), "") {
		return scope, Invalidf("a list of users, accounts, partitions or QOS has an empty name: remove the extra comma")
	}
	scope.Filter = job.Filter{
		Users: asked.Users, Accounts: s.AsSlurmKeeps(asked.Accounts), QOSs: s.AsSlurmKeeps(asked.QOSs),
		Partitions: asked.Partitions, Name: job.NewGlob(asked.Name),
	}
	scope.NamedAccounts, scope.Origin = scope.Accounts, s.Origin
	if !s.Can(AskSlurm) && s.Origin.Cluster != "" {
		scope.Clusters, scope.Origin.Cluster = strings.Split(s.Origin.Cluster, ","), ""
	}
	if scope.Nodes, err = hostlist.Expand(asked.Nodes); err != nil {
		return scope, BadOptionf("nodelist", "%w", err)
	} else if len(scope.Nodes) == 0 && asked.Nodes != "" {
		return scope, BadOptionf("nodelist", "%q names no node: write it like cn[01-04]", asked.Nodes)
	}
	slices.Sort(scope.Nodes)
	if scope.States, err = ParseStates(asked.States); err != nil {
		return scope, err
	}
	if scope.Window, err = s.Window(asked.When, otherwise); err != nil {
		return scope, err
	}
	if err := s.checkQOSs(ctx, scope.QOSs); err != nil {
		return scope, err
	}
	if len(asked.Users)+len(asked.Accounts) == 0 && !asked.All && !otherwise.Everyone {
		me, err := s.Me()
		scope.Users = []string{me}
		return scope, err
	}
	return scope, nil
}

// ParseStates reads the words of a --state option.
func ParseStates(words []string) (states []job.State, _ error) {
	for _, word := range words {
		state, err := job.ParseState(word)
		if err != nil {
			return nil, BadOptionf("state", "%w", err)
		}
		states = append(states, state)
	}
	return states, nil
}

// AsSlurmKeeps returns the names of accounts or QOS in lower case. A file may have them in any.
func (s *Source) AsSlurmKeeps(names []string) []string {
	if !s.Can(AskSlurm) || len(names) == 0 {
		return names
	}
	return strings.Split(strings.ToLower(strings.Join(names, ",")), ",")
}

// AccountTree returns each account's parent. Where that is unknown it says so, and each account stands alone.
func (s *Session) AccountTree(ctx context.Context) cluster.AccountTree {
	parents, err := s.Parents(ctx)
	if err != nil {
		s.Notes.AddFailure("The tree of accounts is unknown, so each stands alone", err)
	}
	return parents
}

// WithSubAccounts returns accounts with those under them, as far as the viewer may see all their jobs.
func (s *Session) WithSubAccounts(ctx context.Context, accounts []string) []string {
	return slices.DeleteFunc(s.AccountTree(ctx).WithDescendants(accounts), func(account string) bool {
		return !slices.Contains(accounts, account) && !s.Viewer.Sees("", account)
	})
}

// VisibleAccountTree leaves out the parents of whose jobs the viewer may see only a part.
func (s *Session) VisibleAccountTree(ctx context.Context) cluster.AccountTree {
	tree := maps.Clone(s.AccountTree(ctx))
	maps.DeleteFunc(tree, func(_, parent string) bool { return !s.Viewer.Sees("", parent) })
	return tree
}
