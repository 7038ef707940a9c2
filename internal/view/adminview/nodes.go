// Package adminview shows nodes, the controller's log, and the plans of package admin.
package adminview

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/app/admin"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/view"
)

type node = cluster.NodeStatus

var nodeFields = field.Table[node]{
	{Name: "name", Value: func(n node) field.Value { return field.Text(n.Name) }},
	{Name: "state", Value: func(n node) field.Value { return field.Text(n.State()) }},
	{Name: "flags", Value: func(n node) field.Value { return words(n.Flags) }},
	{Name: "partitions", Value: func(n node) field.Value { return words(n.Partitions) }},
	{Name: "cpus", Value: func(n node) field.Value { return field.Count(n.CPUs) }},
	{Name: "allocated_cpus", Value: func(n node) field.Value { return field.Count(n.AllocatedCPUs) }},
	{Name: "reason", Value: func(n node) field.Value { return field.Text(n.Reason) }},
	{Name: "set_by", Value: func(n node) field.Value { return field.Text(n.SetBy) }},
	{Name: "since", Value: func(n node) field.Value { return field.Time(n.Since) }},
}

func words(list []string) field.Value {
	return field.List(list, field.Text[string]).ShownAs(strings.Join(list, ","))
}

// Nodes shows the nodes, and how many are in each state.
func Nodes(nodes admin.Nodes, layout view.Layout) view.Forms {
	count := func(group admin.Nodes) string { return units.FormatCount(len(group)) }
	total := doc.Text(fmt.Sprintf("%s: %s.", units.Plural(len(nodes), "node"), nodes.ByState(count)))
	return view.Forms{
		Document: func() *doc.Document { return doc.Of(nodeTable(nodes, layout), total) },
		JSON:     view.JSONOf("nodes", nodeFields, nodes), CSV: view.CSVOf(nodeFields, nodes),
	}
}

// nodeTable has one row for each set of like nodes. A terminal gets each reason on a line of its own.
func nodeTable(nodes admin.Nodes, layout view.Layout) *doc.Table {
	columns := []doc.Column{
		{Title: "Nodes"}, {Title: "State"}, {Title: "Partition", Shrinks: true, Spare: 2}, {Title: "Busy CPUs", Spare: 1},
	}
	if slices.ContainsFunc(nodes, func(n node) bool { return n.Reason != "" }) {
		columns = append(columns, doc.Column{Title: "Since"}, doc.Column{Title: "By"})
		if !layout.OnTerminal {
			columns = append(columns, doc.Column{Title: "Reason"})
		}
	}
	var rows []doc.Row
	for _, n := range nodes.Alike() {
		since, by := field.Time(n.Since).String(), n.SetBy
		if n.Reason == "" {
			since, by = "", ""
		}
		row := doc.RowOf(n.Name, "", strings.Join(n.Partitions, ","), "", since, by, n.Reason)
		load := fmt.Sprint(field.Count(n.AllocatedCPUs), " of ", field.Count(n.CPUs))
		row.Cells[1], row.Cells[3], row.Cells = stateOf(&n), doc.NumberCell(load), row.Cells[:len(columns)]
		if layout.OnTerminal {
			row.Below = doc.Span{Text: n.Reason, Tone: doc.Warning}
		}
		rows = append(rows, row)
	}
	return doc.TableOf(columns, rows)
}

func stateOf(n *node) doc.Cell {
	parts := []string{n.State()}
	for _, flag := range n.Flags {
		if flag != "DRAIN" || n.IsDown() {
			parts = append(parts, strings.ToLower(strings.ReplaceAll(flag, "_", " ")))
		}
	}
	style := doc.Normal
	if n.IsDown() {
		style = doc.Bad
	} else if n.IsOutOfService() || n.Has("NOT_RESPONDING") {
		style = doc.Warning
	}
	return doc.TextCell(strings.Join(parts, ", "), style)
}
