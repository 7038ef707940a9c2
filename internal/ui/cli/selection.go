package cli

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sfit-hpc/sfit/internal/model/job"
)

// selection holds the flags that choose jobs.
type selection struct {
	users, accounts, partitions, qoss, states []string
	all                                       bool
	name, since, until, month                 string
}

// add offers every selection flag.
func (s *selection) add(cmd *cobra.Command) {
	s.addOwners(cmd)
	s.addStates(cmd)
	s.addWindow(cmd)
}

func (s *selection) addOwners(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringSliceVarP(&s.users, "user", "u", nil, "only these `users`")
	flags.BoolVarP(&s.all, "all", "a", false, "everyone's jobs, as far as you may see them")
	flags.StringSliceVarP(&s.accounts, "account", "A", nil, "only these `accounts`, with all their users")
	flags.StringSliceVarP(&s.partitions, "partition", "p", nil, "only these `partitions`")
	flags.StringSliceVarP(&s.qoss, "qos", "q", nil, "only these QOS `names`")
	flags.StringVar(&s.name, "name", "", "only jobs whose name fits this `pattern`, such as 'align*'")
	cmd.MarkFlagsMutuallyExclusive("user", "all")
}

func (s *selection) addStates(cmd *cobra.Command) {
	cmd.Flags().StringSliceVarP(&s.states, "state", "s", nil, "only these `states`, such as failed,timeout")
}

// defaults is what a command selects when no flag says otherwise. A file has no defaults: all of it is read.
type defaults struct {
	// window is how far back from --until to look. Zero leaves the start open.
	window time.Duration
	// everyone selects all visible users, in place of the caller.
	everyone bool
}

// filter turns the flags into a filter.
func (s *selection) filter(ctx context.Context, a *app, otherwise defaults) (job.Filter, error) {
	lower := func(names []string) []string {
		if a.from != "" || len(names) == 0 {
			return names
		}
		return strings.Split(strings.ToLower(strings.Join(names, ",")), ",") // Slurm keeps these in lower case
	}
	filter := job.Filter{Users: s.users, Accounts: lower(s.accounts), Partitions: s.partitions, QOSs: lower(s.qoss), Name: job.NewGlob(s.name)}
	for _, word := range s.states {
		state, err := job.ParseState(word)
		if err != nil {
			return filter, usagef("--state: %w", err)
		}
		filter.States = append(filter.States, state)
	}
	if slices.Contains(slices.Concat(s.users, s.accounts, s.partitions, s.qoss), "") {
		return filter, usagef("a list of users, accounts, partitions or QOS has an empty name: remove the extra comma")
	}
	if a.from != "" {
		otherwise = defaults{everyone: true}
		if a.cluster != "" {
			filter.Clusters = strings.Split(a.cluster, ",")
		}
	}
	var err error
	if filter.Window, err = s.window(a.Now(), otherwise.window); err != nil {
		return filter, err
	}
	if err := a.checkQOSs(ctx, filter.QOSs); err != nil {
		return filter, err
	}
	a.noteUnknownNames(ctx, filter)
	if len(s.users) == 0 && len(s.accounts) == 0 && !s.all && !otherwise.everyone {
		me, err := a.me(ctx)
		filter.Users = []string{me}
		return filter, err
	}
	a.noteHiddenJobs(ctx, filter.Users)
	return filter, nil
}
