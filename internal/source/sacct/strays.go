package sacct

import (
	"slices"

	"github.com/sfit-hpc/sfit/internal/model/job"
)

// strayStep is a step whose place does not tell its job: the rows were sorted, or one above it was unreadable.
type strayStep struct {
	owner job.ID
	step  job.Step
	line  int
	// above is the last job that was read, and afterGap says that an unreadable row has come since.
	above    *job.Job
	afterGap bool
}

const noOwner = "a step has no readable job row above it: keep the rows in sacct's own order"

// placeStrays gives steps to their jobs where id and time leave no doubt. Else those jobs' use is unknown.
func (p *parser) placeStrays() {
	if len(p.strays) == 0 {
		return
	}
	type stepOf struct {
		job *job.Job
		id  string
	}
	byID, placed := map[job.ID][]*job.Job{}, map[stepOf]job.Step{}
	for _, j := range p.batch {
		byID[j.ID] = append(byID[j.ID], j)
		for _, step := range j.Steps {
			placed[stepOf{j, step.ID}] = step
		}
	}
	for _, stray := range p.strays {
		var owners []*job.Job
		isRepeat, mayBeAnotherAttempt := false, false
		for _, j := range byID[stray.owner] {
			if had, has := placed[stepOf{j, stray.step.ID}]; has {
				isRepeat, mayBeAnotherAttempt = isRepeat || had == stray.step, true
			} else if ranDuring(&stray.step, j) {
				owners = append(owners, j)
			}
		}
		isTimed := len(owners) > 0 && !stray.step.Start.IsZero() && !owners[0].Start.IsZero()
		if isTimed && !slices.Contains(owners, stray.above) { // any one of a record's copies will do
			owners = slices.CompactFunc(owners, func(a, b *job.Job) bool { return a.Key() == b.Key() })
		}
		switch {
		case isRepeat:
		case slices.Contains(owners, stray.above) && (isTimed || !mayBeAnotherAttempt):
			stray.above.Steps = append(stray.above.Steps, stray.step)
			placed[stepOf{stray.above, stray.step.ID}] = stray.step
		case len(owners) == 1 && (isTimed || !stray.afterGap):
			owners[0].Steps = append(owners[0].Steps, stray.step)
			placed[stepOf{owners[0], stray.step.ID}] = stray.step
			p.report.Moved++
		default:
			for _, j := range owners {
				j.StepsLost = true
			}
			p.report.Unreadable.Add(stray.line, noOwner)
		}
	}
}

// ranDuring is true where times are missing. A RESIZING record also holds steps that start after its end.
func ranDuring(step *job.Step, j *job.Job) bool {
	if step.Start.IsZero() || j.Start.IsZero() {
		return !j.State.IsWaiting()
	}
	return !step.Start.Before(j.Start) && (j.End.IsZero() || !step.Start.After(j.End) || j.State == job.Resizing)
}
