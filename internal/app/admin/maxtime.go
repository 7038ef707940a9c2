package admin

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// Limit is a time limit. Unknown stands for none.
type Limit = units.Maybe[time.Duration]

// MaxTime is the plan to change the longest time that a partition's jobs may ask for.
type MaxTime struct {
	Change
	Partition string
	Old, New  Limit
	// Blocked and Freed are the pending jobs that could no longer start in the partition, or now could.
	Blocked, Freed []*sched.Entry
	// AtLimit show exactly the old limit. Slurm shows that for a job that asked for it, which would be blocked,
	// and also for one that named no time, which would follow the new limit.
	AtLimit []*sched.Entry
	// Setting is what slurm.conf needs for the change to stay, and ConfPath where that file is.
	Setting, ConfPath string
	// Lasts says when Slurm forgets the change.
	Lasts string
}

// FormatLimit writes a limit as Slurm takes it.
func FormatLimit(limit Limit) string {
	if length, isSet := limit.Get(); isSet {
		return units.FormatClock(length)
	}
	return "UNLIMITED"
}

func lengthOf(limit Limit) time.Duration { return limit.Or(math.MaxInt64) }

// PlanMaxTime plans to set a partition's MaxTime.
func (a *Admin) PlanMaxTime(ctx context.Context, name string, limit Limit) (*MaxTime, error) {
	var names []string
	for _, partition := range a.Facts.Partitions {
		names = append(names, partition.Name)
	}
	if !slices.Contains(names, name) {
		return nil, fmt.Errorf("there is no partition %q: choose from %s", name, strings.Join(names, ", "))
	}
	partition := a.Facts.Partition(name)
	plan := &MaxTime{
		Change:    Change{Already: "the partition already has this limit"},
		Partition: name, Old: partition.MaxTime, New: limit, Setting: "MaxTime=" + FormatLimit(limit), ConfPath: a.Facts.Setting("SLURM_CONF"),
		Lasts: "slurmctld restarts, or `scontrol reconfigure` is run",
	}
	if a.Facts.HasFlag("ReconfigFlags", "KeepPartInfo") {
		plan.Lasts = "slurmctld restarts (KeepPartInfo keeps it through a reconfigure)"
	}
	if plan.Old == plan.New {
		return plan, nil
	}
	plan.Commands = []slurm.Command{a.Client.Update("PartitionName="+name, plan.Setting)}
	plan.Undo = []slurm.Command{a.sfit("max-time", name, FormatLimit(plan.Old))}
	plan.readBack = func(ctx context.Context) (string, bool, error) {
		now, err := Open(ctx, a.Client)
		if err != nil {
			return "", false, err
		}
		set := now.Facts.Partition(name).MaxTime
		return fmt.Sprintf("partition %s has MaxTime=%s", name, FormatLimit(set)), set == limit, nil
	}
	if usual, err := units.ParseTimeLimit(partition.Settings["DefaultTime"]); err == nil && usual.Or(0) > lengthOf(limit) {
		plan.warn("The partition's DefaultTime, %s, is longer than this. Lower it too, for the jobs that name no time.", FormatLimit(usual))
	}
	return plan, a.sortPending(ctx, plan)
}

func (a *Admin) sortPending(ctx context.Context, plan *MaxTime) error {
	pending, err := a.Client.Queue(ctx, slurm.QueueQuery{Filter: job.Filter{States: []job.State{job.Pending}}})
	if err != nil {
		return err
	}
	exempt, err := a.Client.QOSsWithFlag(ctx, "PartitionTimeLimit")
	if err != nil && strings.Contains(a.Facts.Setting("AccountingStorageType"), "slurmdbd") {
		plan.warn("The QOS could not be read, so the lists may include jobs whose QOS overrides the partition's limit.")
	}
	slices.SortFunc(pending, func(a, b *sched.Entry) int { return a.ID.Compare(b.ID) })
	for _, e := range pending {
		asked, before, after := lengthOf(e.TimeLimit), lengthOf(plan.Old), lengthOf(plan.New)
		if e.IsLimitOverAYear {
			asked = 365*units.Day + time.Minute // the least that it can be
		}
		switch {
		case !slices.Contains(e.Partitions(), plan.Partition), slices.Contains(exempt, e.QOS):
		case asked == before && asked > after:
			plan.AtLimit = append(plan.AtLimit, e)
		case asked < before && asked > after:
			plan.Blocked = append(plan.Blocked, e)
		case asked > before && asked <= after:
			plan.Freed = append(plan.Freed, e)
		}
	}
	return nil
}
