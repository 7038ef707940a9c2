// Package share ranks users by their fairshare, and explains one user's.
// It is pure analysis: the time and every record are given to it.
package share

import (
	"cmp"
	"slices"

	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Rank numbers the users by their factor.
func Rank(t sched.ShareTree) {
	users := Users(t)
	slices.Reverse(users)
	users = slices.DeleteFunc(users, func(r *sched.Shareholder) bool { return !r.Factor.IsKnown() })
	for i, r := range users {
		r.Rank = units.Known(i + 1)
		if i > 0 && users[i-1].Factor == r.Factor {
			r.Rank = users[i-1].Rank
		}
	}
}

// Users returns the users' rows, the one served last first, and at the end those with no factor.
func Users(t sched.ShareTree) []*sched.Shareholder {
	users := slices.DeleteFunc(slices.Clone(t), func(r *sched.Shareholder) bool { return r.User == "" })
	slices.SortStableFunc(users, worstFirst)
	return users
}

func worstFirst(a, b *sched.Shareholder) int {
	const pastAny = 2
	return cmp.Or(cmp.Compare(a.Factor.Or(pastAny), b.Factor.Or(pastAny)), cmp.Compare(b.Usage.Or(0), a.Usage.Or(0)))
}

// Walk returns the wanted rows with their ancestors, as a tree. Among siblings, the one served last comes first,
// or else last.
func Walk(t sched.ShareTree, wanted func(*sched.Shareholder) bool, bestFirst bool) []*sched.Shareholder {
	var walk func(siblings []*sched.Shareholder) []*sched.Shareholder
	walk = func(siblings []*sched.Shareholder) []*sched.Shareholder {
		siblings = slices.SortedStableFunc(slices.Values(siblings), func(a, b *sched.Shareholder) int {
			return cmp.Or(cmp.Compare(a.Level.Or(0), b.Level.Or(0)), worstFirst(a, b))
		})
		if bestFirst {
			slices.Reverse(siblings)
		}
		var rows []*sched.Shareholder
		for _, r := range siblings {
			if below := walk(r.Children); len(below) > 0 || wanted(r) {
				rows = append(append(rows, r), below...)
			}
		}
		return rows
	}
	return walk(slices.DeleteFunc(slices.Clone(t), func(r *sched.Shareholder) bool { return r.Parent != nil }))
}
