package meter

import (
	"maps"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Group feeds many meters from one reading of the jobs.
type Group struct {
	// Filter selects every job that any of them needs.
	Filter    job.Filter
	all, wide []*Meter
	byAccount map[string][]*Meter
}

// Together joins at least one meter. All must measure their pace over the same time.
func Together(meters []*Meter) *Group {
	const mostNamed = 100 // more would make a long command, and spare Slurm little
	g := &Group{Filter: meters[0].Filter, all: meters, byAccount: map[string][]*Meter{}}
	ifShared := func(kept *[]string, other []string) {
		if !slices.Equal(*kept, other) {
			*kept = nil
		}
	}
	for _, m := range meters {
		for _, account := range m.Filter.Accounts {
			g.byAccount[account] = append(g.byAccount[account], m)
		}
		if len(m.Filter.Accounts) == 0 {
			g.wide = append(g.wide, m)
		}
		ifShared(&g.Filter.Users, m.Filter.Users)
		ifShared(&g.Filter.Partitions, m.Filter.Partitions)
		ifShared(&g.Filter.QOSs, m.Filter.QOSs)
		if m.Filter.Window.Since.Before(g.Filter.Window.Since) {
			g.Filter.Window.Since = m.Filter.Window.Since
		}
		if !m.Filter.Window.Until.Equal(g.Filter.Window.Until) {
			g.Filter.Window.Until = time.Time{}
		}
	}
	g.Filter.Accounts = nil
	if len(g.wide) == 0 && len(g.byAccount) <= mostNamed {
		g.Filter.Accounts = slices.Sorted(maps.Keys(g.byAccount))
	}
	return g
}

// Requests returns the sums that the meters need: those of the recent days, and those of the budgets' days, if there
// are budgets. Both are by day, so that a day on which a resource was not counted shows.
func (g *Group) Requests() []usage.Request {
	const finest = usage.Owners | usage.Partition | usage.QOS | usage.GPUModel
	now := g.all[0].now
	recent := usage.Request{Window: units.Window{Since: now, Until: now}, By: finest, Period: usage.Day}
	// A year by account alone has far fewer rows.
	budgets := usage.Request{Window: recent.Window, By: usage.Account, Period: usage.Day}
	hasBudgets := false
	for _, m := range g.all {
		if m.paceWindow != (units.Window{}) {
			recent.Window = m.paceWindow
		}
		if len(m.daily) == 0 {
			continue
		}
		hasBudgets = true
		if since := m.quota.Period.Since; since.Before(budgets.Window.Since) {
			budgets.Window.Since = since
		}
		if len(m.Filter.Partitions)+len(m.Filter.QOSs) > 0 {
			budgets.By |= usage.Partition | usage.QOS
		}
	}
	if !hasBudgets {
		return []usage.Request{recent}
	}
	return []usage.Request{recent, budgets}
}

// AddRunning counts what a job that still runs will take of each budget.
func (g *Group) AddRunning(j *job.Job) {
	g.each(j, func(m *Meter) { m.commit(j) })
}

// Finish takes the answers to Requests, and writes what was measured into the quotas.
func (g *Group) Finish(sums []*usage.Summary) {
	for i, summary := range sums {
		add := []func(*Meter, *usage.Tally){(*Meter).addToPace, (*Meter).addToDay}[i]
		for _, row := range summary.Rows() {
			owner := row.Owner()
			g.each(&owner, func(m *Meter) { add(m, row) })
		}
	}
	for _, m := range g.all {
		m.finish()
	}
}

// each visits the meters that some owners' jobs count against.
func (g *Group) each(owner *job.Job, visit func(*Meter)) {
	for _, meters := range [][]*Meter{g.byAccount[owner.Account], g.wide} {
		for _, m := range meters {
			if m.isCharged(owner) {
				visit(m)
			}
		}
	}
}
