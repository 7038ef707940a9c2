// Package admin plans and applies routine changes to a cluster. A plan says what a change would do, the exact Slurm
// commands, and how to undo them. It is made from the state just read, so one that is repeated has nothing to do.
package admin

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// Admin acts on one cluster, with the caller's own rights.
type Admin struct {
	Client *slurm.Client
	// Facts are never cached: a plan must start from the present.
	Facts cluster.Facts
}

// Open reads the cluster's configuration.
func Open(ctx context.Context, client *slurm.Client) (*Admin, error) {
	if strings.Contains(client.Cluster, ",") || client.Cluster == "all" {
		return nil, errors.New("administration works on one cluster at a time: give --cluster one name")
	}
	text, err := client.Describe(ctx)
	return &Admin{client, text.Facts()}, err
}

// Change is the part that all plans share.
type Change struct {
	// Commands is empty where things are as wanted already.
	Commands, Undo []slurm.Command
	// Already says how things stand, for a change with no commands.
	Already string
	// Warnings are effects that are easily overlooked.
	Warnings []string
	// readBack says how things stand now, and whether that is as wanted.
	readBack func(context.Context) (state string, isDone bool, err error)
}

func (c *Change) warn(format string, args ...any) {
	c.Warnings = append(c.Warnings, fmt.Sprintf(format, args...))
}

// Result is what came of a change.
type Result struct {
	// State is what was read back, if anything was.
	State string
	// IsTouched says that something may have changed, even if there is an error.
	IsTouched bool
}

// Apply runs a change's commands, and reads the result back.
func (a *Admin) Apply(ctx context.Context, change *Change) (Result, error) {
	var failure error
	for i, command := range change.Commands {
		_, failure = a.Client.Ask(ctx, command)
		if i == 0 && errors.Is(failure, slurm.ErrDenied) {
			return Result{}, fmt.Errorf("Slurm refused: %s; nothing was changed", rightsNeeded) //nolint:staticcheck // Slurm is a name
		} else if failure != nil {
			break
		}
	}
	// Slurm's word decides nothing: an update that timed out may have worked, and another may have made the change.
	state, isDone, err := change.readBack(ctx)
	switch {
	case err != nil && failure == nil:
		failure = fmt.Errorf("the change was made, but cannot be read back: %w", err)
	case err == nil && isDone:
		failure = nil
	case failure == nil:
		failure = errors.New("the commands ran, but the result is not the one wanted: `sfit admin log --since 5min` may say why")
	}
	return Result{State: state, IsTouched: true}, failure
}

const rightsNeeded = "this change needs root, SlurmUser or AdminLevel=Administrator"

// CheckRights refuses a caller whom Slurm is sure to refuse. Where that cannot be told, Slurm decides.
func (a *Admin) CheckRights(ctx context.Context, login string) error {
	if login == "root" || login == SlurmUser(&a.Facts) {
		return nil
	}
	member, err := a.Client.MembershipOf(ctx, login, a.Facts.Name())
	accounting, accountingErr := a.Client.AccountingFacts(ctx)
	if err == nil && accountingErr == nil && member.Level != slurm.Administrator && login != SlurmUser(&accounting) {
		return fmt.Errorf("%s, and you (%s) are none of these: ask an administrator; nothing was changed", rightsNeeded, login)
	}
	return nil
}

// SlurmUser returns the login that Slurm's daemons run as.
func SlurmUser(facts *cluster.Facts) string {
	login, _, _ := strings.Cut(facts.Setting("SlurmUser"), "(")
	return login
}

// sfit returns a call of sfit's own administration, for an undo.
func (a *Admin) sfit(args ...string) slurm.Command {
	if a.Client.Cluster != "" {
		args = append(args, "--cluster="+a.Client.Cluster)
	}
	return slurm.Command{Name: "sfit", Args: append([]string{"admin"}, args...)}
}
