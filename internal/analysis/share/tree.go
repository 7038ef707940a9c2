// Package share models fairshare as sshare reports it, ranks users by it, and explains one user's.
// It is pure analysis: the time and every record are given to it.
package share

import (
	"cmp"
	"slices"

	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Row is an account, or a user in an account.
type Row struct {
	Account, User, Partition string
	// Parent is nil at the top of what the caller may see.
	Parent   *Row
	Children []*Row

	// Shares is unknown where the row competes as a part of its parent.
	Shares units.Maybe[int]
	// Usage is decayed billing-seconds.
	Usage units.Maybe[units.Seconds]
	// Under Fair Tree, Entitled and Effective are the row's part of its siblings' shares and use.
	// OfCluster is its part of all use.
	Entitled, Effective, OfCluster units.Maybe[units.Ratio]
	// Factor is the fairshare factor, from 0 to 1. Accounts have none under Fair Tree.
	Factor units.Maybe[float64]
	// Level is Entitled divided by Effective, and infinite with no use.
	Level units.Maybe[float64]
	// Rank is 1 for the user who is served first. Users with the same factor have the same rank.
	Rank units.Maybe[int]
}

// Name returns the user's name, or else the account's.
func (r *Row) Name() string { return cmp.Or(r.User, r.Account) }

// Lineage returns the row's ancestors from the top, and then the row.
func (r *Row) Lineage() []*Row {
	if r.Parent == nil {
		return []*Row{r}
	}
	return append(r.Parent.Lineage(), r)
}

// IsUnder reports whether the row is in one of the accounts, at any depth.
func (r *Row) IsUnder(accounts []string) bool {
	return slices.Contains(accounts, r.Account) || r.Parent != nil && r.Parent.IsUnder(accounts)
}

// Tree is every row, each after its parent.
type Tree []*Row

// Rank numbers the users by their factor.
func (t Tree) Rank() {
	users := t.Users()
	slices.Reverse(users)
	users = slices.DeleteFunc(users, func(r *Row) bool { return !r.Factor.IsKnown() })
	for i, r := range users {
		if r.Rank = units.Known(i + 1); i > 0 && users[i-1].Factor == r.Factor {
			r.Rank = users[i-1].Rank
		}
	}
}

// Users returns the users' rows, the one served last first, and at the end those with no factor.
func (t Tree) Users() []*Row {
	users := slices.DeleteFunc(slices.Clone(t), func(r *Row) bool { return r.User == "" })
	slices.SortStableFunc(users, worstFirst)
	return users
}

func worstFirst(a, b *Row) int {
	const pastAny = 2
	return cmp.Or(cmp.Compare(a.Factor.Or(pastAny), b.Factor.Or(pastAny)), cmp.Compare(b.Usage.Or(0), a.Usage.Or(0)))
}

// Walk returns the wanted rows with their ancestors, as a tree. Among siblings, the one served last comes first,
// or else last.
func (t Tree) Walk(wanted func(*Row) bool, bestFirst bool) []*Row {
	var walk func(siblings []*Row) []*Row
	walk = func(siblings []*Row) []*Row {
		siblings = slices.SortedStableFunc(slices.Values(siblings), func(a, b *Row) int {
			return cmp.Or(cmp.Compare(a.Level.Or(0), b.Level.Or(0)), worstFirst(a, b))
		})
		if bestFirst {
			slices.Reverse(siblings)
		}
		var rows []*Row
		for _, r := range siblings {
			if below := walk(r.Children); len(below) > 0 || wanted(r) {
				rows = append(append(rows, r), below...)
			}
		}
		return rows
	}
	return walk(slices.DeleteFunc(slices.Clone(t), func(r *Row) bool { return r.Parent != nil }))
}
