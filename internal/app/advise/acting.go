package advise

import (
	"context"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/model/job"
)

// ForWaiting sizes the memory and time of so many jobs like one that waits, from its owner's history and from any
// tasks of its array that have ended. Those are enough if the history does not come.
func ForWaiting(
	ctx context.Context, s *app.Session, rest *job.Job, count int, ended []*job.Job,
) (advice.Advice, error) {
	p, err := usualPast(s, []string{rest.User}, app.When{})
	if err != nil {
		return advice.Advice{}, err
	}
	const patience = time.Minute
	reading, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	defer s.Working("Reading past jobs")()
	if err := p.load(reading); err != nil && (len(ended) == 0 || ctx.Err() != nil) {
		return advice.Advice{}, err
	} else if err != nil {
		s.Notes.Add("Past jobs could not be read, so the sizes are from the ended tasks alone.")
	}
	p.jobs = slices.Concat([]*job.Job{rest}, ended, slices.DeleteFunc(p.jobs, func(j *job.Job) bool {
		return j.ID.Number == rest.ID.Number || j.Cluster != rest.Cluster
	}))
	p.options.KeepCPUs = true
	return p.ask(ctx, func(learnt *advice.History) []advice.Advice {
		if len(ended) == 0 {
			return []advice.Advice{learnt.ForJob(rest)}
		}
		return []advice.Advice{learnt.FromPilots(ended, rest, count)}
	})[0], nil
}

// Raised returns the request with which to run a killed job again, within every limit that binds it.
func Raised(ctx context.Context, s *app.Session, killed *job.Job, floor advice.Floor) (advice.Advice, error) {
	p, err := usualPast(s, []string{killed.User}, app.When{})
	if err != nil {
		return advice.Advice{}, err
	}
	p.options.Facts, p.options.Rules = s.Facts(ctx), p.rulesOf(ctx, []string{killed.User})()
	return advice.Raised(killed, floor, p.options), nil
}
