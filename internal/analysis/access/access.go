// Package access decides whose jobs a person may see: their own, those of the accounts that they coordinate, or all.
// It is pure, and the only place where that is decided.
package access

import (
	"errors"
	"slices"

	"github.com/sfit-hpc/sfit/internal/analysis/quota"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
)

// ErrDenied is the same whether or not what was asked for exists.
var ErrDenied = errors.New("you may see only your own jobs, and those of accounts that you coordinate")

// Viewer is the person who asks. The zero Viewer sees nothing.
type Viewer struct {
	Login string
	cluster.Role
	// IsCaller marks the person who runs the server.
	IsCaller bool
}

// Sees reports whether the viewer may see a user's jobs in an account.
func (v Viewer) Sees(user, account string) bool {
	return v.IsOperator || user != "" && user == v.Login || v.coordinates(account)
}

func (v Viewer) coordinates(account string) bool {
	return account != "" && slices.Contains(v.Coordinates, account)
}

func (v Viewer) coordinatesAll(accounts []string) bool {
	return !slices.ContainsFunc(accounts, func(account string) bool { return !v.coordinates(account) })
}

// Narrow returns a filter that selects only jobs that the viewer may see. What the filter leaves open is
// filled in, so the result can be named to the viewer as the scope of the answer.
func (v Viewer) Narrow(filter job.Filter) (job.Filter, error) {
	switch {
	case v.IsOperator:
	case v.Login == "":
		return job.Filter{}, ErrDenied
	case slices.Equal(filter.Users, []string{v.Login}):
	case len(filter.Accounts) > 0 && v.coordinatesAll(filter.Accounts):
	case len(filter.Accounts) == 0 && len(v.Coordinates) > 0:
		filter.Accounts = v.Coordinates
	case len(filter.Users) == 0:
		filter.Users = []string{v.Login}
	default:
		return job.Filter{}, ErrDenied
	}
	return filter, nil
}

// SeesQuota reports whether a quota's use is made only of jobs that the viewer may see, or the quota is of a
// QOS that binds their group.
func (v Viewer) SeesQuota(q *quota.Quota) bool {
	return v.Sees(q.User, q.Account) || q.Allowance != nil && v.coordinatesAll(q.Allowance.Accounts) ||
		slices.ContainsFunc(q.Binds, v.coordinates)
}

// SeesOthers reports whether the viewer may see anyone else's jobs.
func (v Viewer) SeesOthers() bool { return v.IsOperator || len(v.Coordinates) > 0 }
