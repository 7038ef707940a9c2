package why

import (
	"fmt"

	"github.com/sfit-hpc/sfit/internal/analysis/share"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Fairshare says what a user's fairshare is, why, and how it recovers: a paragraph each. The last two may be empty.
func Fairshare(e share.Explanation) (verdict, reasons, outlook string) {
	r := e.User
	factor, known := r.Factor.Get()
	var v prose
	switch {
	case !known:
		v.say("Slurm has no fairshare factor for %s in %s yet. It works one out every few minutes.", r.User, r.Account)
		return v.String(), "", ""
	case r.Rank.IsKnown() && e.Ranked.IsKnown():
		v.say("%s in %s has a fairshare factor of %.3f, where 1 is the best: place %s of %s.",
			r.User, r.Account, factor, units.FormatCount(r.Rank.Or(0)), units.FormatCount(e.Ranked.Or(0)))
	default:
		v.say("%s in %s has a fairshare factor of %.3f, where 1 is the best.", r.User, r.Account, factor)
	}
	if weight, known := e.Weight.Get(); weight > 0 {
		v.say("That adds %s of a possible %s points to each job's priority.",
			units.FormatCount(e.Points.Or(0)), units.FormatCount(weight))
	} else if known {
		v.say("This cluster gives fairshare no weight, so it does not change any job's priority.")
	}
	return v.String(), shareReasons(e), shareOutlook(e)
}

func shareReasons(e share.Explanation) string {
	var p prose
	if r := e.User; !e.IsFairTree {
		return fmt.Sprintf("%s is charged with %s of the cluster's recent use, a part of the account's included, "+
			"against a share of %s. The larger that use is beside the share, the lower the factor.",
			r.User, r.Effective.Or(0), r.Entitled.Or(0))
	}
	for _, r := range e.Levels {
		if r.IsOverServed() {
			p.say("Of the recent use %s, %s had %s, against a share of %s.",
				among(r), title(r), r.Effective.Or(0), r.Entitled.Or(0))
		}
	}
	switch {
	case e.Cause == nil && e.User.Factor.Or(0) == 1:
		p.say("No level has used more than its share, and nobody is ahead.")
	case e.Cause == nil:
		p.say("No level has used more than its share. The factor is only a place in line: " +
			"those ahead have used an even smaller part of theirs.")
	case e.Cause != e.User:
		p.say("Slurm compares accounts before users, so all the users of %s come after those of "+
			"the accounts beside it that used less of their share, however little each has run.", e.Cause.Account)
	}
	return p.String()
}

func shareOutlook(e share.Explanation) string {
	var p prose
	if e.HalfLife > 0 {
		p.say("Past use counts half as much after every %s.", units.FormatDuration(e.HalfLife))
	} else if e.Reset.IsZero() {
		p.say("Past use is never forgotten here, so the factor recovers only as others run more.")
	}
	switch {
	case e.Cause == nil || !e.IsFairTree || e.HalfLife == 0:
	case e.Recovery.IsKnown():
		p.say("If %s ran nothing more, and the others went on as they have, it would be back at its share in about %s.",
			title(e.Cause), units.FormatDuration(e.Recovery.Or(0)))
	case e.Cause.Entitled.Or(0) == 0:
		p.say("With no share, %s stays last until an administrator gives it one.", title(e.Cause))
	default:
		p.say("Nobody else %s has run lately. The factor rises as soon as they do.", among(e.Cause))
	}
	if !e.Reset.IsZero() {
		p.say("Everybody's use goes back to zero on %s.", units.FormatDay(e.Reset))
	}
	if e.Cause != nil {
		p.say("Jobs are charged for what they hold, used or not: `sfit advise` shows where to request less.")
	}
	return p.String()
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
