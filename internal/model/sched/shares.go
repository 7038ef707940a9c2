package sched

import (
	"cmp"
	"slices"

	"github.com/sfit-hpc/sfit/internal/model/job"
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

// Factor is one term of a job's priority.
type Factor int

// The factors, in the order in which they are shown.
const (
	Fairshare Factor = iota
	Age
	JobSize
	PartitionFactor
	QOSFactor
	AssociationFactor
	TRESFactor
	SiteFactor
	// NiceFactor is negative for a job that was made nice.
	NiceFactor
	// FactorCount is the number of factors.
	FactorCount
)

func (f Factor) String() string {
	return [...]string{"fairshare", "age", "size", "partition", "qos", "association", "tres", "site", "nice"}[f]
}

// Priority is the points that each factor adds.
type Priority [FactorCount]int

// PriorityKey names a row of sprio: a job has a priority in each of its partitions.
type PriorityKey struct {
	Raw       job.Number
	Partition string
}
