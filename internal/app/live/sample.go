package live

import (
	"context"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

const (
	// largestArray is the most running tasks that one call of sstat is asked for. It visits their nodes one by one.
	largestArray = 64
	// promptAnswer is how long the jobs that have answered wait for the others.
	promptAnswer = 2 * time.Second
	// accountingPatience is short, since the figures now can do without accounting.
	accountingPatience = 3 * time.Second
)

// NoSteps is the Failure of a job that has just ended, is an empty allocation, or runs where nothing is measured.
const NoSteps = "Slurm measures no running step of it"

// answer is what one call of sstat brought.
type answer struct {
	asked job.Number
	steps map[job.Number][]job.Step
	at    time.Time
	err   error
}

// Sample makes up to so many calls of sstat, for the rows that have waited longest, and returns how many it made.
// It calls progress when the prompt answers are in, and again after any late ones.
func (m *Monitor) Sample(ctx context.Context, rows []*Row, calls int, progress func()) int {
	targets := m.choose(rows, calls)
	answers := make(chan answer, len(targets))
	for _, raw := range targets {
		m.tracks[raw].tried = m.Now()
		go func() {
			steps, err := m.Client.SampleJob(ctx, raw)
			answers <- answer{raw, steps, m.Now(), err}
		}()
	}
	for left := len(targets); left > 0; {
		batch := []answer{<-answers}
		for late := time.After(promptAnswer); len(batch) < left && late != nil; {
			select {
			case next := <-answers:
				batch = append(batch, next)
			case <-late:
				late = nil
			}
		}
		left -= len(batch)
		m.apply(ctx, batch)
		progress()
	}
	return len(targets)
}

// choose gives each row a turn before any array has a second.
func (m *Monitor) choose(rows []*Row, calls int) []job.Number {
	if m.failure != nil {
		return nil
	}
	type turn struct {
		due  []*track
		last time.Time
	}
	var turns []turn
	for _, row := range rows {
		if due, last := m.dueOf(row); len(due) > 0 {
			turns = append(turns, turn{due, last})
		}
	}
	slices.SortStableFunc(turns, func(a, b turn) int { return a.last.Compare(b.last) })
	var chosen []job.Number
	for pass := range calls {
		for _, t := range turns {
			if len(chosen) < calls && pass < len(t.due) && !slices.Contains(chosen, t.due[pass].entry.Raw) {
				chosen = append(chosen, t.due[pass].entry.Raw)
			}
		}
	}
	return chosen
}

// dueOf returns the row's jobs that may be sampled again, the longest waiting first, and when the row last had a turn.
func (m *Monitor) dueOf(row *Row) (due []*track, last time.Time) {
	running := 0
	for _, r := range row.Members() {
		t := m.tracks[r.Raw]
		if t == nil {
			continue
		}
		running++
		if t.tried.After(last) {
			last = t.tried
		}
		if t.tried.Before(m.readAt) && m.Now().Sub(t.tried) >= shortestSpan {
			due = append(due, t)
		}
	}
	// The task that has the array's own number brings all the others.
	whole := m.tracks[row.ID.Number]
	if row.IsArray() && running <= largestArray && slices.Contains(due, whole) && whole.use.Failure == "" {
		return []*track{whole}, last
	}
	slices.SortStableFunc(due, func(a, b *track) int { return a.tried.Compare(b.tried) })
	return due, last
}

func (m *Monitor) apply(ctx context.Context, answers []answer) {
	records := m.recordsOf(ctx, answers)
	for _, a := range answers {
		for raw, steps := range a.steps {
			if t := m.tracks[raw]; t != nil && a.at.Sub(t.use.At) >= shortestSpan && slices.ContainsFunc(steps, isMeasured) {
				j := t.entry.Job()
				j.Elapsed = units.KnownIf(j.Elapsed.Or(0)+a.at.Sub(m.readAt), j.Elapsed.IsKnown())
				t.use, t.tried = t.use.next(j, records[raw], steps, a.at), a.at
			}
		}
		if t := m.tracks[a.asked]; !slices.ContainsFunc(a.steps[a.asked], isMeasured) {
			stale := *t.use
			stale.Failure = NoSteps
			if a.err != nil {
				stale.Failure = a.err.Error()
			}
			t.use = &stale
		}
	}
}

func isMeasured(step job.Step) bool { return step.IsSampled() }

// recordsOf asks accounting after sstat, so that a step which ends in between is still counted once.
// The slower accounting is, the longer it is left alone.
func (m *Monitor) recordsOf(ctx context.Context, answers []answer) map[job.Number]*job.Job {
	var refs []job.Ref
	for _, a := range answers {
		for raw := range a.steps {
			if t := m.tracks[raw]; t != nil {
				refs = append(refs, job.Ref{ID: t.entry.ID})
			}
		}
	}
	asked := m.Now()
	if len(refs) == 0 || asked.Before(m.accountingAfter) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, accountingPatience)
	defer cancel()
	found, err := m.Accounting.Lookup(ctx, refs)
	const rest = 20
	if took := m.Now().Sub(asked); took > time.Second {
		m.accountingAfter = asked.Add(rest * took)
	}
	if err != nil {
		return nil
	}
	records := map[job.Number]*job.Job{}
	for _, record := range found {
		if t := m.tracks[record.Raw]; t != nil && record.Start.Equal(t.entry.Start) {
			records[record.Raw] = record
		}
	}
	return records
}
