package notify

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

const (
	watchName    = "idle.json"
	watchVersion = 1

	defaultIdleAfter   = 2 * time.Hour
	defaultIdleSamples = 8 * history.MostSampled
	// samplePause earns one batch's requests, at under half of the two a second that a rate-limited site allows.
	samplePause = 30 * time.Second
)

// IdleJob is a running job that has done next to nothing for the set time.
type IdleJob struct {
	*sched.Entry
	// CPUIdle and GPUIdle say for how long. One of them may be zero.
	CPUIdle, GPUIdle time.Duration
	Status           Status
}

// IdleRound is one run of the watch for idle jobs.
type IdleRound struct {
	Jobs  []*IdleJob
	After time.Duration
	// Eligible counts the jobs that have run that long, and Sampled those of them whose turn it was.
	Eligible, Sampled int
}

// watch is what earlier runs saw of each running job, by "CLUSTER/ID".
type watch struct {
	Version int                  `json:"version"`
	Seen    map[string]*sighting `json:"jobs"`
}

type sighting struct {
	// Tried decides whose turn is next. At is the last sample that had figures, and CPU the time used by then.
	Tried time.Time     `json:"tried"`
	At    time.Time     `json:"at,omitzero"`
	CPU   units.Seconds `json:"cpu_seconds"`
	// The times from which each has been idle are zero while it works.
	CPUSince time.Time `json:"cpu_idle_since,omitzero"`
	GPUSince time.Time `json:"gpu_idle_since,omitzero"`
	IsTold   bool      `json:"told,omitzero"`
}

// add takes a sample. CPU time adds up, so it tells of all the time since the last. A GPU tells only of the moment.
func (s *sighting) add(use job.Usage, start, now time.Time) {
	const quiet, quietLife = 0.05, 0.02 // in CPUs; a whole run's mean can hide work that began lately
	used, known := use.CPUUsed.Get()
	if !known {
		return
	}
	limit := units.Seconds(quiet)
	if s.At.Before(start) { // the first sample, or the first since a requeue
		s.At, s.CPU, s.CPUSince, s.GPUSince, limit = start, 0, time.Time{}, time.Time{}, quietLife
	}
	isGPUBusy := use.GPUUse.Or(0) >= quiet
	if spent := used - s.CPU; spent >= 0 && spent <= limit*units.Seconds(now.Sub(s.At).Seconds()) && !isGPUBusy {
		s.CPUSince = cmp.Or(s.CPUSince, s.At)
	} else {
		s.CPUSince = time.Time{}
	}
	s.GPUSince = units.KnownIf(cmp.Or(s.GPUSince, now), use.GPUUse.IsKnown() && !isGPUBusy).Or(time.Time{})
	s.At, s.CPU = now, used
}

func (s *sighting) idleFor(since time.Time, atLeast time.Duration) time.Duration {
	return units.KnownIf(s.At.Sub(since), !since.IsZero() && s.At.Sub(since) >= atLeast).Or(0)
}

type idleWatch struct {
	*round
	watch
	IdleRound
	cluster string
}

// IdleJobs samples the running jobs whose turn it is, and mails the owners of the idle ones if it is asked to.
// A preview takes one batch of samples, and records nothing.
func (o Office) IdleJobs(ctx context.Context, request DigestRequest) (*IdleRound, error) {
	r, err := o.startRound(ctx, request)
	if err = cmp.Or(o.Need(app.FollowJobs), err); err != nil {
		return nil, err
	}
	caller, err := o.Caller()
	if err != nil {
		return nil, err
	}
	w := &idleWatch{round: r, cluster: o.Accounting.Name(ctx)}
	w.After = cmp.Or(time.Duration(o.Settings.Digest.IdleAfter), defaultIdleAfter)
	if err := w.read(request.Send); err != nil {
		return nil, err
	}
	queue, err := o.Slurm.Queue(ctx, slurm.QueueQuery{Local: true})
	if err != nil {
		return nil, err
	}
	if caller != "root" {
		request.Users = []string{caller}
		o.Notes.Add("Slurm shows a running job's use only to its owner and to root, so only your jobs were looked at.")
	}
	turns, most := w.turns(queue, request.Users), history.MostSampled
	if request.Send {
		most = cmp.Or(max(o.Settings.Digest.IdleSamples, 0), defaultIdleSamples)
	}
	if err := w.sample(ctx, turns[:min(len(turns), most)], caller); err != nil {
		return nil, err
	}
	if !request.Send {
		o.Notes.Add("Nothing was sent: --send mails the owners, and lets the next run go on to other jobs.")
		return &w.IdleRound, nil
	}
	return &w.IdleRound, w.send(ctx)
}

func (w *idleWatch) read(mustSucceed bool) error {
	w.watch = watch{watchVersion, map[string]*sighting{}}
	dir, _ := w.ledgerDir()
	path := filepath.Join(dir, watchName)
	data, err := os.ReadFile(path)
	if !w.Can(app.Act) || errors.Is(err, os.ErrNotExist) || err != nil && !mustSucceed {
		return nil
	} else if err == nil {
		err = json.Unmarshal(data, &w.watch)
	}
	if err == nil && (w.Version != watchVersion || w.Seen == nil) {
		err = errors.New("another release of sfit wrote it")
	}
	if err != nil {
		return fmt.Errorf("%s, the record of idle jobs, cannot be read (%w): remove it to start again", path, err)
	}
	return nil
}

func (w *idleWatch) key(e *sched.Entry) string { return w.cluster + "/" + e.ID.String() }

// turns forgets the jobs that have left the queue, and returns those to sample, the longest unseen first.
func (w *idleWatch) turns(queue []*sched.Entry, users []string) (turns []*sched.Entry) {
	queued := map[string]bool{}
	for _, e := range queue {
		key := w.key(e)
		queued[key] = true
		if e.State != job.Running || e.Elapsed.Or(0) < w.After || !e.Matches(&job.Filter{Users: users}) {
			continue
		}
		w.Eligible++
		w.Seen[key] = cmp.Or(w.Seen[key], &sighting{})
		if !w.Seen[key].IsTold {
			turns = append(turns, e)
		}
	}
	maps.DeleteFunc(w.Seen, func(key string, _ *sighting) bool {
		return strings.HasPrefix(key, w.cluster+"/") && !queued[key]
	})
	slices.SortStableFunc(turns, func(a, b *sched.Entry) int {
		byTurn := w.Seen[w.key(a)].Tried.Compare(w.Seen[w.key(b)].Tried)
		return cmp.Or(byTurn, b.GPUs.Or(0)-a.GPUs.Or(0), b.CPUs.Or(0)-a.CPUs.Or(0))
	})
	return turns
}

func (w *idleWatch) sample(ctx context.Context, turns []*sched.Entry, caller string) error {
	defer w.Working("Asking the nodes")()
	sampler := history.Sampler{Client: w.Slurm, Notes: w.Notes, User: caller, Now: w.Now}
	for batch := range slices.Chunk(turns, history.MostSampled) {
		if w.Sampled > 0 {
			select {
			case <-ctx.Done():
				return ctx.Err()
			case <-time.After(samplePause):
			}
		}
		var refs []job.Ref
		for _, e := range batch {
			refs, w.Seen[w.key(e)].Tried = append(refs, job.Ref{ID: e.ID}), w.Now()
		}
		records, err := w.Accounting.Lookup(ctx, refs)
		if err != nil {
			return err
		}
		records = slices.DeleteFunc(records, func(j *job.Job) bool {
			return j.State != job.Running || !slices.Contains(refs, job.Ref{ID: j.ID})
		})
		sampler.Sample(ctx, records)
		for _, j := range records {
			w.judge(batch[slices.Index(refs, job.Ref{ID: j.ID})], j)
		}
		w.Sampled += len(batch)
	}
	return nil
}

func (w *idleWatch) judge(e *sched.Entry, sampled *job.Job) {
	seen := w.Seen[w.key(e)]
	if sampled.SampledAt.IsZero() {
		return
	}
	seen.add(sampled.Usage(), sampled.Start, sampled.SampledAt)
	idle := &IdleJob{e, seen.idleFor(seen.CPUSince, w.After), seen.idleFor(seen.GPUSince, w.After), Due}
	if slices.Contains(w.policy.OptOut, e.User) {
		idle.Status = OptedOut
	}
	if idle.CPUIdle+idle.GPUIdle > 0 {
		w.Jobs = append(w.Jobs, idle)
	}
}

// send gives each owner one mail for all their jobs.
func (w *idleWatch) send(ctx context.Context) error {
	byOwner := map[string][]*IdleJob{}
	for _, idle := range w.Jobs {
		if idle.Status == Due {
			byOwner[idle.User] = append(byOwner[idle.User], idle)
		}
	}
	for _, owner := range slices.Sorted(maps.Keys(byOwner)) {
		status := w.deliver(ctx, owner, w.WriterFor(w.cluster).IdleJobs(byOwner[owner]))
		for _, idle := range byOwner[owner] {
			idle.Status, w.Seen[w.key(idle.Entry)].IsTold = status, status != NotSent
		}
		if err := w.ledger.save(watchName, w.watch); err != nil {
			return err
		}
	}
	return cmp.Or(w.ledger.save(watchName, w.watch), w.courier.Tally.Err())
}
