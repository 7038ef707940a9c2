package share

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/quota"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Explanation says why a user's fairshare in one account is what it is.
type Explanation struct {
	User *sched.Shareholder
	// Levels leads from the top account down to the user.
	Levels []*sched.Shareholder
	// Cause is the highest level that has used more than its share, or nil.
	Cause *sched.Shareholder
	// Points is what the factor adds to a job's priority.
	Points units.Maybe[int]
	// Recovery is how long the cause must run nothing to be back at its share, while the others go on as they have.
	Recovery units.Maybe[time.Duration]
	// Verdict, Reasons and Outlook are sentences.
	Verdict          string
	Reasons, Outlook []string
}

// Explain works out one user's row. ranked is the number of users that the rank is among, if all are visible.
func Explain(user *sched.Shareholder, ranked units.Maybe[int], facts *cluster.Facts, now time.Time) Explanation {
	e := Explanation{User: user, Levels: slices.DeleteFunc(user.Lineage(), func(r *sched.Shareholder) bool { return r.Parent == nil && r.User == "" })}
	factor, known := user.Factor.Get()
	if !known {
		e.Verdict = fmt.Sprintf("Slurm has no fairshare factor for %s in %s yet. It works one out every few minutes.", user.User, user.Account)
		return e
	}
	e.Verdict = fmt.Sprintf("%s in %s has a fairshare factor of %.3f, where 1 is the best", user.User, user.Account, factor)
	if rank, known := user.Rank.Get(); known && ranked.IsKnown() {
		e.Verdict += fmt.Sprintf(": place %s of %s", units.FormatCount(rank), units.FormatCount(ranked.Or(0)))
	}
	e.Verdict += "."
	if weight, err := strconv.Atoi(facts.Setting("PriorityWeightFairShare")); err == nil && weight > 0 {
		e.Points = units.Known(int(factor * float64(weight)))
		e.Verdict += fmt.Sprintf(" That adds %s of a possible %s points to each job's priority.", units.FormatCount(e.Points.Or(0)), units.FormatCount(weight))
	} else if err == nil {
		e.Points = units.Known(0)
		e.Verdict += " This cluster gives fairshare no weight, so it does not change any job's priority."
	}
	if IsFairTree(facts) {
		e.explainTree()
	} else {
		e.explainClassic()
	}
	e.explainForgetting(limits.PolicyOf(facts), IsFairTree(facts), now)
	return e
}

// IsFairTree reports whether the cluster uses Slurm's default algorithm.
func IsFairTree(facts *cluster.Facts) bool {
	return !facts.HasFlag("PriorityFlags", "NO_FAIR_TREE") && !facts.HasFlag("PriorityFlags", "DEPTH_OBLIVIOUS")
}

func title(r *sched.Shareholder) string {
	if r.User != "" {
		return r.User
	}
	return "account " + r.Account
}

// among says where the row competes. An account with Fairshare=parent hands its members up to its own parent.
func among(r *sched.Shareholder) string {
	account := r.Parent
	for account != nil && account.Parent != nil && !account.Shares.IsKnown() {
		account = account.Parent
	}
	switch {
	case account == nil && r.User != "" && r.Account != "root": // PrivateData hides the account's row
		return "in account " + r.Account
	case account == nil || account.Account == "root":
		return "on the cluster"
	}
	return "in account " + account.Account
}

func (e *Explanation) explainTree() {
	for _, r := range e.Levels {
		if !r.IsOverServed() {
			continue
		}
		if e.Cause == nil {
			e.Cause = r
		}
		e.Reasons = append(e.Reasons, fmt.Sprintf("Of the recent use %s, %s had %s, against a share of %s.",
			among(r), title(r), r.Effective.Or(0), r.Entitled.Or(0)))
	}
	switch {
	case e.Cause == nil && e.User.Factor.Or(0) == 1:
		e.Reasons = append(e.Reasons, "No level has used more than its share, and nobody is ahead.")
	case e.Cause == nil:
		e.Reasons = append(e.Reasons, "No level has used more than its share. The factor is only a place in line: "+
			"those ahead have used an even smaller part of theirs.")
	case e.Cause != e.User:
		e.Reasons = append(e.Reasons, fmt.Sprintf("Slurm compares accounts before users, so all the users of %s come after those of "+
			"the accounts beside it that used less of their share, however little each has run.", e.Cause.Account))
	}
}

func (e *Explanation) explainClassic() {
	r := e.User
	if r.IsOverServed() {
		e.Cause = r
	}
	e.Reasons = append(e.Reasons, fmt.Sprintf("%s is charged with %s of the cluster's recent use, a part of the account's included, "+
		"against a share of %s. The larger that use is beside the share, the lower the factor.", r.User, r.Effective.Or(0), r.Entitled.Or(0)))
}

func (e *Explanation) explainForgetting(policy limits.Policy, isFairTree bool, now time.Time) {
	reset := policy.Reset.Next(now)
	if policy.HalfLife > 0 {
		e.Outlook = append(e.Outlook, fmt.Sprintf("Past use counts half as much after every %s.", units.FormatDuration(policy.HalfLife)))
	} else if reset.IsZero() {
		e.Outlook = append(e.Outlook, "Past use is never forgotten here, so the factor recovers only as others run more.")
	}
	if cause := e.Cause; cause != nil && isFairTree && policy.HalfLife > 0 {
		used, entitled := float64(cause.Effective.Or(0)), float64(cause.Entitled.Or(0))
		// The others' decayed use stays level while its own halves, so the odds of its part halve too.
		halvings := math.Log2(used / (1 - used) * (1 - entitled) / entitled)
		switch {
		case entitled == 0:
			e.Outlook = append(e.Outlook, fmt.Sprintf("With no share, %s stays last until an administrator gives it one.", title(cause)))
		case used >= 1:
			e.Outlook = append(e.Outlook, fmt.Sprintf("Nobody else %s has run lately. The factor rises as soon as they do.", among(cause)))
		default:
			e.Recovery = units.Known(time.Duration(halvings * float64(policy.HalfLife)).Round(time.Minute))
			e.Outlook = append(e.Outlook, fmt.Sprintf("If %s ran nothing more, and the others went on as they have, it would be back at "+
				"its share in about %s.", title(cause), units.FormatDuration(e.Recovery.Or(0))))
		}
	}
	if !reset.IsZero() {
		e.Outlook = append(e.Outlook, fmt.Sprintf("Everybody's use goes back to zero on %s.", quota.FormatDay(reset)))
	}
	if e.Cause != nil {
		e.Outlook = append(e.Outlook, "Jobs are charged for what they hold, used or not: `sfit advise` shows where to request less.")
	}
}
