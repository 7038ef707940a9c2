package scheduler

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/queue"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// historyPatience is short, since an explanation can do without history.
const historyPatience = 4 * time.Second

// situation returns the whole queue, as far as the caller may see it.
func (r *reader) situation(ctx context.Context) (*queue.Situation, error) {
	s := &queue.Situation{Cluster: r.client.Cluster}
	var queueErr, factsErr error
	together(
		func() { s.Queue, queueErr = r.client.Queue(ctx, slurm.QueueQuery{Version: r.version(ctx)}) },
		func() {
			if s.Facts, factsErr = r.facts(ctx); factsErr == nil {
				s.IsWhole = r.sight(ctx, &s.Facts, "jobs").Everything
			}
		},
	)
	s.Now = r.now()
	if queueErr == nil && s.Facts.IsKnown() && !s.IsWhole {
		r.notes.Add("This cluster hides other people's jobs (PrivateData), so places in the queue are unknown.")
	}
	return s, cmp.Or(queueErr, factsErr)
}

// explain explains entries of the situation's queue. It asks only for what their reasons call for, and a source that
// fails costs only its own figures.
func (r *reader) explain(ctx context.Context, s *queue.Situation, entries []*sched.Entry) []queue.Explanation {
	wants := wantsOf(entries)
	if r.isConfined {
		wants.limitsOf, wants.waitsIn, wants.ended = nil, nil, nil
	}
	if wants.freshFacts { // a partition's state and limits change, and the cached ones may be an hour old
		text, err := r.client.Describe(ctx)
		r.note(ctx, "partitions", err)
		if err == nil {
			s.Facts = text.Facts()
		}
	}
	var tasks []func()
	ask := func(isWanted bool, what string, task func() error) {
		if isWanted {
			tasks = append(tasks, func() { r.note(ctx, what, task()) })
		}
	}
	policy := limits.PolicyOf(&s.Facts)
	// A partition's lists of accounts go by the tree of accounts, whether or not limits are enforced.
	ask(len(wants.limitsOf) > 0 && (policy.IsEnforced || wants.freshFacts), "limits", func() (err error) {
		s.Limits, err = r.rules(ctx, &s.Facts, wants.limitsOf...)
		return err
	})
	ask(len(wants.prioritiesIn) > 0 && policy.CountsUse, "priorities", func() (err error) {
		s.Priorities, err = r.client.Priorities(ctx, wants.prioritiesIn)
		return err
	})
	ask(wants.nodes, "nodes", func() (err error) { s.NodeStates, err = r.client.NodeStatuses(ctx); return err })
	ask(wants.reservations, "reservations",
		func() (err error) { s.Reservations, err = r.client.Reservations(ctx); return err })
	ask(wants.licences, "licences", func() (err error) { s.Licences, err = r.client.Licences(ctx); return err })
	tasks = append(tasks, func() { r.readHistory(ctx, s, &wants) })
	together(tasks...)

	explanations := make([]queue.Explanation, len(entries))
	for i, e := range entries {
		explanations[i] = s.Explain(e)
	}
	return explanations
}

func (r *reader) note(ctx context.Context, what string, err error) {
	if err != nil && ctx.Err() == nil {
		r.notes.AddMissing("The figures of " + what + " are missing: " + err.Error())
	}
}

// wants is what some explanations need.
type wants struct {
	freshFacts, nodes, reservations, licences bool
	limitsOf, prioritiesIn, waitsIn           []string
	ended                                     []job.Ref
}

func wantsOf(entries []*sched.Entry) wants {
	var w wants
	for _, e := range entries {
		if e.State.IsWaiting() {
			w.add(e)
		}
	}
	for _, names := range []*[]string{&w.limitsOf, &w.prioritiesIn, &w.waitsIn} {
		slices.Sort(*names)
		*names = slices.Compact(*names)
	}
	return w
}

func (w *wants) add(e *sched.Entry) {
	family := e.Reason.Family()
	switch family {
	case sched.Queueing:
		w.prioritiesIn = append(w.prioritiesIn, e.Partitions()...)
		w.nodes, w.reservations, w.licences = true, true, w.licences || e.Licenses != ""
	case sched.OwnCondition:
		w.reservations = w.reservations || e.Reservation != ""
	case sched.NeedsPerson:
		w.freshFacts = w.freshFacts || e.Reason.IsRefusal()
		if e.Reason == "JobHeldUser" && e.ID.InArray() { // its pilots may have failed
			w.ended = append(w.ended, job.Ref{ID: job.ID{Number: e.ID.Number}})
		}
	case sched.PartitionBar, sched.NodesAway:
		w.freshFacts, w.nodes, w.reservations = true, true, true
	default:
	}
	if family != sched.Unknown && (family != sched.NeedsPerson || e.Reason.IsRefusal()) {
		w.limitsOf = append(w.limitsOf, e.User)
	}
	if family == sched.Queueing || family == sched.LimitInUse || family == sched.NodesAway ||
		family == sched.OwnCondition {
		w.waitsIn = append(w.waitsIn, e.Partitions()...)
	}
	dependencies, _ := e.Dependencies()
	for _, d := range dependencies {
		if d.HasFailed && d.On.Number != 0 {
			w.ended = append(w.ended, d.On)
		}
	}
}

// readHistory adds how failed dependencies ended, and the waits of recent jobs.
func (r *reader) readHistory(ctx context.Context, s *queue.Situation, w *wants) {
	patient, cancel := context.WithTimeout(ctx, historyPatience)
	defer cancel()
	var endedErr, startedErr error
	if len(w.ended) > 0 {
		s.Ended, endedErr = r.history.Lookup(patient, w.ended)
	}
	if len(w.waitsIn) > 0 {
		window := units.Window{Since: s.Now.Add(-queue.SimilarOver)}
		s.Started, startedErr = history.Collect(patient, r.history,
			history.Query{Filter: job.Filter{Window: window, Partitions: w.waitsIn}, AllocationsOnly: true})
		s.Started = slices.DeleteFunc(s.Started, func(j *job.Job) bool { return !window.Contains(j.Start) })
	}
	switch err := cmp.Or(endedErr, startedErr); {
	case err == nil, ctx.Err() != nil, errors.Is(err, slurm.ErrAccountingOff):
	case patient.Err() != nil:
		r.notes.Add("Slurm's accounting was slow, so what earlier jobs did is left out. " +
			"`sfit wait` shows how long jobs wait.")
	default:
		r.notes.AddFailure("What earlier jobs did is left out", err)
	}
}
