package store

import (
	"context"
	"database/sql"
	"slices"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Unfinished returns the records of a scope that may still change and overlap a window, as they were last seen.
func (s *Store) Unfinished(ctx context.Context, scope Scope, window units.Window) ([]*job.Job, error) {
	records, err := s.alone().unfinished(ctx, scope, window)
	return records, s.failure(ctx, err)
}

// AllUnfinished also returns those that no window has, as they are not eligible.
func (s *Store) AllUnfinished(ctx context.Context, scope Scope) ([]*job.Job, error) {
	records, err := s.alone().unfinishedWhere(ctx, scope.Cluster, scope.selection())
	return records, s.failure(ctx, err)
}

func (s session) unfinished(ctx context.Context, scope Scope, window units.Window) ([]*job.Job, error) {
	where, now := scope.selection(), s.now()
	where.and("began < ?", endOf(window))
	records, err := s.unfinishedWhere(ctx, scope.Cluster, where)
	if err == nil && s.recent != nil {
		records, err = s.recent.replace(ctx, s, scope.Cluster, records)
	}
	return slices.DeleteFunc(records, func(j *job.Job) bool { return !j.Overlaps(window) || j.IsDeferredAt(now) }), err
}

func (s session) unfinishedWhere(ctx context.Context, cluster string, where selection) ([]*job.Job, error) {
	query := "SELECT record FROM sfit_unfinished WHERE " + where.text + " ORDER BY submit, number, part, attempt DESC"
	return s.records(ctx, cluster, query, where.args)
}

func (s session) records(ctx context.Context, cluster, query string, args []any) ([]*job.Job, error) {
	var records []*job.Job
	var data sql.RawBytes
	err := s.each(ctx, query, args, []any{&data}, func() error {
		j, err := decode(data, cluster)
		records = append(records, j)
		return err
	})
	if err != nil {
		return nil, err
	}
	return records, nil
}

// unfinishedSince has the moment from which each unfinished record overlaps a window.
type unfinishedSince map[key]int64

func (w *writer) unfinishedSince(ctx context.Context) (unfinishedSince, error) {
	since := unfinishedSince{}
	var k key
	var began int64
	const query = "SELECT number, part, submit, attempt, began FROM sfit_unfinished WHERE cluster = ?"
	places := []any{&k.number, &k.part, &k.submit, &k.attempt, &began}
	return since, w.each(ctx, query, []any{w.cluster}, places, func() error {
		since[k] = began
		return nil
	})
}

// endedBy returns the keys under which an ended record was unfinished, and whether its windows have it so.
func (u unfinishedSince) endedBy(r *row) (keys []key, isAwaited bool) {
	for _, k := range []key{{r.jobKey, r.submit, 0}, r.key} {
		if began, exists := u[k]; exists {
			keys, isAwaited = append(keys, k), isAwaited || began <= r.began()
		}
	}
	// An array's last task takes the place of the record of those that were not eligible.
	rest := key{jobKey{r.number, int64(job.Remainder)}, r.submit, 0}
	if u[rest] == farFuture && r.job.Raw == r.job.ID.Number {
		keys = append(keys, rest)
	}
	return keys, isAwaited
}

// requeuedSince returns those of some new records that rewrite a final one. They need no time to settle.
func (w *writer) requeuedSince(ctx context.Context, rows []row) ([]row, error) {
	rows = slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return r.job.State != job.Requeued })
	ended, err := w.attempts(ctx, w.cluster, jobKeys(rows))
	return slices.DeleteFunc(rows, func(r row) bool { return !slices.ContainsFunc(ended[r.jobKey], r.rewrites) }), err
}

func (r *row) hasEndedAs(ended *row) bool {
	return ended.key == r.key || ended.submit == r.submit && ended.job.Start.Equal(r.job.Start) && r.job.HasStarted()
}

func (w *writer) putUnfinished(ctx context.Context, rows []row, present *Present) error {
	// A sync that ran beside this one may have seen the end of a job that this one saw running.
	ended, err := w.attempts(ctx, w.cluster, jobKeys(rows))
	if err != nil {
		return err
	}
	seen := map[key]bool{}
	rows = slices.DeleteFunc(rows, func(r row) bool {
		isRepeated := seen[r.key]
		seen[r.key] = true
		return isRepeated || slices.ContainsFunc(ended[r.jobKey], r.hasEndedAs)
	})
	conflict := ` ON CONFLICT (cluster, number, part, submit, attempt) DO UPDATE
		SET login = excluded.login, account = excluded.account, began = excluded.began,
		generation = excluded.generation, record = excluded.record`
	if present == nil {
		// Only a view of the present replaces a row. Others just see to it that the job is in its windows.
		conflict += " WHERE excluded.began < sfit_unfinished.began"
	} else if err := w.forgetUnfinished(ctx, present); err != nil {
		return err
	}
	return insert(ctx, w.session, "sfit_unfinished", conflict, rows, func(r row) []any {
		return append(r.columns(w.cluster), w.generation, r.data)
	})
}

func (w *writer) forgetUnfinished(ctx context.Context, present *Present) error {
	where := present.Scope.selection()
	where.and("generation <= ?", present.Generation)
	if err := w.exec(ctx, "DELETE FROM sfit_unfinished WHERE "+where.text, where.args...); err != nil {
		return err
	}
	for _, o := range present.Scope.owners() {
		err := w.exec(ctx, `INSERT INTO sfit_scopes (cluster, login, account, synced) VALUES (?, ?, ?, ?)
			ON CONFLICT (cluster, login, account) DO UPDATE SET synced = excluded.synced`,
			w.cluster, o.login, o.account, present.At.Unix())
		if err != nil {
			return err
		}
	}
	return nil
}
