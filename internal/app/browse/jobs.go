package browse

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/review"
	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/job"
)

// ErrNotFound is the same for a job that does not exist and for one that the viewer may not see.
var ErrNotFound = errors.New("no such job")

// Listing selects the newest part of a history.
type Listing struct {
	job.Filter
	Workload string
	// Before, if it is set, leaves out the jobs that had not ended by then.
	Before time.Time
	// Reading stops after Most jobs were found, or MostRead records were looked at.
	Most, MostRead int
}

// List is jobs in order of submission. If it is not all of them, the rest ended before Older.
type List struct {
	Jobs  []*job.Job
	Older time.Time
}

// Jobs lists jobs.
func (v *View) Jobs(ctx context.Context, listing Listing) (List, error) {
	var err error
	if listing.Filter, err = v.Narrow(listing.Filter); err != nil {
		return List{}, err
	}
	return v.site.list(ctx, listing)
}

func (s *Site) list(ctx context.Context, l Listing) (List, error) {
	reading, before := l.Filter, int64(math.MaxInt64)
	if reading.Name = (job.Glob{}); !l.Before.IsZero() {
		if before = l.Before.Unix(); reading.Window.Until.IsZero() || reading.Window.Until.After(l.Before) {
			reading.Window.Until = l.Before
		}
	}
	// A job's state is that of its last attempt, so an attempt in another state may still decide what is listed.
	keepsAll := slices.ContainsFunc(l.States, job.State.MayRunAgain)
	var list List
	var records []*job.Job
	found, read, last := 0, 0, int64(math.MaxInt64)
	for record, err := range s.History.Newest(ctx, reading) {
		if err != nil {
			return List{}, err
		}
		end := endOf(record)
		if end >= before && !l.Before.IsZero() {
			continue
		}
		// The cut falls between two seconds, so that the next list can start exactly there.
		if (found >= l.Most || read >= l.MostRead) && end < last && record.State.HasEnded() {
			list.Older = time.Unix(end+1, 0)
			break
		}
		read, last = read+1, end
		if !l.MatchesOwner(record) || l.Workload != "" && usage.WorkloadOf(record) != l.Workload {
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
	slices.SortFunc(list.Jobs, func(a, b *job.Job) int { return cmp.Or(a.FirstSubmit().Compare(b.FirstSubmit()), a.ID.Compare(b.ID)) })
	return list, nil
}

// endOf puts an unfinished job after all that have ended.
func endOf(j *job.Job) int64 {
	if j.End.IsZero() {
		return math.MaxInt64
	}
	return j.End.Unix()
}

// Report reviews what an id names.
func (v *View) Report(ctx context.Context, ref job.Ref) (review.Report, error) {
	records, err := v.site.History.Source().Lookup(ctx, []job.Ref{ref})
	if err != nil {
		return review.Report{}, err
	}
	jobs := v.pick(ref, records)
	if len(jobs) == 0 {
		return review.Report{}, ErrNotFound
	}
	if live := v.pick(ref, v.site.sampled(ctx, ref, jobs)); len(live) > 0 && live[0].FirstSubmit().Equal(jobs[0].FirstSubmit()) {
		jobs = live
	}
	return review.Of(jobs, v.Facts()), nil
}

// pick drops hidden records first, so that another person's job with the same id neither shows nor hides one's own.
func (v *View) pick(ref job.Ref, records []*job.Job) []*job.Job {
	return ref.Pick(slices.DeleteFunc(slices.Clone(records), func(j *job.Job) bool { return !v.Sees(j.User, j.Account) }))
}

// sampled returns running jobs' records afresh, with what they have used so far. The store's are not sampled, since
// their run time is as old as the last sync. It returns nothing where Slurm would not tell, is slow, or was just asked.
func (s *Site) sampled(ctx context.Context, ref job.Ref, jobs []*job.Job) []*job.Job {
	const keptFor, patience, pausePerJob = 30 * time.Second, 2 * time.Second, 3 * time.Second
	running := 0
	for _, j := range jobs {
		if s.Live != nil && j.State.IsActive() && (s.Scheduler.Caller == j.User || s.Scheduler.Caller == "root") {
			running++
		}
	}
	if running == 0 {
		return nil
	}
	now := s.Now()
	records, err := remember(ctx, &s.samples, fmt.Sprint(ref, now.Truncate(keptFor).Unix()), func(ctx context.Context) ([]*job.Job, error) {
		// Each job costs three controller requests. This allows one command's worth at once, and then one a second.
		allowed := false
		s.locked(func() {
			start := slices.MaxFunc([]time.Time{s.nextSample, now.Add(-history.MostSampled * pausePerJob)}, time.Time.Compare)
			if next := start.Add(time.Duration(min(running, history.MostSampled)) * pausePerJob); !next.After(now) {
				s.nextSample, allowed = next, true
			}
		})
		if !allowed {
			return nil, nil
		}
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		records, err := s.Live.Lookup(ctx, []job.Ref{ref})
		if err == nil {
			sampler := history.Sampler{Client: s.Scheduler.Client, User: s.Scheduler.Caller, Now: s.Now}
			sampler.Sample(ctx, slices.DeleteFunc(slices.Clone(records), func(j *job.Job) bool { return !ref.MayName(j) }))
		}
		return records, err
	})
	if err != nil {
		return nil
	}
	return records
}
