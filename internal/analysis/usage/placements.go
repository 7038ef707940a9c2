package usage

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Placements lists where each run ended, and whether it failed. Hardly two runs share their user and their nodes, so
// rows of sums would be as many as the runs, and forty times as large.
type Placements struct {
	Owners    Numbered[Owner]
	NodeLists Numbered[string]
	Runs      []Placement
}

// Owner is all that a run can be selected by.
type Owner struct{ Cluster, User, Account, Partition, QOS string }

func (o *Owner) names() [5]*string {
	return [...]*string{&o.Cluster, &o.User, &o.Account, &o.Partition, &o.QOS}
}

// Placement is one run, by its places in the two lists.
type Placement struct {
	Owner, NodeList uint32
	HasFailed       bool
}

// Numbered lists values in the order in which they were first seen.
type Numbered[T comparable] struct {
	All     []T
	numbers map[T]uint32
}

// Number returns a value's place, and adds it if it is new.
func (n *Numbered[T]) Number(value T) uint32 {
	number, isListed := n.numbers[value]
	if !isListed {
		if n.numbers == nil {
			n.numbers = map[T]uint32{}
		}
		number = uint32(len(n.All))
		n.All, n.numbers[value] = append(n.All, value), number
	}
	return number
}

// addWithin leaves out a timeout, a kill for memory and a cancellation, which say nothing of the node.
func (p *Placements) addWithin(j *job.Job, span units.Window) {
	hasFailed := j.State == job.NodeFail || j.State == job.BootFail || j.State == job.Failed && !j.RanOutOfMemory()
	if !hasFailed && j.State != job.Completed || j.NodeList == "" || !span.Contains(j.End) {
		return
	}
	// A name may be a slice of a large buffer, which must not stay alive for it.
	owner := Owner{j.Cluster, j.User, j.Account, j.Partition, j.QOS}
	for _, name := range owner.names() {
		*name = strings.Clone(*name)
	}
	p.Runs = append(p.Runs, Placement{p.Owners.Number(owner), p.NodeLists.Number(strings.Clone(j.NodeList)), hasFailed})
}

// encode writes the owners, the lists of nodes, and two numbers for each run.
func (p *Placements) encode() []byte {
	var owners, lists, runs []byte
	for _, owner := range p.Owners.All {
		for _, name := range owner.names() {
			owners = appendSized(owners, []byte(*name))
		}
	}
	for _, list := range p.NodeLists.All {
		lists = appendSized(lists, []byte(list))
	}
	for _, run := range p.Runs {
		listAndFailure := uint64(run.NodeList) << 1
		if run.HasFailed {
			listAndFailure++
		}
		runs = binary.AppendUvarint(binary.AppendUvarint(runs, uint64(run.Owner)), listAndFailure)
	}
	return slices.Concat(appendSized(nil, owners), appendSized(nil, lists), runs)
}

func (p *Placements) merge(encoded []byte, filter *job.Filter) error {
	in := reader{data: encoded}
	var owners []units.Maybe[uint32]
	var lists []uint32
	names, nodes := in.sized(), in.sized()
	for len(names.data) > 0 {
		var o Owner
		for _, name := range o.names() {
			*name = string(names.sized().data)
		}
		j := job.Job{Cluster: o.Cluster, User: o.User, Account: o.Account, Partition: o.Partition, QOS: o.QOS}
		owners = append(owners, units.KnownIf(p.Owners.Number(o), filter.MatchesOwner(&j)))
	}
	for len(nodes.data) > 0 {
		lists = append(lists, p.NodeLists.Number(string(nodes.sized().data)))
	}
	for len(in.data) > 0 {
		owner, listAndFailure := in.number(), in.number()
		if owner >= uint64(len(owners)) || listAndFailure>>1 >= uint64(len(lists)) {
			return ErrDamaged
		}
		if number, isSelected := owners[owner].Get(); isSelected {
			p.Runs = append(p.Runs, Placement{number, lists[listAndFailure>>1], listAndFailure&1 == 1})
		}
	}
	if in.failed || names.failed || nodes.failed {
		return ErrDamaged
	}
	return nil
}
