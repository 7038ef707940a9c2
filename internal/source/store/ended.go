package store

import (
	"bytes"
	"context"
	"database/sql"
	"slices"

	"github.com/sfit-hpc/sfit/internal/model/job"
)

// row is an ended record, as it is stored or about to be.
type row struct {
	key
	// id is 0 until the row is stored.
	id     int64
	origin Origin
	job    *job.Job
	data   []byte
}

func newRow(j *job.Job, origin Origin) row {
	return row{key: keyOf(j), origin: origin, job: j, data: encode(j)}
}

func newRows(records []*job.Job, origin Origin) []row {
	rows := make([]row, len(records))
	for i, j := range records {
		rows[i] = newRow(j, origin)
	}
	return rows
}

// began is the first moment at which the record overlaps a window. No window of sacct has a job that has never been
// eligible; but a dump may just lack that column.
func (r *row) began() int64 {
	j := r.job
	switch {
	case j.Eligible.IsZero() && r.origin != Imported:
		return farFuture
	case !j.Start.IsZero() && j.Start.Before(j.WaitingSince()):
		return j.Start.Unix()
	}
	return j.WaitingSince().Unix()
}

func (w *writer) putEnded(ctx context.Context, rows []row) (changes Changes, err error) {
	stored, err := w.attempts(ctx, w.cluster, jobKeys(rows))
	if err != nil {
		return changes, err
	}
	unfinished, err := w.unfinishedSince(ctx)
	if err != nil {
		return changes, err
	}
	var change change
	for i := range rows {
		r := &rows[i]
		finished, isAwaited := unfinished.endedBy(r)
		// A span with steps relies on this job: it stays unfinished until it is fetched whole.
		if isAwaited && r.origin != Steps {
			changes.Unchanged++
			continue
		}
		change.finished = append(change.finished, finished...)
		stored[r.jobKey] = change.put(r, stored[r.jobKey], &changes)
	}
	return changes, w.apply(ctx, &change)
}

func jobKeys(rows []row) []jobKey {
	keys := make([]jobKey, len(rows))
	for i := range rows {
		keys[i] = rows[i].jobKey
	}
	return keys
}

// attempts returns the ended rows of some jobs.
func (s session) attempts(ctx context.Context, cluster string, jobs []jobKey) (map[jobKey][]*row, error) {
	numbers, found := make([]int64, len(jobs)), make(map[jobKey][]*row, len(jobs))
	for i, k := range jobs {
		numbers[i], found[k] = k.number, nil
	}
	slices.Sort(numbers)
	var r row
	var data sql.RawBytes
	places := []any{&r.id, &r.number, &r.part, &r.submit, &r.attempt, &r.origin, &data}
	for some := range slices.Chunk(slices.Compact(numbers), listLength) {
		where := selection{"cluster = ?", []any{column(cluster)}}
		where.amongSorted("number", some)
		query := "SELECT id, number, part, submit, attempt, origin, record FROM sfit_jobs WHERE " + where.text
		err := s.each(ctx, query, where.args, places, func() (err error) {
			if others, isWanted := found[r.jobKey]; isWanted {
				old := r
				old.data = bytes.Clone(data)
				old.job, err = decode(data, cluster)
				found[r.jobKey] = append(others, &old)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}

// change is what putEnded has decided.
type change struct {
	added, removed []*row
	finished       []key
}

// put decides on a record, given the other attempts of its job, and returns them as they then are.
func (c *change) put(r *row, attempts []*row, counts *Changes) []*row {
	var copies, others []*row
	best := r
	for _, old := range attempts {
		if r.isSameAttempt(old) {
			copies, best = append(copies, old), better(best, old)
		} else {
			others = append(others, old)
		}
	}
	switch {
	case len(copies) == 0:
		counts.Added++
	case len(copies) == 1 && best == copies[0]:
		counts.Unchanged++
	default:
		counts.Replaced++
	}
	for _, old := range copies {
		if old != best {
			c.remove(old)
		}
	}
	if !slices.Contains(copies, best) {
		c.added = append(c.added, best)
	}
	return append(others, best)
}

func (c *change) remove(r *row) {
	if r.id == 0 {
		c.added = slices.DeleteFunc(c.added, func(other *row) bool { return other == r })
	} else {
		c.removed = append(c.removed, r)
	}
}

func (w *writer) apply(ctx context.Context, c *change) error {
	for _, k := range slices.Compact(c.finished) {
		const statement = `DELETE FROM sfit_unfinished
			WHERE cluster = ? AND number = ? AND part = ? AND submit = ? AND attempt = ?`
		if err := w.exec(ctx, statement, w.cluster, k.number, k.part, k.submit, k.attempt); err != nil {
			return err
		}
	}
	if len(c.added)+len(c.removed) == 0 {
		return nil
	}
	if err := w.updateSummaries(ctx, c); err != nil {
		return err
	}
	ids := make([]int64, len(c.removed))
	for i, r := range c.removed {
		ids[i] = r.id
	}
	for some := range slices.Chunk(ids, listLength) {
		where := selection{text: "TRUE"}
		among(&where, "id", some)
		if err := w.exec(ctx, "DELETE FROM sfit_jobs WHERE "+where.text, where.args...); err != nil {
			return err
		}
	}
	const into = "sfit_jobs (cluster, number, part, submit, attempt, raw, login, account, began, ended, origin, record)"
	return insert(ctx, w.session, into, "", c.added, func(r *row) []any {
		return append(r.columns(w.cluster), r.job.End.Unix(), int64(r.origin), r.data)
	})
}

// columns returns the values with which both tables of records begin.
func (r *row) columns(cluster string) []any {
	j := r.job
	var raw any
	if j.Raw != 0 && j.Raw != j.ID.Number {
		raw = int64(j.Raw)
	}
	return []any{cluster, r.number, r.part, r.submit, r.attempt, raw, column(j.User), column(j.Account), r.began()}
}
