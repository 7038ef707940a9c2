package store

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Outcomes is the whole jobs of a window: sums as far as the stored days have them, and records for the rest.
type Outcomes struct {
	Sums *usage.Summary
	// Rest is in the order of Store.Records. It also has the later attempts of the jobs that ran again.
	Rest []*job.Job

	summed map[job.Key]bool
}

// HasSummed reports whether a record of Rest is such a later attempt, which Sums has too.
func (o *Outcomes) HasSummed(j *job.Job) bool { return usage.StandsAlone(j) && o.summed[j.Key()] }

// Outcomes reads a cluster's jobs that a filter selects, from one state of the store. The filter must be one that
// usage.NeededBy accepts.
func (s *Store) Outcomes(ctx context.Context, cluster string, filter *job.Filter) (*Outcomes, error) {
	o := &Outcomes{Sums: usage.New(usage.Request{By: usage.Outcomes}), summed: map[job.Key]bool{}}
	err := s.readSummaries(ctx, cluster, func(cache *summaryCache) error { return o.read(ctx, cache, filter) })
	now := s.options.Now()
	o.Rest = slices.DeleteFunc(o.Rest, func(j *job.Job) bool {
		return !filter.MatchesOwner(j) || !j.Overlaps(filter.Window) || j.IsDeferredAt(now)
	})
	return o, err
}

func (o *Outcomes) read(ctx context.Context, cache *summaryCache, filter *job.Filter) error {
	scope, after := Scope{cache.cluster, filter.Users, filter.Accounts}, filter.Window
	extent, err := cache.extent(ctx, cache.cluster, filter.Window)
	if err != nil {
		return err
	}
	if whole := slices.DeleteFunc(cut(extent, true), func(p piece) bool { return !p.isWhole }); len(whole) > 0 {
		days := units.Window{Since: whole[0].Since, Until: whole[len(whole)-1].Until}
		before := units.Window{Since: filter.Window.Since, Until: days.Since}
		if err := o.addRest(cache.endedWithin(ctx, scope, before)); err != nil {
			return err
		}
		if err := cache.addPieces(ctx, o.Sums, whole, usage.Outcomes, filter); err != nil {
			return err
		}
		if err := o.addSetAside(ctx, cache, days); err != nil {
			return err
		}
		after.Since = days.Until
	}
	if err := o.addRest(cache.ended(ctx, scope, after, false)); err != nil {
		return err
	}
	unfinished, err := cache.unfinished(ctx, scope, filter.Window)
	o.Rest = append(o.Rest, unfinished...)
	return err
}

func (o *Outcomes) addRest(records iter.Seq2[*job.Job, error]) error {
	for j, err := range records {
		if err != nil {
			return err
		}
		o.Rest = append(o.Rest, j)
	}
	return nil
}

// addSetAside adds the records that the days' sums left out, and those of the days that may continue another.
func (o *Outcomes) addSetAside(ctx context.Context, cache *summaryCache, days units.Window) error {
	var wanted []jobKey
	for _, id := range o.Sums.SetAside {
		wanted = append(wanted, keyOf(&job.Job{ID: id, State: job.Cancelled}).jobKey)
	}
	for _, j := range o.Rest {
		if j.State.MayRunAgain() {
			wanted = append(wanted, keyOf(j).jobKey)
		}
	}
	byJob, err := cache.attempts(ctx, cache.cluster, wanted)
	var rows []*row
	for _, attempts := range byJob {
		isElsewhere := func(r *row) bool { return !days.Contains(r.job.End) || r.began() == farFuture }
		rows = append(rows, slices.DeleteFunc(attempts, isElsewhere)...)
	}
	slices.SortFunc(rows, func(a, b *row) int {
		return cmp.Or(a.job.End.Compare(b.job.End), cmp.Compare(a.began(), b.began()), cmp.Compare(a.id, b.id))
	})
	for _, r := range rows {
		o.Rest = append(o.Rest, r.job)
		o.summed[r.job.Key()] = true
	}
	return err
}
