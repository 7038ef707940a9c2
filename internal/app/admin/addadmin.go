package admin

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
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

func checkNames(names ...string) error {
	for _, name := range names {
		if !namePattern().MatchString(name) {
			return app.Invalidf("%q is not a name: give one, of letters, digits and . _ - @", name)
		}
	}
	return nil
}

// PlanAddAdmin plans to create or update a user, with a default account and the administrator level.
func PlanAddAdmin(ctx context.Context, s *app.Session, user, account string) (*AddAdmin, error) {
	if account == "" {
		return nil, app.Invalidf("--account is missing: name the user's default account")
	}
	if err := checkNames(user, account); err != nil {
		return nil, err
	}
	a, err := open(ctx, s)
	if err != nil {
		return nil, err
	}
	plan := &AddAdmin{Change: Change{site: a}, User: user, Account: strings.ToLower(account), Cluster: a.facts.Name()}
	if err := a.checkLogin(ctx, user); err != nil {
		return nil, err
	}
	if err := a.checkAccount(ctx, plan.Account); err != nil {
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

// checkLogin does what sacctmgr leaves out: with --immediate, it takes any misspelt login.
func (a *site) checkLogin(ctx context.Context, user string) error {
	exists, err := a.Slurm.HasLogin(ctx, user)
	if err == nil && !exists {
		return fmt.Errorf("this host has no login %q: check the spelling with `id %[1]s`, or create the login first", user)
	}
	return err
}

func (a *site) checkAccount(ctx context.Context, account string) error {
	parents, err := a.Slurm.AccountParents(ctx, a.facts.Name())
	if _, exists := parents[account]; err == nil && !exists && account != cluster.RootAccount {
		return fmt.Errorf("cluster %s has no account %q that you may see: `sacctmgr show account` lists them",
			a.facts.Name(), account)
	}
	return err
}

func (p *AddAdmin) addSteps() {
	name, cluster, account := "name="+p.User, "cluster="+p.Cluster, "account="+p.Account
	if !p.Before.Exists {
		p.step(slurm.Manage("add", "user", name, cluster, account, "DefaultAccount="+p.Account, "AdminLevel=Administrator"),
			slurm.Manage("delete", "user", "where", name))
		return
	}
	if !slices.Contains(p.Before.Accounts, p.Account) {
		p.step(slurm.Manage("add", "user", name, cluster, account),
			slurm.Manage("delete", "user", "where", name, cluster, account))
	}
	// A user's first account on a cluster becomes the default by itself.
	if old := p.Before.DefaultAccount; old != p.Account && old != "" {
		p.step(slurm.Manage("modify", "user", "where", name, cluster, "set", "DefaultAccount="+p.Account),
			slurm.Manage("modify", "user", "where", name, cluster, "set", "DefaultAccount="+old))
	}
	if p.Before.Level != slurm.Administrator {
		p.step(slurm.Manage("modify", "user", "where", name, "set", "AdminLevel=Administrator"),
			slurm.Manage("modify", "user", "where", name, "set", "AdminLevel="+string(p.Before.Level)))
	}
}
