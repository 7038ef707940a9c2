// Package admin plans and applies routine changes to a cluster. A plan says what a change would do, the exact Slurm
// commands, and how to undo them. It is made from the state just read, so one that is repeated has nothing to do.
package admin

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// site is one cluster, on which the caller acts with their own rights.
type site struct {
	*app.Session
	// facts are never cached: a plan must start from the present.
	facts cluster.Facts
}

func open(ctx context.Context, s *app.Session) (*site, error) {
	if strings.Contains(s.Slurm.Cluster, ",") || s.Slurm.Cluster == "all" {
		return nil, errors.New("administration works on one cluster at a time: give --cluster one name")
	}
	text, err := s.Slurm.Describe(ctx)
	return &site{s, text.Facts()}, err
}

// Change is the part that all plans share.
type Change struct {
	// Commands is empty where things are as wanted already.
	Commands, Undo []slurm.Command

	site     *site
	readBack check
}

// step puts its undo before those of the earlier steps.
func (c *Change) step(do, undo slurm.Command) {
	c.Commands, c.Undo = append(c.Commands, do), slices.Insert(c.Undo, 0, undo)
}

// A check says how things stand now, in Slurm's words, and whether that is as wanted.
type check func(context.Context) (state string, isDone bool, err error)

// Result is what came of a change, which may have changed something even if it failed.
type Result struct {
	// State is what was read back, if anything was.
	State  string
	IsDone bool
	Undo   []slurm.Command
}

// Make runs the commands if the caller may and agrees, and reads the result back. With no Result, nothing was changed.
func (c *Change) Make(ctx context.Context, agree func() error) (*Result, error) {
	if err := c.site.checkRights(ctx); err != nil {
		return nil, err
	}
	if err := agree(); err != nil {
		return nil, err
	}
	var failure error
	for i, command := range c.Commands {
		_, failure = c.site.Slurm.Ask(ctx, command)
		if i == 0 && errors.Is(failure, slurm.ErrDenied) {
			return nil, fmt.Errorf("Slurm refused: %s; nothing was changed", rightsNeeded) //nolint:staticcheck // a name
		} else if failure != nil {
			break
		}
	}
	// Slurm's word decides nothing: an update that timed out may have worked, and another may have made the change.
	state, isDone, err := c.readBack(ctx)
	switch {
	case err != nil && failure == nil:
		failure = fmt.Errorf("the change was made, but cannot be read back: %w", err)
	case err == nil && isDone:
		failure = nil
	case failure == nil:
		failure = errors.New(
			"the commands ran, but the result is not the one wanted: `sfit admin log --since 5min` may say why")
	}
	return &Result{state, failure == nil, c.Undo}, failure
}

const rightsNeeded = "this change needs root, SlurmUser or AdminLevel=Administrator"

// checkRights refuses a caller whom Slurm is sure to refuse. Where that cannot be told, Slurm decides.
func (a *site) checkRights(ctx context.Context) error {
	if login, err := a.Caller(); err == nil && login != "root" && login != SlurmUser(&a.facts) {
		member, err := a.Slurm.MembershipOf(ctx, login, a.facts.Name())
		accounting, accountingErr := a.Slurm.AccountingFacts(ctx)
		if err == nil && accountingErr == nil && member.Level != slurm.Administrator && login != SlurmUser(&accounting) {
			return fmt.Errorf("%s, and you (%s) are none of these: ask an administrator; nothing was changed",
				rightsNeeded, login)
		}
	}
	return a.Need(app.Act)
}

// SlurmUser returns the login that Slurm's daemons run as.
func SlurmUser(facts *cluster.Facts) string {
	login, _, _ := strings.Cut(facts.Setting("SlurmUser"), "(")
	return login
}

// sfit returns a call of sfit's own administration, for an undo.
func (a *site) sfit(args ...string) slurm.Command {
	if a.Slurm.Cluster != "" {
		args = append(args, "--cluster="+a.Slurm.Cluster)
	}
	return slurm.Command{Name: "sfit", Args: append([]string{"admin"}, args...)}
}
