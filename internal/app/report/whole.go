package report

import (
	"context"
	"errors"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Whole is every report over one window.
type Whole struct {
	// Cluster is empty where its name is unknown. IsSoFar marks a window that has not ended.
	Cluster                   string
	IsSoFar                   bool
	OverTime, Accounts, Users *Consumers
	Sizes                     *Sizes
	Waits                     *Waits
	Waste                     *Waste
	// Utilization is only of a whole cluster.
	Utilization *Utilization
}

// WholeOf makes every report, of last month unless it is told otherwise. It reads the jobs only once.
func WholeOf(ctx context.Context, s *app.Session, request Request) (Answer[*Whole], error) {
	if request.When == (app.When{}) && s.Can(app.SelectByDefault) {
		request.Period = app.LastMonth
	}
	answer, err := run(ctx, s, request, 0, "whole", func(ctx context.Context, q question) (whole *Whole, err error) {
		query := history.Query{Filter: q.filter}
		answered, err := history.WithStore(ctx, q.source, query, func(stored *history.Stored) (err error) {
			whole, err = wholeOf(ctx, s, question{stored, q.filter, q.Grouping}, request.NamesOwners())
			return err
		})
		if answered || err != nil {
			return whole, err
		}
		held := history.Held{Source: q.source}
		for record, err := range q.source.Records(ctx, query) {
			if err != nil {
				return nil, err
			}
			if q.filter.MatchesOwner(record) || len(q.filter.Nodes) > 0 { // another attempt may have run there
				held.Read = append(held.Read, record)
			}
		}
		return wholeOf(ctx, s, question{held, q.filter, q.Grouping}, request.NamesOwners())
	})
	if err != nil {
		return answer, err
	}
	whole := *answer.Figures
	whole.Waste, err = whole.Waste.advised(ctx, s, answer.Scope)
	answer.Figures = &whole
	return answer, err
}

func wholeOf(ctx context.Context, s *app.Session, q question, isPart bool) (_ *Whole, err error) {
	const mostUsers, mostWasteful, mostDays = 20, 10, 100
	var tree cluster.AccountTree
	if len(q.filter.Accounts)+len(q.filter.Users) == 0 { // else an ancestor would be shown with only a part of its jobs
		tree = s.AccountTree(ctx)
	}
	w, failures := &Whole{IsSoFar: q.filter.Window.Until.After(s.Now())}, make([]error, 6)
	w.OverTime, failures[0] = consumersOf(ctx, q.by(0, usage.Day), nil)
	if failures[0] == nil && len(w.OverTime.Total.Series) > mostDays {
		w.OverTime, failures[0] = consumersOf(ctx, q.by(0, usage.Month), nil)
	}
	w.Accounts, failures[1] = consumersOf(ctx, q.by(usage.Account, ""), tree)
	w.Users, failures[2] = consumersOf(ctx, q.by(usage.User|usage.Account, ""), nil)
	w.Sizes, failures[3] = sizesOf(ctx, q)
	w.Waits, failures[4] = waitsOf(ctx, q.by(usage.Partition, ""), s.JobsAsOf())
	w.Waste, failures[5] = wasteOf(ctx, q, WasteOptions{usage.User, CPU, mostWasteful}, s.Prices(ctx))
	if err := errors.Join(failures...); err != nil {
		return nil, err
	}
	w.Users = w.Users.Top(mostUsers)
	if s.Can(app.AskSlurm) {
		w.Cluster = s.Accounting.Name(ctx)
	}
	if !isPart && s.Can(app.FollowJobs) && isWholeHours(WholeHours(q.filter.Window, s.Now())) {
		if w.Utilization, err = utilizationOf(ctx, s, q); err != nil {
			s.Notes.AddFailure("The cluster's idle and down time is left out", err)
		}
	}
	return w, ctx.Err()
}

func isWholeHours(w units.Window) bool { return w.Since.Before(w.Until) }
