package view

import (
	"cmp"
	"net/url"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/app/report"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
)

type nodeHealth = *report.NodeHealth

func nodeHealthFields(n *report.Nodes) field.Table[nodeHealth] {
	return field.Table[nodeHealth]{
		{Name: "node", Title: "Node", Value: func(r nodeHealth) field.Value { return field.Text(r.Name) },
			Adorn: func(r nodeHealth, cell *doc.Cell) { cell.To = jobsOnNode(r.Name) }},
		{Name: "job_count", Title: "Jobs", Value: func(r nodeHealth) field.Value { return field.Int(r.Jobs) }},
		{Name: "failed_count", Title: "Failed", Value: func(r nodeHealth) field.Value { return field.Int(r.Failures) }},
		{Name: "expected_failed_count", Title: "Expected", Value: func(r nodeHealth) field.Value {
			return field.Number(units.Known(r.Expected))
		}},
		{Name: "failing_user_count", Title: "Users hit", Value: func(r nodeHealth) field.Value {
			return field.Int(r.FailingUsers)
		}},
		{Name: "suspect", Value: func(r nodeHealth) field.Value { return field.Bool(r.IsSuspect) }},
		{Name: "outage_count", Title: "Outages", Value: func(r nodeHealth) field.Value {
			return field.Count(units.KnownIf(r.OutageCount, n.HasOutages))
		}},
		{Name: "out_of_service_seconds", Title: "Out for", IsMinor: true, Value: func(r nodeHealth) field.Value {
			return field.Duration(units.KnownIf(r.Out, n.HasOutages))
		}},
	}
}

func jobsOnNode(name string) doc.Address {
	return doc.Address("jobs?nodelist=" + url.QueryEscape(name))
}

type outage = *cluster.Outage

func outageFields(now time.Time) field.Table[outage] {
	return field.Table[outage]{
		{Name: "node", Title: "Node", Value: func(o outage) field.Value { return field.Text(o.Node) }},
		{Name: "start", Title: "From", Value: func(o outage) field.Value { return field.Time(o.Since) }},
		{Name: "end", Value: func(o outage) field.Value { return field.Time(o.Until) }},
		{Name: "length_seconds", Title: "Length", Value: func(o outage) field.Value {
			length := field.Duration(units.Known(cmp.Or(o.Until, now).Sub(o.Since)))
			if o.Until.IsZero() {
				return length.ShownAs(length.String() + " so far").Styled(doc.Warning)
			}
			return length
		}},
		{Name: "state", Title: "State", IsMinor: true, Value: func(o outage) field.Value { return field.Text(o.State) }},
		{Name: "set_by", Title: "Set by", Spare: 1, Value: func(o outage) field.Value { return field.Text(o.SetBy) }},
		{Name: "reason", Title: "Reason", Shrinks: true, Value: func(o outage) field.Value { return field.Text(o.Reason) }},
	}
}

// Nodes shows the nodes that fail jobs, and then the outages.
func Nodes(answer report.Answer[*report.Nodes]) Forms {
	n := answer.Figures
	return reported(answer, "Nodes", Forms{
		CSV: CSVOf(nodeHealthFields(n), n.Rows),
		JSON: func() []field.Member {
			var outages field.Value
			if n.HasOutages {
				outages = outageFields(n.Now).List(n.Outages)
			}
			return []field.Member{field.Named("rows", nodeHealthFields(n).List(n.Rows)), field.Named("outages", outages)}
		},
	}, func() []doc.Section {
		if len(n.Rows) == 0 && len(answer.Scope.Nodes) > 0 {
			return saying("No job ended on these nodes, and no outage of theirs is known. Check their names.")
		}
		return []doc.Section{{Title: "Nodes that fail jobs", Blocks: suspectNodes(n)}, {Title: "Outages", Blocks: outages(n)}}
	})
}

func suspectNodes(n *report.Nodes) []doc.Block {
	suspects := slices.DeleteFunc(slices.Clone(n.Rows), func(r nodeHealth) bool { return !r.IsSuspect })
	switch {
	case !slices.ContainsFunc(n.Rows, func(r nodeHealth) bool { return r.Jobs > 0 }):
		return blocks(doc.Text("No job with known nodes completed or failed, so there is nothing to compare."))
	case len(suspects) == 0:
		return blocks(doc.Text("On no node do the jobs of several users fail more often than chance explains."))
	}
	return blocks(
		doc.Text("Here the jobs of several users fail more often than the same users' do elsewhere, beyond chance."),
		nodeHealthFields(n).Only("node", "jobs", "failed", "expected", "users hit").Of(suspects),
		doc.Aside("`sfit jobs --all --nodelist NODE` lists the jobs of one."),
	)
}

func outages(n *report.Nodes) []doc.Block {
	switch {
	case !n.HasOutages:
		return blocks(doc.Text("They are unknown: only the cluster's accounting has them."))
	case len(n.Outages) == 0:
		return blocks(doc.Text("No node was down or drained."))
	}
	return blocks(outageFields(n.Now).Only("node", "start", "length_seconds", "state", "set_by", "reason").Of(n.Outages))
}
