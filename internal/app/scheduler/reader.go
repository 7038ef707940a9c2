// Package scheduler asks Slurm what decides when jobs start (the queue, limits and fairshare), and joins the answers
// with history for packages queue, quota and share to analyse.
package scheduler

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/quota"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// reader reads one cluster.
type reader struct {
	source  *app.Source
	client  *slurm.Client
	history history.Source
	notes   *history.Notes
	now     func() time.Time
	version func(context.Context) cluster.Version
	// caller is the login that Slurm sees, which decides what PrivateData hides.
	caller   string
	budgets  []limits.Allowance
	paceOver time.Duration
	// isConfined keeps other people's use and jobs out of an explanation, for a viewer who sees less than the caller.
	isConfined bool
	// lacks is set where there is no cluster to ask.
	lacks error
}

func readerOf(s *app.Session) *reader {
	caller, _ := s.Caller() //nolint:errcheck // one with no name is taken to see the least
	return &reader{
		source: s.Source, client: s.Slurm, history: s.Everyone(), notes: s.Notes, now: s.Now, caller: caller,
		version:  s.Accounting.ClientVersion,
		paceOver: time.Duration(s.Settings.Quota.Pace), isConfined: !s.SeesAsCaller(), lacks: s.Need(app.AskSlurm),
	}
}

// facts insists on the cluster's settings, which the history gives up on after a moment.
func (r *reader) facts(ctx context.Context) (cluster.Facts, error) {
	if facts := r.history.Facts(ctx); facts.IsKnown() {
		return facts, nil
	}
	text, err := r.client.Describe(ctx)
	return text.Facts(), err
}

// sight returns what the caller sees of records of a kind, such as "jobs".
func (r *reader) sight(ctx context.Context, facts *cluster.Facts, kind string) slurm.Sight {
	if !facts.Hides(kind) || r.caller == "root" {
		return slurm.Sight{Everything: true}
	}
	if r.caller != "" {
		if sight, err := r.client.SightOf(ctx, r.caller); err == nil {
			return sight
		}
	}
	return slurm.Sight{}
}

// accountingSight is sight for the accounting database, which has a PrivateData of its own.
func (r *reader) accountingSight(ctx context.Context, controller *cluster.Facts) slurm.Sight {
	if facts, err := app.RememberSlow(ctx, r.source.Memory, "privacy", r.client.AccountingPrivacy); err == nil {
		return r.sight(ctx, &facts, "jobs")
	}
	return r.sight(ctx, controller, "jobs")
}

// rules returns the limits of accounts, QOS and the named users.
// If only the accounting database fails, the error comes with what the controller told.
func (r *reader) rules(ctx context.Context, facts *cluster.Facts, users ...string) (*quota.Rules, error) {
	users = slices.DeleteFunc(users, func(user string) bool { return user == "" })
	ctx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	var records *limits.Records
	var details slurm.LimitDetails
	var err, detailsErr error
	together(func() {
		if records, err = r.client.Limits(ctx, users); err != nil {
			giveUp()
		}
	}, func() { details, detailsErr = r.limitDetails(ctx, facts, users) })
	if err != nil {
		return nil, err
	}
	rules := &quota.Rules{Records: records, Policy: limits.PolicyOf(facts), PartitionQOS: map[string]string{}}
	for _, partition := range facts.Partitions {
		if partition.QOS != "" {
			rules.PartitionQOS[partition.Name] = partition.QOS
		}
	}
	if len(records.Associations) == 0 && len(records.QOS) == 0 {
		return rules, nil // without accounting there are no limits, and nobody to ask for more
	}
	details.Complete(records)
	return rules, detailsErr
}

// limitDetails reads everyone's on a server, once for each update, since slurmdbd would keep each page waiting.
func (r *reader) limitDetails(ctx context.Context, facts *cluster.Facts, users []string) (slurm.LimitDetails, error) {
	if r.source.Memory != nil {
		users = nil
	} else if len(users) == 0 {
		users = []string{"root"} // as the controller's records have
	}
	return app.RememberSlow(ctx, r.source.Memory, "limit details", func(ctx context.Context) (slurm.LimitDetails, error) {
		return r.client.LimitDetails(ctx, facts.Name(), users)
	})
}

// together runs the tasks at once, and waits for them all.
func together(tasks ...func()) {
	var group sync.WaitGroup
	for _, task := range tasks {
		group.Go(task)
	}
	group.Wait()
}
