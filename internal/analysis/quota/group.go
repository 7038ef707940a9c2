package quota

import "slices"

// accountsUsing returns those of some accounts whose jobs may be in a QOS.
func (r *Rules) accountsUsing(qos string, accounts []string) (using []string) {
	for _, a := range r.Associations {
		if slices.Contains(a.QOS, qos) && slices.Contains(accounts, a.Account) && !slices.Contains(using, a.Account) {
			using = append(using, a.Account)
		}
	}
	return using
}

// OfQOSUsedBy returns the limits of each QOS that the jobs of some accounts may be in.
func (r *Rules) OfQOSUsedBy(accounts []string) (quotas []Quota) {
	for _, qos := range r.QOS {
		if using := r.accountsUsing(qos.Name, accounts); len(using) > 0 {
			quotas = append(quotas, r.ofQOS(qos, "", using)...)
		}
	}
	return quotas
}

// MarkBinding notes on each limit of a whole QOS which of some accounts it binds.
func (r *Rules) MarkBinding(quotas []Quota, accounts []string) {
	for i := range quotas {
		if q := &quotas[i]; q.Scope == OfQOS && q.User == "" && q.Account == "" {
			q.Binds = r.accountsUsing(q.Name, accounts)
		}
	}
}
