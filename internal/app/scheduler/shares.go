package scheduler

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/share"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// ShareRequest chooses users, or accounts and those below them. Those served last come first, unless it is Reverse.
type ShareRequest struct {
	Users, Accounts []string
	Reverse, AsTree bool
}

// Shares is the fairshare of those. It explains that of a single user.
type Shares struct {
	ShareRequest
	Origin       app.Origin
	At           time.Time
	IsFairTree   bool
	Holders      []*sched.Shareholder
	Explanations []share.Explanation
}

// SharesOf returns the fairshare of those whom the caller may see.
func SharesOf(ctx context.Context, s *app.Session, request ShareRequest) (*Shares, error) {
	defer s.Working("Reading fairshare")()
	var tree sched.ShareTree
	var facts cluster.Facts
	var treeErr, factsErr error
	r := readerOf(s)
	together(func() { tree, treeErr = r.client.Shares(ctx) }, func() { facts, factsErr = r.facts(ctx) })
	switch {
	case factsErr != nil:
		return nil, factsErr
	case !limits.PolicyOf(&facts).CountsUse:
		return nil, errors.New(
			"this cluster has no fairshare, and starts jobs in the order of their submission: see `sfit queue --all`")
	case treeErr != nil:
		return nil, treeErr
	}
	var ranked units.Maybe[int]
	if r.sight(ctx, &facts, "usage").Everything {
		share.Rank(tree)
		ranked = units.Known(len(slices.DeleteFunc(share.Users(tree), func(h *sched.Shareholder) bool {
			return !h.Rank.IsKnown()
		})))
	} else {
		s.Notes.Add("This cluster hides other people's use (PrivateData), so rows are missing and there are no ranks.")
	}
	request.Accounts = s.AsSlurmKeeps(request.Accounts)
	holders, err := request.choose(tree)
	answer := &Shares{request, s.Origin, s.Now(), share.IsFairTree(&facts), holders, nil}
	for _, holder := range holders {
		if len(request.Users) == 1 && holder.User != "" {
			answer.Explanations = append(answer.Explanations, share.Explain(holder, ranked, &facts, s.Now()))
		}
	}
	return answer, err
}

// choose refuses a name that selects nobody, since a misspelt one would otherwise go unnoticed.
func (r *ShareRequest) choose(tree sched.ShareTree) ([]*sched.Shareholder, error) {
	const hint = "`sfit share --tree` lists those that you may see"
	for _, account := range r.Accounts {
		if !slices.ContainsFunc(tree, func(h *sched.Shareholder) bool { return h.Account == account }) {
			return nil, app.NotFoundf("there is no account %q: %s", account, hint)
		}
	}
	isWanted := func(h *sched.Shareholder) bool {
		return (len(r.Users) == 0 || slices.Contains(r.Users, h.User)) && (len(r.Accounts) == 0 || h.IsUnder(r.Accounts))
	}
	holders := slices.DeleteFunc(share.Users(tree), func(h *sched.Shareholder) bool { return !isWanted(h) })
	for _, user := range r.Users {
		if !slices.ContainsFunc(holders, func(h *sched.Shareholder) bool { return h.User == user }) {
			return nil, app.NotFoundf("no share of user %q was found: %s", user, hint)
		}
	}
	switch {
	case len(tree) == 0:
		return nil, errors.New("sshare lists nobody: this cluster may keep no accounts, so ask your administrator")
	case r.AsTree:
		return share.Walk(tree, isWanted, r.Reverse), nil
	case r.Reverse: // those with no fairshare stay last
		ranked := slices.DeleteFunc(slices.Clone(holders), func(h *sched.Shareholder) bool { return !h.Factor.IsKnown() })
		slices.Reverse(holders[:len(ranked)])
	}
	return holders, nil
}
