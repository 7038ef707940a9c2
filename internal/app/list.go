package app

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/job"
)

// Listing selects jobs one by one.
type Listing struct {
	job.Filter
	Workload string
	// Besides is a user whose jobs are listed in any account.
	Besides string
	// Before, if it is set, leaves out the jobs that had not ended by then.
	Before time.Time
	// A server stops after Most jobs were found, or MostRead records were looked at.
	Most, MostRead int
	// IsAside is as in history.Query, for Each.
	IsAside bool
}

// List is jobs in order of submission. If it is not all of them, the rest ended before Older.
type List struct {
	Jobs  []*job.Job
	Older time.Time
}

// List returns the jobs of a filter that has been narrowed.
func (s *Source) List(ctx context.Context, l Listing) (List, error) {
	if l.Besides != "" {
		return s.listWithOwn(ctx, l)
	}
	if s.Newest != nil {
		return s.listNewest(ctx, l)
	}
	jobs, err := history.Collect(ctx, s.Jobs(), history.Query{Filter: l.Filter})
	return List{Jobs: slices.DeleteFunc(jobs, func(j *job.Job) bool { return !l.isOfWorkload(j) })}, err
}

// Each is List for a caller that need not keep the jobs. They come in any order.
func (s *Source) Each(ctx context.Context, l Listing, use func(*job.Job)) (older time.Time, _ error) {
	if s.Newest != nil {
		list, err := s.listNewest(ctx, l)
		for _, j := range list.Jobs {
			use(j)
		}
		return list.Older, err
	}
	for j, err := range history.Jobs(ctx, s.Jobs(), history.Query{Filter: l.Filter, IsAside: l.IsAside}) {
		if err != nil {
			return older, err
		}
		if l.isOfWorkload(j) {
			use(j)
		}
	}
	return older, nil
}

func (l *Listing) isOfWorkload(j *job.Job) bool {
	return l.Workload == "" || usage.WorkloadOf(j) == l.Workload
}

func (s *Source) listNewest(ctx context.Context, l Listing) (list List, _ error) {
	reading := l.Filter
	reading.Name = job.Glob{}
	if !l.Before.IsZero() && (reading.Window.Until.IsZero() || reading.Window.Until.After(l.Before)) {
		reading.Window.Until = l.Before
	}
	// A job's state is that of its last attempt, so an attempt in another state may still decide what is listed.
	keepsAll := slices.ContainsFunc(l.States, job.State.MayRunAgain)
	var records []*job.Job
	found, read, last := 0, 0, int64(math.MaxInt64)
	for record, err := range s.Newest(ctx, reading) {
		if err != nil {
			return List{}, err
		}
		end := EndOf(record)
		if !l.Before.IsZero() && end >= l.Before.Unix() {
			continue
		}
		// The cut falls between two seconds, so that the next list can start exactly there.
		if (found >= l.Most || read >= l.MostRead) && end < last && record.State.HasEnded() {
			list.Older = time.Unix(end+1, 0)
			break
		}
		read, last = read+1, end
		if !l.MatchesOwner(record) || !l.isOfWorkload(record) {
			continue
		}
		if l.Matches(record) {
			found++
		} else if !keepsAll && !record.State.MayRunAgain() {
			continue
		}
		records = append(records, record)
	}
	slices.Reverse(records)
	list.Jobs = slices.DeleteFunc(job.MergeAttempts(records), func(j *job.Job) bool { return !l.Matches(j) })
	slices.SortFunc(list.Jobs, bySubmission)
	return list, nil
}

func bySubmission(a, b *job.Job) int {
	return cmp.Or(a.FirstSubmit().Compare(b.FirstSubmit()), a.ID.Compare(b.ID))
}

// listWithOwn joins two lists, since each of them has an index in the store. The later cut holds for both.
func (s *Source) listWithOwn(ctx context.Context, group Listing) (List, error) {
	own := group
	own.Users, own.Accounts, own.Besides, group.Besides = []string{group.Besides}, nil, "", ""
	list, err := s.List(ctx, group)
	if err != nil {
		return list, err
	}
	more, err := s.List(ctx, own)
	list.Jobs = append(list.Jobs, slices.DeleteFunc(more.Jobs, group.MatchesOwner)...)
	if more.Older.After(list.Older) {
		list.Older = more.Older
	}
	list.Jobs = slices.DeleteFunc(list.Jobs, func(j *job.Job) bool { return EndOf(j) < list.Older.Unix() })
	slices.SortFunc(list.Jobs, bySubmission)
	return list, err
}

// EndOf orders records by their end. One that is unfinished comes after all others.
func EndOf(j *job.Job) int64 {
	if j.End.IsZero() {
		return math.MaxInt64
	}
	return j.End.Unix()
}
