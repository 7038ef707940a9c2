package report

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/access"
	"github.com/sfit-hpc/sfit/internal/analysis/faults"
	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/hostlist"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Nodes is when nodes were out of service, and where jobs fail.
type Nodes struct {
	// Rows have the suspects first, and then the longest out of service.
	Rows []*NodeHealth
	// Outages have the latest first. They are unknown unless HasOutages.
	Outages    []*cluster.Outage
	HasOutages bool
	// Now is the end of those that last.
	Now time.Time
}

// NodeHealth is one node's part.
type NodeHealth struct {
	faults.Node
	OutageCount int
	// Out is the time out of service, within the window.
	Out time.Duration
}

// NodesOf compares every node with the others. Named nodes choose only which are shown.
func NodesOf(ctx context.Context, s *app.Session, request Request) (Answer[*Nodes], error) {
	if !s.Viewer.IsOperator {
		return Answer[*Nodes]{}, access.ErrDenied
	}
	answer, err := run(ctx, s, request, 0, "nodes", failuresOf)
	if err != nil {
		return answer, err
	}
	filter := answer.Scope.Filter
	n := &Nodes{Now: s.Now()}
	if filter.Window.Until.IsZero() || filter.Window.Until.After(n.Now) {
		filter.Window.Until = n.Now
	}
	var outages []cluster.Outage
	if s.Can(app.AskSlurm) {
		outages, n.HasOutages = outagesIn(ctx, s, answer.Scope.Window)
	}
	n.join(answer.Figures.Rows, outages, &filter)
	answer.Figures = n
	return answer, nil
}

// outagesIn says why, if they are unknown.
func outagesIn(ctx context.Context, s *app.Session, window units.Window) (_ []cluster.Outage, areKnown bool) {
	if lastYear := usage.Month.Around(s.Now()).Since.AddDate(-1, 0, 0); s.Memory != nil && window.Since.After(lastYear) {
		window = units.Window{Since: lastYear} // a server asks Slurm once for all the usual periods
	}
	key := app.Key(job.Filter{Window: window}, "outages")
	if window.Until.IsZero() || window.Until.After(s.Now()) {
		window.Until = s.Now()
	}
	outages, err := app.RememberSlow(ctx, s.Memory, key, func(ctx context.Context) ([]cluster.Outage, error) {
		if err := s.Memory.Spend(1); err != nil {
			return nil, err
		}
		return s.Slurm.Outages(ctx, s.Accounting.Name(ctx), window)
	})
	if err != nil {
		s.Notes.AddFailure("The outages are unknown", err)
	}
	return outages, err == nil
}

func failuresOf(ctx context.Context, q question) (*Nodes, error) {
	q.filter.Nodes = nil
	query := history.Query{Filter: q.filter, AllocationsOnly: true}
	sums, err := history.Summarize(ctx, q.source, query, usage.Request{By: usage.Placed})
	if err != nil {
		return nil, err
	}
	n := &Nodes{}
	for _, node := range faults.Judge(&sums[0].Placements) {
		n.Rows = append(n.Rows, &NodeHealth{Node: node})
	}
	return n, nil
}

// join copies the rows, which a server shares between its viewers.
func (n *Nodes) join(judged []*NodeHealth, outages []cluster.Outage, filter *job.Filter) {
	named := job.Filter{Nodes: filter.Nodes}
	isShown := func(name string) bool { return named.MatchesOwner(&job.Job{NodeList: name}) }
	rows := map[string]*NodeHealth{}
	for _, row := range judged {
		if isShown(row.Name) {
			rows[row.Name] = new(*row)
		}
	}
	for _, outage := range outages {
		hasEnded := !outage.Until.IsZero() && !outage.Until.After(filter.Window.Since)
		if hasEnded || !outage.Since.Before(filter.Window.Until) || !isShown(outage.Node) {
			continue
		}
		row := cmp.Or(rows[outage.Node], &NodeHealth{Node: faults.Node{Name: outage.Node}})
		row.OutageCount, row.Out = row.OutageCount+1, row.Out+outage.Within(filter.Window)
		rows[outage.Node], n.Outages = row, append(n.Outages, &outage)
	}
	slices.SortFunc(n.Outages, func(a, b *cluster.Outage) int {
		return cmp.Or(b.Since.Compare(a.Since), hostlist.Compare(a.Node, b.Node))
	})
	excess := func(row *NodeHealth) float64 {
		return units.KnownIf(float64(row.Failures)-row.Expected, row.IsSuspect).Or(math.Inf(-1))
	}
	n.Rows = slices.SortedFunc(maps.Values(rows), func(a, b *NodeHealth) int {
		return cmp.Or(cmp.Compare(excess(b), excess(a)), cmp.Compare(b.Out, a.Out), hostlist.Compare(a.Name, b.Name))
	})
}
