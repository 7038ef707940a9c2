package live

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Order is how rows are sorted. The zero Order is by state: running, waiting, ended, each with the caller's first.
type Order struct {
	key        int
	IsReversed bool
}

// orderKeys lists the orders. A row's place is NaN where it is unknown; such rows always come last.
var orderKeys = []struct {
	name  string
	place func(*Row) (float64, string)
}{
	{"state", func(r *Row) (float64, string) {
		if r.IsHidden {
			return float64(phase(r.State)) + 0.5, ""
		}
		return float64(phase(r.State)), ""
	}},
	{"cpu", func(r *Row) (float64, string) { return -place(r.Use.CPU.Else(r.Use.MeanCPU)), "" }},
	{"memory", func(r *Row) (float64, string) { return -place(r.Use.Memory), "" }},
	{"left", func(r *Row) (float64, string) { return place(r.TimeLeft()), "" }},
	{"id", func(r *Row) (float64, string) { return float64(r.ID.Number), "" }},
	{"name", func(r *Row) (float64, string) { return 0, r.Name }},
	{"user", func(r *Row) (float64, string) { return 0, r.User }},
}

func place[T units.Number](value units.Maybe[T]) float64 {
	if !value.IsKnown() {
		return math.NaN()
	}
	return float64(value.Or(0))
}

// OrderNames lists the orders.
func OrderNames() []string {
	names := make([]string, len(orderKeys))
	for i, key := range orderKeys {
		names[i] = key.name
	}
	return names
}

// ParseOrder reads one of OrderNames, or "mem". As in every --sort, a "-" before it puts the highest first.
func ParseOrder(text string) (Order, error) {
	name, isHighestFirst := strings.CutPrefix(strings.ToLower(strings.TrimSpace(text)), "-")
	if name == "mem" {
		name = "memory"
	}
	key := slices.Index(OrderNames(), name)
	if key < 0 {
		return Order{}, fmt.Errorf("there is no order %q: choose from %s", name, strings.Join(OrderNames(), ", "))
	}
	// Unreversed, the orders by use have the highest first, which is what the screen's keys step through.
	isByUse := name == "cpu" || name == "memory"
	return Order{key: key, IsReversed: isHighestFirst != isByUse}, nil
}

func (o Order) String() string { return orderKeys[o.key].name }

// Step returns the order so many places on in the list.
func (o Order) Step(by int) Order { return Order{key: (o.key + by + len(orderKeys)) % len(orderKeys)} }

// Search is what somebody typed, and the words that they see for each reason.
type Search struct {
	Text    string
	Wording func(sched.Reason) string
}

// Arrange returns the rows that fit a search, sorted. Each word of the search must be somewhere in the job's id, name,
// user, account, partition, state, nodes or reason, in any case.
func Arrange(rows []*Row, order Order, search Search) []*Row {
	// The keys lie side by side, so that sorting a long queue follows no pointer.
	type keyed struct {
		number float64
		text   string
		id     uint32
		at     int32
	}
	words := strings.Fields(strings.ToLower(search.Text))
	keys := make([]keyed, 0, len(rows))
	for at, row := range rows {
		if len(words) == 0 || slices.ContainsFunc(row.Members(), func(r *Row) bool { return r.has(words, search.Wording) }) {
			number, text := orderKeys[order.key].place(row)
			keys = append(keys, keyed{number, text, uint32(row.ID.Number), int32(at)})
		}
	}
	slices.SortFunc(keys, func(a, b keyed) int {
		by := cmp.Compare(a.number, b.number)
		if by == 0 {
			by = strings.Compare(a.text, b.text)
		}
		switch {
		case by == 0 && a.id == b.id:
			return rows[a.at].ID.Compare(rows[b.at].ID)
		case by == 0:
			return cmp.Compare(a.id, b.id)
		case order.IsReversed || math.IsNaN(a.number) || math.IsNaN(b.number):
			return -by
		}
		return by
	})
	arranged := make([]*Row, len(keys))
	for i, key := range keys {
		arranged[i] = rows[key.at]
	}
	return arranged
}

func (r *Row) has(words []string, wording func(sched.Reason) string) bool {
	reason := ""
	if r.State.IsWaiting() {
		reason = string(r.Reason) + " " + wording(r.Reason)
	}
	parts := []string{r.ID.String(), r.Name, r.User, r.Account, r.Partition, string(r.State), r.NodeList, reason}
	text := strings.ToLower(strings.Join(parts, " "))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}
