package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/ui/catalog"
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
	catalog.Exclusive(cmd.Flags(), "user", "all")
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

func (s *selection) asked() app.Selection {
	return app.Selection{
		Users: s.users, Accounts: s.accounts, Partitions: s.partitions, QOSs: s.qoss, States: s.states, All: s.all, Name: s.name,
		When: app.When{Since: s.since, Until: s.until, Month: s.month},
	}
}

func (s *selection) filter(ctx context.Context, a *program, otherwise defaults) (job.Filter, error) {
	scope, err := a.Select(ctx, s.asked(), app.Defaults{Everyone: otherwise.everyone, Length: otherwise.window})
	return scope.Filter, err
}

func (s *selection) hasWindow() bool { return s.asked().When != app.When{} }

func (s *selection) addWindow(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&s.since, "since", "S", "", "from this `date`: 2026-03-01, 7d, 12h, yesterday")
	cmd.Flags().StringVarP(&s.until, "until", "E", "", "up to this `date` (a day means its start)")
	cmd.Flags().StringVar(&s.month, "month", "", "only this `month`, such as 2026-03")
	catalog.Exclusive(cmd.Flags(), "month", "since")
	catalog.Exclusive(cmd.Flags(), "month", "until")
}

const monthLayout = "2006-01"
