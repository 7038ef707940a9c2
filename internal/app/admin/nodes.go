package admin

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/hostlist"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// Nodes is the states of some nodes.
type Nodes []cluster.NodeStatus

// ListNodes returns the nodes of some host lists, or all if there is no list, in order of name.
func ListNodes(ctx context.Context, s *app.Session, lists []string) (Nodes, error) {
	names, err := parseNodeNames(lists)
	if err != nil {
		return nil, err
	}
	return readNodes(ctx, s, names)
}

func openWithNodes(ctx context.Context, s *app.Session, lists []string) (*site, Nodes, error) {
	names, err := parseNodeNames(lists)
	if err != nil || len(names) == 0 {
		return nil, nil, cmp.Or(err, errNoNodes)
	}
	a, err := open(ctx, s)
	if err != nil {
		return nil, nil, err
	}
	nodes, err := readNodes(ctx, s, names)
	return a, nodes, err
}

var errNoNodes = app.Invalidf("the list of nodes is empty: write it like cn[001-004]")

// parseNodeNames reads host lists. Empty ones are an error, since no names at all would mean every node.
func parseNodeNames(lists []string) ([]string, error) {
	names, err := hostlist.Expand(strings.Join(lists, ","))
	if err == nil && len(lists) > 0 && len(names) == 0 {
		return nil, errNoNodes
	}
	return names, app.AsInvalid(err)
}

func readNodes(ctx context.Context, s *app.Session, names []string) (Nodes, error) {
	all, err := s.Slurm.NodeStatuses(ctx)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(all, func(a, b cluster.NodeStatus) int { return hostlist.Compare(a.Name, b.Name) })
	if len(names) == 0 {
		return all, nil
	}
	missing := setOf(names)
	nodes := Nodes(all).Where(func(n *cluster.NodeStatus) bool {
		defer delete(missing, n.Name)
		return missing[n.Name]
	})
	if len(missing) > 0 {
		unknown := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !missing[name] })
		return nil, fmt.Errorf("there is no node %.200s: the nodes are %.200s",
			hostlist.Compress(unknown), Nodes(all).List())
	}
	return nodes, nil
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}

// Where returns the nodes that meet a condition.
func (nodes Nodes) Where(holds func(*cluster.NodeStatus) bool) Nodes {
	var chosen Nodes
	for i := range nodes {
		if holds(&nodes[i]) {
			chosen = append(chosen, nodes[i])
		}
	}
	return chosen
}

// Names returns each node's name.
func (nodes Nodes) Names() []string {
	names := make([]string, len(nodes))
	for i := range nodes {
		names[i] = nodes[i].Name
	}
	return names
}

// List writes the nodes as a host list.
func (nodes Nodes) List() string { return hostlist.Compress(nodes.Names()) }

// groupBy keeps the order in which each key first comes.
func (nodes Nodes) groupBy(key func(*cluster.NodeStatus) string) []Nodes {
	var groups []Nodes
	places := map[string]int{}
	for i := range nodes {
		k := key(&nodes[i])
		if _, found := places[k]; !found {
			places[k], groups = len(groups), append(groups, nil)
		}
		groups[places[k]] = append(groups[places[k]], nodes[i])
	}
	return groups
}

// Alike merges the nodes that differ only in name and load. Each result's name is a host list, and its CPUs are sums.
// Those out of service come first.
func (nodes Nodes) Alike() Nodes {
	var out, in Nodes
	for _, group := range nodes.groupBy(func(n *cluster.NodeStatus) string {
		return fmt.Sprintf("%q", []any{n.State(), n.Flags, n.Partitions, n.Reason, n.SetBy, units.FormatTime(n.Since)})
	}) {
		merged := group[0]
		merged.Name = group.List()
		for _, n := range group[1:] {
			merged.CPUs = units.Sum(merged.CPUs, n.CPUs)
			merged.AllocatedCPUs = units.Sum(merged.AllocatedCPUs, n.AllocatedCPUs)
		}
		if merged.IsOutOfService() {
			out = append(out, merged)
		} else {
			in = append(in, merged)
		}
	}
	return append(out, in...)
}

// ByState says how the nodes stand, naming each group in some way: "n1 draining, n[2-3] drained".
func (nodes Nodes) ByState(name func(Nodes) string) string {
	var parts []string
	for _, group := range nodes.groupBy((*cluster.NodeStatus).State) {
		parts = append(parts, name(group)+" "+group[0].State())
	}
	return strings.Join(parts, ", ")
}

// drainAgain returns the commands that put nodes back out of service, each with the reason that it has now.
func (a *site) drainAgain(nodes Nodes) []slurm.Command {
	var commands []slurm.Command
	for _, group := range nodes.groupBy(func(n *cluster.NodeStatus) string { return n.Reason }) {
		reason := strings.Join(strings.FieldsFunc(group[0].Reason, unicode.IsControl), " ")
		commands = append(commands, a.sfit("drain", group.List(), "--reason="+cmp.Or(reason, "not given")))
	}
	return commands
}

// readNodesBack makes a change's check from what must hold of each node.
func (a *site) readNodesBack(names []string, isDone func(*cluster.NodeStatus) bool) check {
	return func(ctx context.Context) (string, bool, error) {
		nodes, err := readNodes(ctx, a.Session, names)
		return nodes.ByState(Nodes.List), len(nodes.Where(isDone)) == len(nodes), err
	}
}
