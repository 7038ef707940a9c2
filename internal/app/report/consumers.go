package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Consumers says who held the cluster, and how much of that they used.
type Consumers struct {
	Grouping
	// Rows are ranked by CPU time allocated. In a tree, each account is followed by what lies under it.
	Rows   []*Consumer
	IsTree bool
	// Others sums the OtherCount rows that Top has cut.
	Others     *Consumer
	OtherCount int
	// Total has a Series of every period, also of those with no job.
	Total *Consumer
	// Untimed counts the jobs that are left out for lack of times.
	Untimed int
}

// Consumer is one row of Consumers.
type Consumer struct {
	*usage.Tally
	// Share is of all the CPU time allocated: in the window, or in the row's period.
	Share units.Maybe[units.Ratio]
	// Depth and Parent place the row in the tree of accounts.
	Depth  int
	Parent string
	// Series has the row's periods in which it ran a job, oldest first.
	Series []*Consumer
}

// ConsumersRequest asks for users, or for accounts. Those are a tree, unless they are Flat.
type ConsumersRequest struct {
	Request
	OfAccounts, Flat bool
	// Top is how many rows to show. Zero is all.
	Top int
}

// ConsumersOf says who held the most.
func ConsumersOf(ctx context.Context, s *app.Session, request ConsumersRequest) (Answer[*Consumers], error) {
	s.Notes.KeepTo(history.Hours | history.Use)
	if err := checkTop(request.Top); err != nil {
		return Answer[*Consumers]{}, err
	}
	if request.OfAccounts {
		request.always = usage.Account
	}
	// Anyone but an operator would be shown a part of a parent as its whole.
	asTree := request.OfAccounts && !request.Flat && request.Top == 0 && s.Viewer.IsOperator
	var tree cluster.AccountTree
	if asTree {
		tree = s.AccountTree(ctx)
	}
	return run(ctx, s, request.Request, usage.User|usage.Account, fmt.Sprint("consumers", len(tree)),
		func(ctx context.Context, q question) (*Consumers, error) { return consumersOf(ctx, q, tree) })
}

// consumersOf rolls accounts up their tree, if it is given one.
func consumersOf(ctx context.Context, q question, tree cluster.AccountTree) (*Consumers, error) {
	g := q.Grouping
	requests := []usage.Request{g.request("")}
	if g.Period != "" {
		requests = append(requests, g.request(g.Period))
	}
	summaries, err := history.Summarize(ctx, q.source, history.Query{Filter: q.filter}, requests...)
	if err != nil {
		return nil, err
	}
	rows, last := thatRan(summaries[0]), summaries[len(summaries)-1]
	c := &Consumers{Grouping: g, Untimed: last.Untimed, IsTree: len(tree) > 0 &&
		g.By|usage.User == usage.Account|usage.User}
	total := usage.Total(rows)
	c.Total = share(total, total)
	var periods []*usage.Tally
	if g.Period != "" {
		periods = last.Rows()
		c.Total.Series = everyPeriod(usage.Regroup(periods, 0), g.Period, c.Total.Tally)
	}
	if c.IsTree {
		rows, periods = rollUp(rows, tree), rollUp(periods, tree)
	}
	c.addRows(rows, periods)
	if c.IsTree {
		c.Rows = inTreeOrder(c.Rows, tree)
	}
	return c, nil
}

// thatRan leaves out the rows whose jobs are all still waiting.
func thatRan(summary *usage.Summary) []*usage.Tally {
	return slices.DeleteFunc(summary.Rows(), func(row *usage.Tally) bool { return row.Jobs() == 0 })
}

func share(row, whole *usage.Tally) *Consumer {
	return &Consumer{Tally: row, Share: units.Divide(row.CPUAllocated(), whole.CPUAllocated())}
}

// everyPeriod fills the gaps between the first and the last period, so that a chart keeps its scale.
func everyPeriod(rows []*usage.Tally, period usage.Period, whole *usage.Tally) []*Consumer {
	var series []*Consumer
	for _, row := range rows {
		for len(series) > 0 {
			next := period.Around(time.Unix(series[len(series)-1].Start, 0)).Until.Unix()
			if next >= row.Start {
				break
			}
			series = append(series, share(usage.Empty(usage.Key{Start: next}), whole))
		}
		series = append(series, share(row, whole))
	}
	return series
}

func (c *Consumers) addRows(rows, periods []*usage.Tally) {
	byKey, totals := map[usage.Key]*Consumer{}, map[int64]*usage.Tally{}
	for _, row := range rows {
		byKey[row.Key] = share(row, c.Total.Tally)
		c.Rows = append(c.Rows, byKey[row.Key])
	}
	for _, total := range c.Total.Series {
		totals[total.Start] = total.Tally
	}
	for _, row := range periods {
		key := row.Key
		key.Start = 0
		byKey[key].Series = append(byKey[key].Series, share(row, totals[row.Start]))
	}
	slices.SortStableFunc(c.Rows, func(a, b *Consumer) int {
		return cmp.Compare(b.CPUAllocated().Or(0), a.CPUAllocated().Or(0))
	})
}

// ByPeriod returns every row's periods, oldest first; or the rows themselves if there are no periods.
func (c *Consumers) ByPeriod() []*Consumer {
	if c.Period == "" {
		return c.Rows
	}
	var rows []*Consumer
	for _, row := range c.Rows {
		rows = append(rows, row.Series...)
	}
	slices.SortStableFunc(rows, func(a, b *Consumer) int { return cmp.Compare(a.Start, b.Start) })
	return rows
}

// Top returns the first few rows, with the rest summed as Others. Zero keeps all, and so does a tree.
func (c Consumers) Top(count int) *Consumers {
	if count <= 0 || count >= len(c.Rows) || c.IsTree {
		return &c
	}
	rest := make([]*usage.Tally, len(c.Rows)-count)
	for i, row := range c.Rows[count:] {
		rest[i] = row.Tally
	}
	c.Rows, c.Others, c.OtherCount = c.Rows[:count], share(usage.Total(rest), c.Total.Tally), len(rest)
	return &c
}
