package adminview

import (
	"fmt"
	"strings"

	"github.com/sfit-hpc/sfit/internal/app/admin"
	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/view"
	"github.com/sfit-hpc/sfit/internal/view/why"
)

// AddUser shows the effect of adding a user to an account.
func AddUser(plan *admin.AddUser) *doc.Document {
	title := fmt.Sprintf("Let %s run jobs in account %s on cluster %s.", plan.User, plan.Account, plan.Cluster)
	d := view.Titled(title, "")
	if before := plan.Before; len(before.Accounts) > 0 {
		d.Say(doc.Text(fmt.Sprintf("Now: accounts %s. The default account stays %s.",
			strings.Join(before.Accounts, ", "), before.DefaultAccount)))
	} else {
		d.Say(doc.Text("Now: in no account of this cluster, so this one becomes the default."))
	}
	var w warnings
	w.addIf(plan.Parent != "", "There is no account %s, so it will be made under %s, with no quota of its own. "+
		"`sfit admin set-quota` gives it one.", plan.Account, plan.Parent)
	return endPlan(d, w, &plan.Change, "Nothing to change: already in this account.")
}

// SetQuota shows the effect of a new quota.
func SetQuota(plan *admin.SetQuota) *doc.Document {
	inWords := func(amount units.Maybe[limits.Amount]) string {
		return units.KnownIf(plan.Format(amount.Or(0)), amount.IsKnown()).Or("no limit")
	}
	whose := fmt.Sprintf("the %s of account %s", why.LimitTitle(plan.Key), plan.Account)
	if plan.Old == plan.New {
		d := view.Titled(fmt.Sprintf("The quota for %s is: %s.", whose, inWords(plan.New)), "")
		return endPlan(d, nil, &plan.Change, "Nothing to change: the account already has this quota.")
	}
	d := view.Titled(fmt.Sprintf("Change %s from %s to %s.", whose, inWords(plan.Old), inWords(plan.New)), "")
	if used, known := plan.Used.Get(); known {
		d.Say(doc.Text("With the accounts under it, it has used " + plan.Format(used) + ". Slurm counts in minutes."))
	}
	limit, isSet := plan.New.Get()
	isEnforced := plan.Policy.IsEnforced && plan.Policy.CountsUse
	isSpent := isSet && isEnforced && plan.Used.Or(0) >= limit
	var w warnings
	w.addIf(isSpent && plan.Policy.IsSafe, "That much is used already, so no new job of the account will start.")
	w.addIf(isSpent && !plan.Policy.IsSafe, "That much is used already, so Slurm will kill the account's running jobs.")
	w.addIf(isSet && !isEnforced, "This cluster does not enforce such quotas: that needs "+
		"AccountingStorageEnforce=limits or safe, and PriorityType=priority/multifactor.")
	w.addIf(isSet && plan.Policy.HalfLife > 0, "Past use halves every %s (PriorityDecayHalfLife), so over time the "+
		"account can use more than this. A budget in sfit's settings does not decay.",
		units.FormatDuration(plan.Policy.HalfLife))
	return endPlan(d, w, &plan.Change, "")
}
