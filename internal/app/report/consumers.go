// Package report computes the accounting reports from any source of jobs: who held what, in jobs of which size,
// how long they waited, and what went unused. Terminal, web and mail show the same values.
package report

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Grouping says how a report's rows are told apart.
type Grouping struct {
	By     usage.Dimensions
	Period usage.Period
	// Sizes are the smallest CPU counts of the classes of size, ascending.
	Sizes []int
}

func (g *Grouping) request(period usage.Period) usage.Request {
	return usage.Request{By: g.By, Period: period, Sizes: g.Sizes}
}

// Consumers says who held the cluster, and how much of that they used.
type Consumers struct {
	Grouping
	// Rows are ranked by CPU time allocated. In a tree, each account is followed by what lies under it.
	Rows   []*Consumer
	IsTree bool
	// Others sums the OtherCount rows that Keep has cut.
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

// ConsumersOf sums what a filter selects. Given each account's parent, it rolls accounts up their tree.
func ConsumersOf(ctx context.Context, source history.Source, filter job.Filter, g Grouping, parents map[string]string) (*Consumers, error) {
	requests := []usage.Request{g.request("")}
	if g.Period != "" {
		requests = append(requests, g.request(g.Period))
	}
	summaries, err := history.Summarize(ctx, source, history.Query{Filter: filter}, requests...)
	if err != nil {
		return nil, err
	}
	rows, last := thatRan(summaries[0]), summaries[len(summaries)-1]
	c := &Consumers{Grouping: g, Untimed: last.Untimed, IsTree: len(parents) > 0 && g.By|usage.User == usage.Account|usage.User}
	total := usage.Total(rows)
	c.Total = share(total, total)
	var periods []*usage.Tally
	if g.Period != "" {
		periods = last.Rows()
		c.Total.Series = everyPeriod(usage.Regroup(periods, 0), g.Period, c.Total.Tally)
	}
	if c.IsTree {
		rows, periods = rollUp(rows, parents), rollUp(periods, parents)
	}
	c.addRows(rows, periods)
	if c.IsTree {
		c.Rows = inTreeOrder(c.Rows, parents)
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
	slices.SortStableFunc(c.Rows, func(a, b *Consumer) int { return cmp.Compare(b.CPUAllocated().Or(0), a.CPUAllocated().Or(0)) })
}

// Keep cuts the rows after the first few, and sums the rest as Others. Zero keeps all, and so does a tree.
func (c *Consumers) Keep(top int) {
	if top <= 0 || top >= len(c.Rows) || c.IsTree {
		return
	}
	rest := make([]*usage.Tally, len(c.Rows)-top)
	for i, row := range c.Rows[top:] {
		rest[i] = row.Tally
	}
	c.Rows, c.Others, c.OtherCount = c.Rows[:top], share(usage.Total(rest), c.Total.Tally), len(rest)
}

// ByPeriod returns every row's periods, oldest first; or the rows themselves if there are no periods.
func (c *Consumers) ByPeriod() []*Consumer {
	if c.Period == "" {
		return c.Rows
	}
	var rows []*Consumer
	for _, row := range c.Rows {
		for _, period := range row.Series {
			period.Depth, period.Parent = row.Depth, row.Parent
			rows = append(rows, period)
		}
	}
	slices.SortStableFunc(rows, func(a, b *Consumer) int { return cmp.Compare(a.Start, b.Start) })
	return rows
}
