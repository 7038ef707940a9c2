package review

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/model/job"
)

// Grouping is a way to sum jobs, such as by user.
type Grouping struct {
	Name string
	key  func(*job.Job) string
	// inTime lists the groups in the order of their keys, not the largest first.
	inTime bool
}

var groupings = []Grouping{
	{Name: "name", key: func(j *job.Job) string { return j.Name }},
	{Name: "user", key: func(j *job.Job) string { return j.User }},
	{Name: "account", key: func(j *job.Job) string { return j.Account }},
	{Name: "partition", key: func(j *job.Job) string { return j.Partition }},
	{Name: "qos", key: func(j *job.Job) string { return j.QOS }},
	{Name: "cluster", key: func(j *job.Job) string { return j.Cluster }},
	{Name: "state", key: func(j *job.Job) string { return string(j.State) }},
	{Name: "day", key: startedIn(usage.Day, time.DateOnly), inTime: true},
	{Name: "week", key: startedIn(usage.Week, time.DateOnly), inTime: true},
	{Name: "month", key: startedIn(usage.Month, "2006-01"), inTime: true},
}

// startedIn puts a whole job where it started, or else where it was submitted. A period is named by its first day.
func startedIn(period usage.Period, layout string) func(*job.Job) string {
	return func(j *job.Job) string {
		for _, t := range [...]time.Time{j.Start, j.Submit, j.End} {
			if !t.IsZero() {
				return period.Around(t).Since.Format(layout)
			}
		}
		return ""
	}
}

// GroupingNames lists the ways to group.
func GroupingNames() []string {
	names := make([]string, len(groupings))
	for i, grouping := range groupings {
		names[i] = grouping.Name
	}
	return names
}

// Groups sums a stream of jobs, and keeps none of them.
type Groups struct {
	By     Grouping
	groups map[string]*job.Totals
}

// NewGroups starts summing by the named grouping.
func NewGroups(by string) (*Groups, error) {
	word := strings.ToLower(by)
	at := slices.IndexFunc(groupings, func(g Grouping) bool { return g.Name == word || g.Name+"s" == word })
	if at < 0 {
		return nil, fmt.Errorf("jobs cannot be grouped by %q: choose from %s", by, strings.Join(GroupingNames(), ", "))
	}
	return &Groups{By: groupings[at], groups: map[string]*job.Totals{}}, nil
}

// Add counts a job in its group.
func (g *Groups) Add(j *job.Job) {
	key := g.By.key(j)
	totals := g.groups[key]
	if totals == nil {
		totals = &job.Totals{}
		g.groups[key] = totals
	}
	totals.Add(j)
}

// Rows returns the groups, the largest first, or periods in order; and their sum.
func (g *Groups) Rows() (rows []*Row, all job.Totals) {
	for _, key := range slices.Sorted(maps.Keys(g.groups)) {
		rows = append(rows, SumRow(key, g.groups[key]))
		all.Merge(g.groups[key])
	}
	if !g.By.inTime {
		slices.SortStableFunc(rows, func(a, b *Row) int { return cmp.Compare(b.Totals.CPUAllocated.Or(0), a.Totals.CPUAllocated.Or(0)) })
	}
	return rows, all
}
