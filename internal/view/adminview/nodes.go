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
	"github.com/sfit-hpc/sfit/internal/output/screen"
)

type node = cluster.NodeStatus

// NodeFields describes one node.
var NodeFields = field.Table[node]{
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

// Nodes prints one row for each set of like nodes. A narrow terminal gets each reason on a line of its own.
func Nodes(s *screen.Screen, nodes admin.Nodes) {
	alike := nodes.Alike()
	columns := []screen.Column{{Header: "NODES"}, {Header: "STATE"}, {Header: "PARTITION", Shrinks: true, Spare: 2}, {Header: "BUSY CPUS", Right: true, Spare: 1}}
	if slices.ContainsFunc(alike, func(n node) bool { return n.Reason != "" }) {
		columns = append(columns, screen.Column{Header: "SINCE"}, screen.Column{Header: "BY"}, screen.Column{Header: "REASON"})
	}
	rows := make([][]screen.Text, len(alike))
	for i, n := range alike {
		load := fmt.Sprint(field.Count(n.AllocatedCPUs), " of ", field.Count(n.CPUs))
		rows[i] = []screen.Text{screen.Plain(n.Name), stateOf(s.Look, &n), screen.Plain(strings.Join(n.Partitions, ",")), screen.Plain(load), "", "", ""}
		if n.Reason != "" {
			rows[i][4], rows[i][5], rows[i][6] = screen.Plain(field.Time(n.Since).String()), screen.Plain(n.SetBy), screen.Plain(n.Reason)
		}
		rows[i] = rows[i][:len(columns)]
	}
	whole := screen.Look{}.TableLines(columns, rows)
	const reasonColumn = 6
	if s.Width == 0 || len(columns) <= reasonColumn || !slices.ContainsFunc(whole, func(line screen.Text) bool { return line.Width() > s.Width }) {
		s.Table(columns, rows)
		return
	}
	for i := range rows {
		rows[i] = rows[i][:reasonColumn]
	}
	for i, line := range s.TableLines(columns[:reasonColumn], rows) {
		if s.Line(line); i > 0 && alike[i-1].Reason != "" {
			s.Item("  ", s.Paint(doc.Warning, alike[i-1].Reason))
		}
	}
}

func stateOf(look screen.Look, n *node) screen.Text {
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
	return look.Paint(style, strings.Join(parts, ", "))
}

// NodeTotals prints how many nodes are in each state.
func NodeTotals(s *screen.Screen, nodes admin.Nodes) {
	s.Paragraph(screen.Textf("%s: %s.", units.Plural(len(nodes), "node"), nodes.Counts()))
}
