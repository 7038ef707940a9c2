// Package usage is the one place where jobs are summed. Totals counts each job whole: for an array, a list, a
// digest or a group. A Summary clips each job to a window, as sreport does, and spreads its use evenly over its
// run: for the reports. Both hold Amounts, so that a figure has one rule wherever it is asked for.
//
// All sums are whole numbers, so summaries of adjoining spans merge into exactly the summary of the whole: the
// store keeps them for days and months, and a question reads only the records at its window's edges.
package usage

import (
	"cmp"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Dimensions is a set of the things that rows can be told apart by.
type Dimensions uint16

// The dimensions. Their values are part of the stored format.
const (
	Cluster Dimensions = 1 << iota
	User
	Account
	Partition
	QOS
	Workload
	// Outcome is the state in which a job ended. A summary by it counts each job whole, at its end: see Totals.
	Outcome
	GPUModel
	// Size is the number of CPUs.
	Size
	// Nodes is where jobs ran. A summary by it has no rows, but Placements.
	Nodes

	// Owners is enough for most reports, and has few rows. Everything is the finest that a report can be.
	Owners     = Cluster | User | Account
	Everything = Owners | Partition | QOS | Workload | GPUModel | Size
	// Outcomes is the finest summary of whole jobs.
	Outcomes = Owners | Partition | QOS | Outcome
	// Placed is the one summary by Nodes.
	Placed = Outcomes | Nodes
)

// Has reports whether every one of the others is in the set.
func (d Dimensions) Has(others Dimensions) bool { return d&others == others }

// NeededBy returns the dimensions that a filter selects by. It reports false where only records can tell.
func NeededBy(filter *job.Filter) (Dimensions, bool) {
	needed := Owners
	if len(filter.Partitions) > 0 || len(filter.QOSs) > 0 {
		needed |= Partition | QOS
	}
	return needed, len(filter.States) == 0 && filter.Name.String() == "" && len(filter.Nodes) == 0
}

// Period is a length of the local calendar. The zero Period is the whole window.
type Period string

// The periods. A week starts on Monday.
const (
	Day   Period = "day"
	Week  Period = "week"
	Month Period = "month"
)

// Around returns the period in which a moment lies.
func (p Period) Around(t time.Time) units.Window {
	year, month, day := t.Local().Date()
	switch p {
	case Day:
		return units.Window{Since: dayStart(year, month, day), Until: dayStart(year, month, day+1)}
	case Week:
		day -= (int(t.Local().Weekday()) + 6) % 7
		return units.Window{Since: dayStart(year, month, day), Until: dayStart(year, month, day+7)}
	case Month:
		return units.Window{Since: dayStart(year, month, 1), Until: dayStart(year, month+1, 1)}
	}
	return units.Window{}
}

// dayStart allows for the zones where daylight saving skips midnight, which time.Date puts on the day before.
func dayStart(year int, month time.Month, day int) time.Time {
	start := time.Date(year, month, day, 0, 0, 0, 0, time.Local)
	if start.Hour() > 12 {
		_, start = start.ZoneBounds()
	}
	return start
}

// Request says what to sum.
type Request struct {
	Window units.Window
	By     Dimensions
	Period Period
	// Sizes are the smallest CPU counts of the classes of size, ascending. With none, each count is its own class.
	Sizes []int
	// Waits keeps each job's wait, at four bytes a job.
	Waits bool
}

// Key names a row. What was not asked for, or is unknown, is empty.
type Key struct {
	// Start is the start of the period, as a Unix time.
	Start                                            int64
	Cluster, User, Account, Partition, QOS, Workload string
	Outcome                                          job.State
	GPUModel                                         string
	// CPUs is the smallest count of the row's class of size.
	CPUs units.Maybe[int]
}

// Compare orders keys by period, then by name.
func (k *Key) Compare(o *Key) int {
	if k.Start != o.Start {
		return cmp.Compare(k.Start, o.Start)
	}
	others := o.names()
	for i, name := range k.names() {
		if order := strings.Compare(*name, *others[i]); order != 0 {
			return order
		}
	}
	return cmp.Compare(k.CPUs.Or(-1), o.CPUs.Or(-1))
}

// names lists the key's texts in the order of their dimensions.
func (k *Key) names() [8]*string {
	return [...]*string{
		&k.Cluster, &k.User, &k.Account, &k.Partition, &k.QOS, &k.Workload, (*string)(&k.Outcome), &k.GPUModel,
	}
}

// Owner returns a job with the key's names, for what selects or groups jobs by them.
func (k *Key) Owner() job.Job {
	return job.Job{
		Cluster: k.Cluster, User: k.User, Account: k.Account, Partition: k.Partition, QOS: k.QOS, State: k.Outcome,
	}
}

// Only returns the key without the other dimensions.
func (k Key) Only(by Dimensions) Key {
	for i, name := range k.names() {
		if !by.Has(1 << i) {
			*name = ""
		}
	}
	if !by.Has(Size) {
		k.CPUs = units.Maybe[int]{}
	}
	return k
}

func (r *Request) project(key Key) Key {
	key = key.Only(r.By)
	if cpus, known := key.CPUs.Get(); known && len(r.Sizes) > 0 {
		class := 0
		for _, smallest := range r.Sizes {
			if cpus >= smallest {
				class = smallest
			}
		}
		key.CPUs = units.Known(class)
	}
	return key
}
