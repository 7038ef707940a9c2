package admin

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// AddAdmin is the plan to make a user an administrator.
type AddAdmin struct {
	Change
	User, Account, Cluster string
	Before                 slurm.Membership
	// Clusters are all those that the level spans.
	Clusters []string
}

// namePattern leaves out what sacctmgr would read as a list, a condition or an option.
var namePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_.@-]*$`)
})

// PlanAddAdmin plans to create or update a user, with a default account and the administrator level.
func PlanAddAdmin(ctx context.Context, s *app.Session, user, account string) (*AddAdmin, error) {
	if account == "" {
		return nil, app.Invalidf("--account is missing: name the user's default account")
	}
	for _, name := range []string{user, account} {
		if !namePattern().MatchString(name) {
			return nil, app.Invalidf("%q is not a name: give one, of letters, digits and . _ - @", name)
		}
	}
	a, err := open(ctx, s)
	if err != nil {
		return nil, err
	}
	plan := &AddAdmin{Change: Change{site: a}, User: user, Account: strings.ToLower(account), Cluster: a.facts.Name()}
	if err := a.checkExistence(ctx, plan); err != nil {
		return nil, err
	}
	if plan.Before, err = a.Slurm.MembershipOf(ctx, user, plan.Cluster); err != nil {
		return nil, err
	}
	if plan.Clusters, err = a.Slurm.Clusters(ctx); err != nil {
		return nil, err
	}
	plan.addSteps()
	plan.readBack = func(ctx context.Context) (string, bool, error) {
		now, err := a.Slurm.MembershipOf(ctx, user, plan.Cluster)
		state := fmt.Sprintf("%s has AdminLevel=%s and DefaultAccount=%s", user, now.Level, now.DefaultAccount)
		if !now.Exists {
			state = "the accounting database has no user " + user
		}
		return state, now.Level == slurm.Administrator && now.DefaultAccount == plan.Account, err
	}
	return plan, nil
}

// checkExistence does what sacctmgr leaves out: with --immediate, it takes any misspelt login.
func (a *site) checkExistence(ctx context.Context, plan *AddAdmin) error {
	if exists, err := a.Slurm.HasLogin(ctx, plan.User); err != nil {
		return err
	} else if !exists {
		return fmt.Errorf("this host has no login %q: check the spelling with `id %s`, or create the login first",
			plan.User, plan.User)
	}
	parents, err := a.Slurm.AccountParents(ctx, plan.Cluster)
	if _, exists := parents[plan.Account]; err == nil && !exists && plan.Account != "root" {
		return fmt.Errorf("cluster %s has no account %q that you may see: `sacctmgr show account` lists them",
			plan.Cluster, plan.Account)
	}
	return err
}

// addSteps puts each undo before those of the earlier steps.
func (p *AddAdmin) addSteps() {
	name, cluster, account := "name="+p.User, "cluster="+p.Cluster, "account="+p.Account
	step := func(do, undo slurm.Command) {
		p.Commands, p.Undo = append(p.Commands, do), slices.Insert(p.Undo, 0, undo)
	}
	if !p.Before.Exists {
		step(slurm.Manage("add", "user", name, cluster, account, "DefaultAccount="+p.Account, "AdminLevel=Administrator"),
			slurm.Manage("delete", "user", "where", name))
		return
	}
	if !slices.Contains(p.Before.Accounts, p.Account) {
		step(slurm.Manage("add", "user", name, cluster, account),
			slurm.Manage("delete", "user", "where", name, cluster, account))
	}
	// A user's first account on a cluster becomes the default by itself.
	if old := p.Before.DefaultAccount; old != p.Account && old != "" {
		step(slurm.Manage("modify", "user", "where", name, cluster, "set", "DefaultAccount="+p.Account),
			slurm.Manage("modify", "user", "where", name, cluster, "set", "DefaultAccount="+old))
	}
	if p.Before.Level != slurm.Administrator {
		step(slurm.Manage("modify", "user", "where", name, "set", "AdminLevel=Administrator"),
			slurm.Manage("modify", "user", "where", name, "set", "AdminLevel="+string(p.Before.Level)))
	}
}
