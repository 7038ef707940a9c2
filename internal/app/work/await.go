package work

import (
	"context"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// Await waits for the retries of a job that has ended, and for any helper that may submit more.
func Await(ctx context.Context, s *app.Session, jobs []*job.Job) error {
	record, err := Read(ctx, s, jobs)
	if err != nil || !record.Page.Exists() {
		return nil // the report tells why it has no retries
	}
	defer s.Working("Waiting for its retries")()
	awaited := map[job.Number]bool{0: true}
	for {
		// The queue is read first: a helper that has left it has noted its retries.
		queue, err := s.Slurm.Queue(ctx, slurm.QueueQuery{Filter: job.Filter{Users: []string{jobs[0].User}}})
		if err != nil {
			return err
		}
		retries, err := record.Page.Retries()
		var refs []job.Ref
		add := func(number job.Number) {
			if !awaited[number] {
				refs, awaited[number] = append(refs, job.Ref{ID: job.ID{Number: number}}), true
			}
		}
		for _, e := range queue {
			if e.Name == job.HelperPrefix+record.Page.Number.String() {
				add(e.ID.Number)
			}
		}
		for _, retry := range retries {
			add(retry.Number)
		}
		if err != nil || len(refs) == 0 {
			return err
		}
		if err := (history.Waiter{Source: s.Jobs()}).Wait(ctx, refs); err != nil {
			return err
		}
	}
}
