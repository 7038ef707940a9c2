// Package work finds a job's retries, from the ledger of whoever runs sfit.
package work

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/sfit-hpc/sfit/internal/analysis/review"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/source/config"
	"github.com/sfit-hpc/sfit/internal/source/ledger"
)

// Record is what has been noted of a job or an array. A source with no real hosts has no notes.
type Record struct {
	Page ledger.Page
	// Original has accounting's records of the first submission.
	Original []*job.Job
	Retries  []*ledger.Retry
}

// KeyOf names the submission that some records belong to.
func KeyOf(jobs []*job.Job) ledger.Key {
	first := slices.MinFunc(jobs, func(a, b *job.Job) int { return a.FirstSubmit().Compare(b.FirstSubmit()) })
	return ledger.Key{Number: first.ID.Number, Submitted: first.FirstSubmit().Unix()}
}

// Read starts from the records of a job, of some tasks, or of a retry, which leads to its original.
func Read(ctx context.Context, s *app.Session, jobs []*job.Job) (*Record, error) {
	r := &Record{Original: jobs}
	if !s.Can(app.ReachHosts) {
		return r, nil
	}
	notes, err := ledger.Open(config.DataDir(), jobs[0].Cluster)
	if err != nil {
		return nil, err
	}
	own := KeyOf(jobs)
	key, err := notes.OriginOf(own)
	if err == nil && key != own {
		r.Original, err = originalOf(ctx, s, key, jobs)
	}
	if err != nil {
		return nil, err
	}
	r.Page = notes.Page(key)
	r.Retries, err = r.Page.Retries()
	return r, err
}

// originalOf returns the first runs of a retry's tasks.
func originalOf(ctx context.Context, s *app.Session, key ledger.Key, retry []*job.Job) ([]*job.Job, error) {
	ref := job.Ref{ID: job.ID{Number: key.Number}}
	records, err := s.Lookup(ctx, []job.Ref{ref})
	if retry[0].ID.InArray() {
		var indexes []uint32
		for _, j := range retry {
			indexes = slices.AppendSeq(indexes, j.ID.Tasks().All())
		}
		ref.Kind, ref.Range = job.Remainder, job.TasksOf(indexes).String()
	}
	original := ref.Pick(records)
	if err == nil && (len(original) == 0 || KeyOf(original) != key) {
		err = fmt.Errorf("job %s is a retry of %s, which accounting no longer has", retry[0].ID.Number, key.Number)
	}
	return original, err
}

// Work looks the retries up in accounting.
func (r *Record) Work(ctx context.Context, s *app.Session) (*review.Work, error) {
	var retries []*review.Retry
	var refs []job.Ref
	for _, noted := range r.Retries {
		if noted.IsVoid {
			continue
		}
		retry := &review.Retry{Place: noted.Place, Number: noted.Number, Cause: noted.Cause}
		if noted.Tasks != "" {
			var err error
			if retry.Tasks, err = job.ParseTasks(noted.Tasks); err != nil {
				return nil, fmt.Errorf("sfit's note of retry %d of job %s: %w", noted.Place, r.Page.Number, err)
			}
		}
		retries = append(retries, retry)
		if noted.Number != 0 {
			refs = append(refs, job.Ref{ID: job.ID{Number: noted.Number}})
		}
	}
	if len(refs) > 0 {
		records, err := s.Lookup(ctx, refs)
		if err != nil {
			return nil, err
		}
		for _, retry := range retries {
			retry.Jobs = job.Ref{ID: job.ID{Number: retry.Number}}.Pick(slices.DeleteFunc(slices.Clone(records),
				func(j *job.Job) bool { return j.ID.Number != retry.Number || j.User != r.Original[0].User }))
		}
	}
	return review.WorkOf(r.Original, retries), nil
}

// Of returns the whole work of a job or of some tasks, and nil where there are no retries.
func Of(ctx context.Context, s *app.Session, jobs []*job.Job) (whole *review.Work) {
	if !s.Can(app.AskSlurm) || !s.SeesAsCaller() || config.DataDir() == "" {
		return nil
	}
	if len(jobs) > 1 && !jobs[0].ID.InArray() {
		return nil // a heterogeneous job
	}
	record, err := Read(ctx, s, jobs)
	if err == nil && slices.ContainsFunc(record.Retries, func(r *ledger.Retry) bool { return !r.IsVoid }) {
		whole, err = record.Work(ctx, s)
	}
	if err != nil && !errors.Is(err, fs.ErrPermission) && ctx.Err() == nil {
		s.Notes.Add("Any retries are left out: " + err.Error() + ".")
	}
	return whole
}
