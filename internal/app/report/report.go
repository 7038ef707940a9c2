// Package report answers where the hours went: who held what, in jobs of which size, how long they waited, and what
// went unused.
package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Request is what every report is asked with.
type Request struct {
	app.Selection
	// By names keys, and at most one period. Sizes are the CPU counts at which a new class of size begins.
	By    []string
	Sizes []int
	// always has keys that the report has in any case.
	always usage.Dimensions
	// isBefore marks the earlier side of a comparison, of which only the figures are shown.
	isBefore bool
}

// Answer is a report's figures, with what they are of.
type Answer[T any] struct {
	Scope   app.Scope
	Caveats Caveats
	Figures T

	// asked is the window as it was asked for, and countedUntil its end, where the figures stop short of the present.
	asked        units.Window
	countedUntil time.Time
}

// Grouping says how a report's rows are told apart.
type Grouping struct {
	By     usage.Dimensions
	Period usage.Period
	// Sizes are the smallest CPU counts of the classes of size, ascending.
	Sizes []int
}

// question is a request that has been checked.
type question struct {
	source history.Source
	filter job.Filter
	Grouping
}

func (q question) by(dimensions usage.Dimensions, period usage.Period) question {
	q.By, q.Period = dimensions, period
	return q
}

func (g *Grouping) request(period usage.Period) usage.Request {
	return usage.Request{By: g.By, Period: period, Sizes: g.Sizes}
}

// Usual is what a report covers unless it is told otherwise: everyone, over 30 whole days and today.
var Usual = app.Defaults{Everyone: true, Length: 30 * units.Day, WholeDays: true}

// run does for every report all but its figures. The name holds whatever else than the request those depend on.
func run[T any](
	ctx context.Context, s *app.Session, request Request, usual usage.Dimensions, name string,
	figures func(context.Context, question) (T, error),
) (answer Answer[T], err error) {
	grouping, err := request.grouping(usual)
	if err != nil {
		return answer, err
	}
	request.SubAccounts = true
	if answer.Scope, err = s.Select(ctx, request.Selection, Usual); err != nil {
		return answer, err
	}
	answer.asked = answer.Scope.Window
	q := question{s.Jobs(), answer.Scope.Filter, grouping}
	if err := checkBounds(s, &request, &q); err != nil {
		return answer, err
	}
	caveats := make(chan Caveats, 1)
	go func() { caveats <- caveatsOf(ctx, s, q) }()
	defer s.Working("Reading jobs")()
	began, key := time.Now(), app.Key(q.filter, fmt.Sprint(name, grouping))
	answer.Figures, err = app.Remember(ctx, s.Memory, key, func(ctx context.Context) (T, error) { return figures(ctx, q) })
	if err == nil {
		answer.Caveats = <-caveats
		answer.Caveats.Purged.Tell(s.Notes)
		suggestSync(s, q.filter, time.Since(began))
	}
	return answer, err
}

var dimensions = map[string]usage.Dimensions{
	"user": usage.User, "account": usage.Account, "partition": usage.Partition, "qos": usage.QOS, "size": usage.Size,
	"cluster": usage.Cluster,
}

// grouping keeps the usual rows where only a period is named.
func (r *Request) grouping(usual usage.Dimensions) (Grouping, error) {
	g := Grouping{Sizes: r.Sizes}
	for _, word := range r.By {
		word = strings.ToLower(strings.TrimSpace(word))
		dimension, period := cmp.Or(dimensions[word], dimensions[strings.TrimSuffix(word, "s")]), usage.Period(word)
		switch {
		case dimension != 0:
			g.By |= dimension
		case !slices.Contains([]usage.Period{usage.Day, usage.Week, usage.Month}, period):
			return g, app.BadOptionf("by",
				"there is no %q: choose from user, account, partition, qos, size, cluster, day, week, month", word)
		case g.Period != "" && g.Period != period:
			return g, app.BadOptionf("by", "%s and %s are two periods: give one", g.Period, period)
		default:
			g.Period = period
		}
	}
	g.By = cmp.Or(g.By|r.always, usual)
	if len(g.Sizes) == 0 {
		g.Sizes = DefaultSizes
	}
	for i, size := range g.Sizes {
		if size < 1 || i > 0 && size <= g.Sizes[i-1] {
			return g, app.BadOptionf("grouping", "give rising CPU counts, such as 5,9 for the sizes 0-4, 5-8 and 9 or more")
		}
	}
	return g, nil
}

func checkBounds(s *app.Session, request *Request, q *question) error {
	length := cmp.Or(q.filter.Window.Until, s.Now()).Sub(q.filter.Window.Since)
	switch {
	case !s.Bounds.AreSet():
	case len(request.By) > s.Bounds.Keys:
		return app.BadOptionf("by", "here a report has up to %d keys: give fewer", s.Bounds.Keys)
	case request.Name != "" || len(request.States) > 0:
		return app.Invalidf("here a report cannot select by name or state: list the jobs, or use the command line")
	case request.Nodes != "" && length > s.Bounds.PeriodByDay:
		return app.BadOptionf("nodelist", "here nodes are for periods of up to %d days: start later",
			s.Bounds.PeriodByDay/units.Day)
	case q.Period != "" && q.Period != usage.Month && length > s.Bounds.PeriodByDay:
		return app.BadOptionf("by", "here days and weeks are for periods of up to %d days: choose month",
			s.Bounds.PeriodByDay/units.Day)
	}
	return nil
}

// suggestSync tells of the store, if Slurm was slow for the lack of it.
func suggestSync(s *app.Session, filter job.Filter, took time.Duration) {
	const slow = 10 * time.Second
	if cached, isCached := s.Jobs().(*history.Cached); !isCached || !cached.WasBypassed() || took < slow {
		return
	}
	scope := "--all"
	if len(filter.Accounts) > 0 {
		scope = "--account " + strings.Join(filter.Accounts, ",")
	}
	s.Notes.Add("After one `sfit sync " + scope + "`, such reports take under a second.")
}

func checkTop(top int) error {
	if top < 0 {
		return app.BadOptionf("top", "give a number of rows, or 0 for all")
	}
	return nil
}
