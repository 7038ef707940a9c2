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
	// IsInOutcomes says that the rows of a summary by usage.Outcomes are enough to tell the groups apart.
	IsInOutcomes bool
	// IsWork says that a group is one piece of work, which has a Span.
	IsWork bool
	// inTime lists the groups in the order of their keys, not the largest first.
	inTime bool
}

// ByWorkload groups jobs as advice does.
var ByWorkload = Grouping{Name: "workload", key: usage.WorkloadOf, IsWork: true}

var groupings = []Grouping{
	{Name: "name", key: func(j *job.Job) string { return j.Name }},
	ByWorkload,
	{Name: "workdir", key: func(j *job.Job) string { return j.WorkDir }, IsWork: true},
	{Name: "user", key: func(j *job.Job) string { return j.User }, IsInOutcomes: true},
	{Name: "account", key: func(j *job.Job) string { return j.Account }, IsInOutcomes: true},
	{Name: "partition", key: func(j *job.Job) string { return j.Partition }, IsInOutcomes: true},
	{Name: "qos", key: func(j *job.Job) string { return j.QOS }, IsInOutcomes: true},
	{Name: "cluster", key: func(j *job.Job) string { return j.Cluster }, IsInOutcomes: true},
	{Name: "state", key: func(j *job.Job) string { return string(j.State) }, IsInOutcomes: true},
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

// ParseGrouping returns the grouping of a name.
func ParseGrouping(by string) (Grouping, error) {
	word := strings.ToLower(by)
	at := slices.IndexFunc(groupings, func(g Grouping) bool { return g.Name == word || g.Name+"s" == word })
	if at < 0 {
		names := strings.Join(GroupingNames(), ", ")
		return Grouping{}, fmt.Errorf("jobs cannot be grouped by %q: choose from %s", by, names)
	}
	return groupings[at], nil
}

// Groups sums a stream of jobs, and keeps none of them.
type Groups struct {
	By     Grouping
	groups map[string]*usage.Totals
	spans  map[string]Span
}

// NewGroups starts summing.
func NewGroups(by Grouping) *Groups {
	return &Groups{By: by, groups: map[string]*usage.Totals{}, spans: map[string]Span{}}
}

// Add counts a job in its group.
func (g *Groups) Add(j *job.Job) {
	key := g.By.key(j)
	g.named(key).Add(j)
	if g.By.IsWork {
		span := g.spans[key]
		span.Add(j)
		g.spans[key] = span
	}
}

// Of returns the totals of a job's group.
func (g *Groups) Of(j *job.Job) *usage.Totals { return g.named(g.By.key(j)) }

func (g *Groups) named(key string) *usage.Totals {
	totals := g.groups[key]
	if totals == nil {
		totals = &usage.Totals{}
		g.groups[key] = totals
	}
	return totals
}

// Lines returns the groups, the largest first, or periods in order; and their sum.
func (g *Groups) Lines() (lines []*Line, all usage.Totals) {
	for _, key := range slices.Sorted(maps.Keys(g.groups)) {
		lines = append(lines, &Line{Label: key, Totals: g.groups[key], Span: g.spans[key]})
		all.Merge(g.groups[key])
	}
	if !g.By.inTime {
		slices.SortStableFunc(lines, func(a, b *Line) int {
			return cmp.Compare(b.Totals.CPUAllocated().Or(0), a.Totals.CPUAllocated().Or(0))
		})
	}
	return lines, all
}
