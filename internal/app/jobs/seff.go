package jobs

import (
	"context"
	"fmt"
	"slices"

	"github.com/sfit-hpc/sfit/internal/analysis/findings"
	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
)

// Seff is what seff would show of an id. Its Job is nil where the id names none.
type Seff struct {
	Job     *job.Job
	Version cluster.Version
	// Array sums all the tasks, where the id is an array's.
	Array *usage.Totals
}

// SeffOf chooses as seff does: of an array, the one task whose raw id is the array's, which was split off last.
func SeffOf(ctx context.Context, s *app.Session, ref job.Ref) (Seff, error) {
	if ref.SLUID != 0 {
		id, err := s.JobOf(ctx, ref.SLUID)
		if err != nil || id.Number == 0 {
			return Seff{}, err
		}
		ref.ID = id
	}
	found, err := s.FindEach(ctx, []job.Ref{ref})
	if err != nil || len(found[0].Jobs) == 0 {
		return Seff{}, err
	}
	jobs := found[0].Jobs
	s.Sample(ctx, s.Notes, jobs)
	shown := jobs[0]
	if at := slices.IndexFunc(jobs, func(j *job.Job) bool { return j.Raw == ref.Number }); at >= 0 {
		shown = jobs[at]
	} else if shown.ID.InArray() {
		shown = jobs[len(jobs)-1]
	}
	if s.Can(app.AskSlurm) {
		shown.Group = s.Slurm.GroupName(ctx, shown.Group)
	}
	answer := Seff{Job: shown, Version: s.Facts(ctx).Version()}
	status, use := shown.Exit.Or(job.Exit{}).Status, shown.Usage()
	if ref.Kind != job.Task && shown.ID.InArray() && shown.ID.Number == ref.Number {
		answer.Array = new(usage.TotalsOf(jobs))
	}
	if findings.MayBeSignal(status, answer.Version) {
		s.Notes.Add(fmt.Sprintf("The exit code may be %d: before Slurm 25.11, sacct prints that as %d too.",
			status+128, status))
	}
	if shown.State != job.Pending && shown.ID.Kind != job.Remainder &&
		(!use.CPUEfficiency().IsKnown() || !use.MemoryEfficiency().IsKnown()) {
		s.Notes.Add(fmt.Sprintf("A zero above stands for a figure that was not measured: see `sfit %s`.", shown.ID))
	}
	return answer, nil
}
