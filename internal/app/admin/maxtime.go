package admin

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/config"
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
	// Slurm forgets the change at a restart, and at a reconfigure unless it OutlastsReconfigure.
	OutlastsReconfigure bool
	// LongerDefault is the partition's DefaultTime, if that would be over the limit.
	LongerDefault Limit
	// LacksQOS says that the lists may have jobs whose QOS overrides the limit.
	LacksQOS bool
}

// FormatLimit writes a limit as Slurm takes it.
func FormatLimit(limit Limit) string {
	if length, isSet := limit.Get(); isSet {
		return units.FormatClock(length)
	}
	return "UNLIMITED"
}

func lengthOf(limit Limit) time.Duration { return limit.Or(math.MaxInt64) }

// parseLimit refuses zero, which is no limit to sbatch but no time at all to a partition.
func parseLimit(text string) (Limit, error) {
	var length config.Duration
	if length.Set(text) == nil {
		return units.Known((time.Duration(length) + time.Minute - 1).Truncate(time.Minute)), nil
	}
	limit, err := units.ParseTimeLimit(text)
	if err != nil || strings.Trim(text, "0:- ") == "" {
		return limit, app.Invalidf("%q is not a time limit: write it like 30min, 12h, 7d, 2-00:00:00 or unlimited", text)
	}
	return limit, nil
}

// PlanMaxTime plans to set a partition's MaxTime.
func PlanMaxTime(ctx context.Context, s *app.Session, name, maxTime string) (*MaxTime, error) {
	limit, err := parseLimit(maxTime)
	if err != nil {
		return nil, err
	}
	a, err := open(ctx, s)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, partition := range a.facts.Partitions {
		names = append(names, partition.Name)
	}
	if !slices.Contains(names, name) {
		return nil, fmt.Errorf("there is no partition %q: choose from %s", name, strings.Join(names, ", "))
	}
	partition := a.facts.Partition(name)
	plan := &MaxTime{
		Change: Change{site: a}, Partition: name, Old: partition.MaxTime, New: limit,
		Setting: "MaxTime=" + FormatLimit(limit), ConfPath: a.facts.Setting("SLURM_CONF"),
		OutlastsReconfigure: a.facts.HasFlag("ReconfigFlags", "KeepPartInfo"),
	}
	if plan.Old == plan.New {
		return plan, nil
	}
	plan.Commands = []slurm.Command{a.Slurm.Update("PartitionName="+name, plan.Setting)}
	plan.Undo = []slurm.Command{a.sfit("max-time", name, FormatLimit(plan.Old))}
	plan.readBack = func(ctx context.Context) (string, bool, error) {
		now, err := open(ctx, s)
		if err != nil {
			return "", false, err
		}
		set := now.facts.Partition(name).MaxTime
		return fmt.Sprintf("partition %s has MaxTime=%s", name, FormatLimit(set)), set == limit, nil
	}
	usual, err := units.ParseTimeLimit(partition.Settings["DefaultTime"])
	if err == nil && usual.Or(0) > lengthOf(limit) {
		plan.LongerDefault = usual
	}
	return plan, a.sortPending(ctx, plan)
}

func (a *site) sortPending(ctx context.Context, plan *MaxTime) error {
	pending, err := a.Slurm.Queue(ctx, slurm.QueueQuery{Filter: job.Filter{States: []job.State{job.Pending}}})
	if err != nil {
		return err
	}
	exempt, err := a.Slurm.QOSsWithFlag(ctx, "PartitionTimeLimit")
	plan.LacksQOS = err != nil && strings.Contains(a.facts.Setting("AccountingStorageType"), "slurmdbd")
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
