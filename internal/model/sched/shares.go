package sched

import (
	"cmp"
	"slices"

	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Shareholder is an account, or a user in an account.
type Shareholder struct {
	Account, User, Partition string
	// Parent is nil at the top of what the caller may see.
	Parent   *Shareholder
	Children []*Shareholder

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
func (r *Shareholder) Name() string { return cmp.Or(r.User, r.Account) }

// Lineage returns the row's ancestors from the top, and then the row.
func (r *Shareholder) Lineage() []*Shareholder {
	if r.Parent == nil {
		return []*Shareholder{r}
	}
	return append(r.Parent.Lineage(), r)
}

// IsUnder reports whether the row is in one of the accounts, at any depth.
func (r *Shareholder) IsUnder(accounts []string) bool {
	return slices.Contains(accounts, r.Account) || r.Parent != nil && r.Parent.IsUnder(accounts)
}

// ShareTree is every row, each after its parent.
type ShareTree []*Shareholder

// IsOverServed reports whether the row has used more than its share.
func (r *Shareholder) IsOverServed() bool {
	return r.Shares.IsKnown() && r.Entitled.IsKnown() && r.Effective.Or(0) > r.Entitled.Or(0)
}
