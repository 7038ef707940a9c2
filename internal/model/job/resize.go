package job

import (
	"slices"

	"github.com/sfit-hpc/sfit/internal/model/units"
)

// When a running job gives up nodes or memory, Slurm ends its record as RESIZING and starts another. The steps run on,
// and stay under the record in which they began; in 26.05 all stay under the first. So that each record can be summed
// by itself, the reader lists a step under every record during which it ran, and each counts its own share.

// StepsAfterResize returns the steps of a RESIZING record that belong to the next record too.
func (j *Job) StepsAfterResize() []Step {
	return slices.DeleteFunc(slices.Clone(j.Steps), func(s Step) bool {
		return s.Start.IsZero() || !s.End.IsZero() && !s.End.After(j.End) && s.Start.Before(j.End) && s.State != Resizing
	})
}

// ResumesAfterResize reports whether the record is a later part of a run, and not a start of its own.
func (j *Job) ResumesAfterResize() bool {
	if len(j.Parts) > 0 || len(j.Steps) == 0 || !j.Submit.IsZero() && !j.Submit.Equal(j.Start) {
		return false
	}
	return !j.Steps[0].Start.IsZero() && j.Steps[0].Start.Before(j.Start)
}

// ownShare returns a part of a resized run with only the use that falls in its time. Slurm does not record when
// a step used its CPU time, so that is spread evenly.
func (j *Job) ownShare() *Job {
	part := *j
	part.Steps, part.TotalCPU = nil, units.Maybe[units.Seconds]{}
	for _, step := range j.Steps {
		share, known := j.shareOf(&step)
		part.StepsLost = part.StepsLost || !known
		if share == 0 {
			continue
		}
		scaled := func(cpu units.Maybe[units.Seconds]) units.Maybe[units.Seconds] {
			return units.KnownIf(cpu.Or(0)*units.Seconds(share), cpu.IsKnown())
		}
		step.TotalCPU, step.SampledCPU = scaled(step.TotalCPU), scaled(step.SampledCPU)
		part.Steps = append(part.Steps, step)
	}
	return &part
}

func (j *Job) shareOf(step *Step) (share float64, known bool) {
	if step.Start.IsZero() || step.End.IsZero() {
		return 0, step.ID == ExternStep || step.IsProbe()
	}
	from, to := step.Start, step.End
	if j.ResumesAfterResize() && from.Before(j.Start) {
		from = j.Start
	}
	if j.State == Resizing && !from.Before(j.End) {
		return 0, true
	}
	if j.State == Resizing && to.After(j.End) {
		to = j.End
	}
	if !step.End.After(step.Start) {
		return 1, true
	}
	return max(float64(to.Sub(from)), 0) / float64(step.End.Sub(step.Start)), true
}

// absorb makes j the whole run, of which the earlier job is the part before a resize.
func (j *Job) absorb(earlier *Job) {
	j.Parts, j.Earlier = slices.Concat(earlier.ownRecords(), j.ownRecords()), earlier.Earlier
	j.Submit, j.Eligible, j.Start, j.NodeList = earlier.Submit, earlier.Eligible, earlier.Start, earlier.NodeList
	j.Requested, j.Allocated = earlier.Requested, earlier.Allocated
	j.Elapsed, j.Suspended = units.Sum(earlier.Elapsed, j.Elapsed), units.Sum(earlier.Suspended, j.Suspended)
	j.TotalCPU, j.Energy = units.Sum(earlier.TotalCPU, j.TotalCPU), units.Max(earlier.Energy, j.Energy)
	j.StepsLost = j.StepsLost || earlier.StepsLost
	later := map[string]bool{}
	for i := range j.Steps {
		later[j.Steps[i].ID] = true
	}
	j.Steps = append(slices.DeleteFunc(slices.Clone(earlier.Steps), func(s Step) bool { return later[s.ID] }), j.Steps...)
	slices.SortStableFunc(j.Steps, func(a, b Step) int { return a.Start.Compare(b.Start) })
}

func (j *Job) ownRecords() []*Job {
	if len(j.Parts) > 0 {
		return j.Parts
	}
	record := *j
	record.Earlier = nil
	return []*Job{&record}
}

// Records returns the accounting records of every attempt, oldest first, which is what sums are made of.
// A running job that sstat has measured stays whole, since its parts lack those figures.
func (j *Job) Records() []*Job {
	if len(j.Parts) == 0 && len(j.Earlier) == 0 {
		return []*Job{j}
	}
	var records []*Job
	for _, attempt := range j.Attempts() {
		if len(attempt.Parts) > 0 && attempt.SampledAt.IsZero() {
			records = append(records, attempt.Parts...)
		} else {
			records = append(records, attempt)
		}
	}
	return records
}
