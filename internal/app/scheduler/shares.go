package scheduler

import (
	"context"
	"errors"
	"slices"

	"github.com/sfit-hpc/sfit/internal/analysis/share"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Shares is the cluster's fairshare.
type Shares struct {
	Tree  sched.ShareTree
	Facts cluster.Facts
	// Ranked is the number of users with a rank. It is unknown where some are hidden, and then nobody has one.
	Ranked units.Maybe[int]
}

// Shares returns the fairshare of everybody that the caller may see.
func (r *Reader) Shares(ctx context.Context) (Shares, error) {
	var shares Shares
	var treeErr, factsErr error
	together(
		func() { shares.Tree, treeErr = r.Client.Shares(ctx) },
		func() { shares.Facts, factsErr = r.facts(ctx) },
	)
	switch {
	case factsErr != nil:
		return shares, factsErr
	case !limits.PolicyOf(&shares.Facts).CountsUse:
		return shares, errors.New("this cluster has no fairshare, and starts jobs in the order of their submission: see `sfit queue --all`")
	case treeErr != nil:
		return shares, treeErr
	case !r.sight(ctx, &shares.Facts, "usage").Everything:
		r.Notes.Add("This cluster hides other people's use (PrivateData), so rows are missing and there are no ranks.")
		return shares, nil
	}
	share.Rank(shares.Tree)
	shares.Ranked = units.Known(len(slices.DeleteFunc(share.Users(shares.Tree), func(row *sched.Shareholder) bool { return !row.Rank.IsKnown() })))
	return shares, nil
}
