package act

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/app/advise"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sbatch"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/ledger"
)

// size gives a group more of what it ran out of, and of the rest never less than it had or than the user wrote.
func (r *Retry) size(ctx context.Context, g *Group, noted *ledger.Retry) error {
	floor, own := r.floorOf(g.written), r.own()
	line := sbatch.Line{Options: kept(g, floor, noted)}
	g.Size = Size{
		units.Max(g.Was.MemoryPerNode, units.NonZero(floor.MemoryPerNode)),
		units.Max(g.Was.TimeLimit, units.NonZero(floor.Time)),
	}
	setsMemory, setsTime := own.Has(sbatch.Rivals(sbatch.Mem)...), own.Has(sbatch.Time)
	if g.Cause == job.LackOfMemory && !setsMemory || g.Cause == job.LackOfTime && !setsTime {
		killed := g.written.told(g.Last)
		killed.Partition = cmp.Or(own.Value(sbatch.Partition), killed.Partition)
		killed.QOS, killed.Account = cmp.Or(own.Value("qos"), killed.QOS), cmp.Or(own.Value("account"), killed.Account)
		raised, err := advise.Raised(ctx, r.session, killed, floor)
		if err != nil {
			return err
		}
		g.Notes = where(raised.Notes, func(n advice.Note) bool { return slices.Contains(advice.CeilingNotes, n.Code) })
		switch {
		case raised.Verdict() != advice.Raise && len(own.Options) == 0:
			g.Held = AtLimit
		case g.Cause == job.LackOfMemory:
			g.Size.MemoryPerNode = raised.MemoryPerNode.Advised
		default:
			g.Size.TimeLimit = raised.Time.Advised
		}
		line = line.With(raised.Options...)
	}
	if setsMemory {
		line, g.Size.MemoryPerNode = line.Without(sbatch.Rivals(sbatch.Mem)...), g.written.request.Size().MemoryPerNode
	}
	if setsTime {
		line, g.Size.TimeLimit = line.Without(sbatch.Time), g.written.request.TimeLimit
	}
	g.sizes = line.Options
	return nil
}

// floorOf returns the request as it was written. Where that is left to Slurm, a task that was never cut shows it.
func (r *Retry) floorOf(w *written) advice.Floor {
	var most Size
	for _, j := range r.record.Original {
		most = Size{units.Max(most.MemoryPerNode, j.MemoryPerNode()), units.Max(most.TimeLimit, j.TimeLimit)}
	}
	return advice.Floor{
		MemoryPerNode: w.request.Size().MemoryPerNode.Else(most.MemoryPerNode).Or(0),
		Time:          w.request.TimeLimit.Else(most.TimeLimit).Or(0),
	}
}

// kept returns the options that keep what a group's last run had beyond the written request.
func kept(g *Group, floor advice.Floor, noted *ledger.Retry) (options []sbatch.Option) {
	asked := &g.written.request
	if limit := max(g.Was.TimeLimit.Or(0), floor.Time); limit > asked.TimeLimit.Or(0) {
		options = append(options, timeOption(limit))
	}
	had := g.Was.MemoryPerNode.Or(0)
	switch {
	case asked.Memory == units.Known[units.Bytes](0): // all of a node's
	case asked.MemoryOption == sbatch.Mem && had > asked.Memory.Or(0):
		options = append(options, sbatch.Option{Name: sbatch.Mem, Value: had.Slurm()})
	case noted != nil && had > floor.MemoryPerNode:
		form := cmp.Or(asked.MemoryOption, sbatch.Mem)
		options = append(options, where(noted.Sizes, func(o sbatch.Option) bool { return o.Name == form })...)
	}
	return options
}

func timeOption(limit time.Duration) sbatch.Option {
	return sbatch.Option{Name: sbatch.Time, Value: units.FormatClock(limit)}
}
