package quota

import (
	"math"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Rules finds the limits that bind a user, an account, a QOS or a job.
type Rules struct {
	*limits.Records
	Policy limits.Policy
	// PartitionQOS has the QOS of each partition that has one.
	PartitionQOS map[string]string
}

// ForUser returns every limit on a user's jobs: of each association, of its ancestors, and of each QOS that
// those jobs can be in.
func (r *Rules) ForUser(user string, accounts []string) []Quota {
	var quotas []Quota
	var names, own []string
	seen := map[*limits.Association]bool{}
	for _, a := range r.OfUser(user) {
		if len(accounts) > 0 && !slices.Contains(accounts, a.Account) {
			continue
		}
		quotas, names, own = append(quotas, r.ofAssociation(a, true)...), append(names, a.QOS...), append(own, a.Account)
		for partition, name := range r.PartitionQOS {
			if a.Partition == "" || a.Partition == partition {
				names = append(names, name)
			}
		}
		quotas = append(quotas, r.ofAccounts(r.Lineage(a.Account), seen)...)
	}
	slices.Sort(names)
	slices.Sort(own)
	ofAssociations := len(quotas)
	for _, name := range slices.Compact(names) {
		qos := r.FindQOS(name)
		if qos == nil {
			continue
		}
		ofQOS := r.ofQOS(qos, user, slices.Compact(slices.Clone(own)))
		for i := range ofAssociations {
			isScaled := qos.LimitFactor.Or(1) != 1 && quotas[i].takesLimitFactor()
			if isScaled || slices.ContainsFunc(ofQOS, func(q Quota) bool { return q.replaces(&quotas[i]) }) {
				quotas[i].ExceptQOS = append(quotas[i].ExceptQOS, name)
			}
		}
		quotas = append(quotas, ofQOS...)
	}
	return quotas
}

// ForAccounts returns the limits of accounts and of their ancestors.
func (r *Rules) ForAccounts(accounts []string) []Quota {
	var quotas []Quota
	seen := map[*limits.Association]bool{}
	for _, account := range accounts {
		if a := r.FindAccount(account); a != nil && !seen[a] {
			quotas, seen[a] = append(quotas, r.ofAssociation(a, true)...), true
		}
	}
	for _, account := range accounts {
		quotas = append(quotas, r.ofAccounts(r.Lineage(account), seen)...)
	}
	return quotas
}

// ForQOS returns a QOS's limits, with the use of a user and of the user's accounts against those per member.
func (r *Rules) ForQOS(qos *limits.QOS, user string) []Quota {
	var accounts []string
	for _, a := range r.OfUser(user) {
		if !slices.Contains(accounts, a.Account) {
			accounts = append(accounts, a.Account)
		}
	}
	if len(accounts) == 0 {
		user = ""
	}
	return r.ofQOS(qos, user, accounts)
}

// ForJob returns the limits that Slurm checks for one job, in its order. The first level to set a limit wins,
// but an association's group limits hold at every ancestor.
func (r *Rules) ForJob(user, account, partition, qosName string) []Quota {
	own := r.FindQOS(qosName)
	levels := []*limits.QOS{r.FindQOS(r.PartitionQOS[partition]), own}
	if own.Has("OverPartQOS") {
		slices.Reverse(levels)
	}
	var quotas []Quota
	add := func(level []Quota) {
		earlier := slices.Clip(quotas)
		for _, q := range level {
			if !slices.ContainsFunc(earlier, func(first Quota) bool { return first.replaces(&q) }) {
				quotas = append(quotas, q)
			}
		}
	}
	for _, qos := range levels {
		if qos != nil {
			add(r.ofQOS(qos, user, []string{account}))
		}
	}
	if a := r.OfJob(user, account, partition); a != nil {
		add(r.ofAssociation(a, true))
	}
	add(r.ofAccounts(r.Lineage(account), map[*limits.Association]bool{}))
	applyFactors(quotas, own, levels)
	return quotas
}

// applyFactors scales a job's time by its own QOS's usage factor, and the counts that associations allow by the
// first limit factor among its QOS.
func applyFactors(quotas []Quota, own *limits.QOS, levels []*limits.QOS) {
	var limitFactor units.Maybe[float64]
	for _, qos := range levels {
		if qos != nil {
			limitFactor = limitFactor.Else(qos.LimitFactor)
		}
	}
	for i := range quotas {
		q := &quotas[i]
		if own.Has("UsageFactorSafe") && q.Kind.IsTime() {
			q.Factor = own.UsageFactor.Or(1)
		}
		if factor := limitFactor.Or(1); factor != 1 && q.takesLimitFactor() {
			q.Unscaled, q.LimitFactor, q.Limit = q.Limit, factor, limits.Amount(math.Floor(float64(q.Limit)*factor))
		}
	}
}

func (q *Quota) takesLimitFactor() bool {
	return q.Scope != OfQOS && (q.Kind == limits.GrpTRES || q.Kind == limits.MaxTRESPJ)
}

// replaces reports whether a QOS's limit takes the place of another level's.
func (q *Quota) replaces(other *Quota) bool {
	alike := q.Kind == other.Kind ||
		other.Kind == limits.MaxJobs && (q.Kind == limits.MaxJobsPU || q.Kind == limits.MaxJobsPA) ||
		other.Kind == limits.MaxSubmitJobs && (q.Kind == limits.MaxSubmitJobsPU || q.Kind == limits.MaxSubmitJobsPA)
	return q.Scope == OfQOS && alike && q.Resource == other.Resource
}

func (r *Rules) ofAccounts(accounts []*limits.Association, seen map[*limits.Association]bool) []Quota {
	var quotas []Quota
	for _, a := range accounts {
		if !seen[a] {
			quotas, seen[a] = append(quotas, r.ofAssociation(a, false)...), true
		}
	}
	return quotas
}

// ofAssociation leaves out an ancestor's Max limits: Slurm has already handed down those that still apply.
func (r *Rules) ofAssociation(a *limits.Association, withMax bool) []Quota {
	owner := Quota{Scope: OfAccount, Name: a.Account, Account: a.Account, Policy: r.Policy}
	if a.User != "" {
		owner.Scope, owner.Name, owner.User, owner.Partition = OfUser, a.User, a.User, a.Partition
	}
	var quotas []Quota
	for _, q := range limitsOf(owner, a.Figures) {
		isGroup := strings.HasPrefix(string(q.Kind), "Grp")
		if !isGroup && a.User == "" {
			q.Used = units.Maybe[limits.Amount]{} // the limit is for each user, but the count is the whole account's
		}
		if isGroup || withMax {
			quotas = append(quotas, q)
		}
	}
	return quotas
}

func (r *Rules) ofQOS(qos *limits.QOS, user string, accounts []string) []Quota {
	owner := Quota{Scope: OfQOS, Name: qos.Name, Policy: r.Policy}
	if qos.Has("NoDecay") {
		owner.Policy.HalfLife = 0 // the periodic reset still applies, whatever the manual says
	}
	owner.Policy.MayNotDecay = qos.Flags == nil && owner.Policy.HalfLife > 0
	quotas := limitsOf(owner, qos.Figures)
	if len(accounts) == 0 {
		accounts = []string{""}
	}
	for _, account := range accounts {
		member := owner
		member.Account = account
		quotas = append(quotas, limitsOf(member, qos.MemberFigures(qos.ByAccount, account, "PA"))...)
	}
	owner.User = user
	return append(quotas, limitsOf(owner, qos.MemberFigures(qos.ByUser, user, "PU"))...)
}

func limitsOf(owner Quota, figures limits.Figures) []Quota {
	var quotas []Quota
	for _, key := range figures.Limited() {
		q := owner
		q.Key, q.Limit, q.Used, q.Factor = key, figures[key].Limit.Or(0), figures[key].Used, 1
		if key.Kind == limits.GrpTRESMins {
			q.Committed = figures[limits.Key{Kind: limits.GrpTRESRunMins, Resource: key.Resource}].Used
		}
		quotas = append(quotas, q)
	}
	return quotas
}
