package history

import (
	"context"
	"fmt"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// MostSampled is how many running jobs one command asks sstat about. At three controller requests each,
// that stays within the burst of 30 that a rate-limited site allows.
const MostSampled = 8

// Sampler adds what running jobs have used so far, which accounting learns only as each step ends.
type Sampler struct {
	Client *slurm.Client
	Notes  *Notes
	// User is the caller. Slurm gives live figures only to a job's owner, and to root.
	User string
	Now  func() time.Time
}

// Sample fills in up to MostSampled of the running jobs, spread evenly over them. The others' use stays unknown.
func (s *Sampler) Sample(ctx context.Context, jobs []*job.Job) {
	var running []*job.Job
	for _, j := range jobs {
		switch {
		case !j.State.IsActive() || j.Raw == 0:
		case j.User == s.User || s.User == "root":
			running = append(running, j)
		default:
			s.Notes.Add("Slurm shows a running job's use only to its owner, so other people's appears once their job has ended.")
		}
	}
	chosen := make([]*job.Job, min(len(running), MostSampled))
	raw := make([]job.Number, len(chosen))
	for i := range chosen {
		chosen[i] = running[i*len(running)/len(chosen)]
		raw[i] = chosen[i].Raw
	}
	samples, err := s.Client.Samples(ctx, raw)
	if err != nil {
		s.Notes.AddMissing(fmt.Sprintf("The use of running jobs is unknown: %v.", err))
		return
	}
	for _, j := range chosen {
		j.AddSamples(samples[j.Raw], s.Now())
	}
}
