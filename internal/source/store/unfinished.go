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

func (s session) unfinished(ctx context.Context, scope Scope, window units.Window) ([]*job.Job, error) {
	where := scope.selection()
	if !window.Until.IsZero() {
		where.and("began < ?", window.Until.Unix())
	}
	query := "SELECT record FROM sfit_unfinished WHERE " + where.text + " ORDER BY submit, number, part, attempt DESC"
	records, err := s.records(ctx, scope.Cluster, query, where.args)
	return slices.DeleteFunc(records, func(j *job.Job) bool { return !j.Overlaps(window) }), err
}

func (s session) records(ctx context.Context, cluster, query string, args []any) ([]*job.Job, error) {
	var records []*job.Job
	var data sql.RawBytes
	err := s.each(ctx, query, args, []any{&data}, func() error {
		j, _, err := decode(data, cluster)
		records = append(records, j)
		return err
	})
	if err != nil {
		return nil, err
	}
	return records, nil
}

func (w *writer) unfinishedKeys(ctx context.Context) (map[key]bool, error) {
	keys := map[key]bool{}
	var k key
	const query = "SELECT number, part, submit, attempt FROM sfit_unfinished WHERE cluster = ?"
	return keys, w.each(ctx, query, []any{w.cluster}, []any{&k.number, &k.part, &k.submit, &k.attempt}, func() error {
		keys[k] = true
		return nil
	})
}

func (w *writer) putUnfinished(ctx context.Context, batch *Batch) error {
	rows := make([]row, len(batch.Unfinished))
	for i, j := range batch.Unfinished {
		rows[i] = newRow(j, batch.Origin)
	}
	// A sync that ran beside this one may have seen the end of a job that this one saw running.
	ended, err := w.attempts(ctx, w.cluster, jobKeys(rows))
	if err != nil {
		return err
	}
	seen := map[key]bool{}
	rows = slices.DeleteFunc(rows, func(r row) bool {
		isRepeated := seen[r.key]
		seen[r.key] = true
		return isRepeated || slices.ContainsFunc(ended[r.jobKey], func(old *row) bool {
			return old.key == r.key || old.submit == r.submit && old.job.Start.Equal(r.job.Start)
		})
	})
	if batch.Present != nil {
		if err := w.forgetUnfinished(ctx, batch.Present); err != nil {
			return err
		}
	}
	// Only a view of the present replaces a row. Others just see to it that the job is not forgotten.
	conflict := " ON CONFLICT DO NOTHING"
	if batch.Present != nil {
		conflict = ` ON CONFLICT (cluster, number, part, submit, attempt) DO UPDATE
			SET login = excluded.login, account = excluded.account, began = excluded.began,
			generation = excluded.generation, record = excluded.record`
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
