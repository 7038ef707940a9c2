package admin

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// AddUser is the plan to let a user run jobs in an account.
type AddUser struct {
	Change
	User, Account, Cluster string
	// Parent is set where the account has to be made.
	Parent string
	Before slurm.Membership
}

// PlanAddUser plans to add a user to an account, and first to make the account under a parent, if it is new.
func PlanAddUser(ctx context.Context, s *app.Session, user, account, parent string) (*AddUser, error) {
	if account == "" {
		return nil, app.Invalidf("--account is missing: name the account that the user's jobs are charged to")
	}
	account, parent = strings.ToLower(account), strings.ToLower(parent)
	if err := checkNames(user, account, cmp.Or(parent, cluster.RootAccount)); err != nil {
		return nil, err
	}
	a, err := open(ctx, s)
	if err != nil {
		return nil, err
	}
	plan := &AddUser{Change: Change{site: a}, User: user, Account: account, Cluster: a.facts.Name()}
	if err := a.checkLogin(ctx, user); err != nil {
		return nil, err
	}
	if err := plan.addAccount(ctx, parent); err != nil {
		return nil, err
	}
	if plan.Before, err = a.Slurm.MembershipOf(ctx, user, plan.Cluster); err != nil {
		return nil, err
	}
	which := []string{"name=" + user, "cluster=" + plan.Cluster, "account=" + account}
	undo := slurm.Manage(append([]string{"delete", "user", "where"}, which...)...)
	if !plan.Before.Exists {
		undo = slurm.Manage("delete", "user", "where", which[0])
	}
	if !slices.Contains(plan.Before.Accounts, account) {
		plan.step(slurm.Manage(append([]string{"add", "user"}, which...)...), undo)
	}
	plan.readBack = func(ctx context.Context) (string, bool, error) {
		now, err := a.Slurm.MembershipOf(ctx, user, plan.Cluster)
		state := fmt.Sprintf("%s has Accounts=%s and DefaultAccount=%s",
			user, strings.Join(now.Accounts, ","), now.DefaultAccount)
		return state, slices.Contains(now.Accounts, account), err
	}
	return plan, nil
}

func (p *AddUser) addAccount(ctx context.Context, parent string) error {
	parents, err := p.site.Slurm.AccountParents(ctx, p.Cluster)
	now, exists := parents[p.Account]
	switch {
	case err != nil:
		return err
	case exists && parent != "" && parent != now:
		return fmt.Errorf("account %s exists already, under %s: leave out --parent", p.Account, now)
	case exists || p.Account == cluster.RootAccount:
		return nil
	}
	p.Parent = cmp.Or(parent, cluster.RootAccount)
	name, where := "name="+p.Account, "cluster="+p.Cluster
	p.step(slurm.Manage("add", "account", name, where, "parent="+p.Parent),
		slurm.Manage("delete", "account", "where", name, where))
	return p.site.checkAccount(ctx, p.Parent)
}
