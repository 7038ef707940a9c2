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
	known  int
}

func newRow(j *job.Job, origin Origin) row {
	r := row{key: keyOf(j), origin: origin, job: j}
	r.data, r.known = encode(j)
	return r
}

// replaces reports whether a record is a better one of the same attempt. Slurm's whole answer is always right,
// unless it has purged steps since.
func (r *row) replaces(old *row) bool {
	if len(r.job.Steps) < len(old.job.Steps) || r.job.StepsLost && !old.job.StepsLost {
		return false
	}
	if r.origin == Steps {
		return old.origin != Steps || !bytes.Equal(r.data, old.data)
	}
	return len(r.job.Steps) > len(old.job.Steps) || old.origin != Steps && r.known > old.known
}

// isShifted reports whether two records are one attempt, with times that a dump gave in another time zone.
func (r *row) isShifted(other *row) bool {
	const zoneStep, widest = 15 * 60, 26 * 3600
	shift := r.submit - other.submit
	return (r.origin == Imported || other.origin == Imported) && shift%zoneStep == 0 && max(shift, -shift) <= widest &&
		r.job.State == other.job.State && r.job.User == other.job.User && r.job.End.Unix()-other.job.End.Unix() == shift
}

func (w *writer) putEnded(ctx context.Context, rows []row) (changes Changes, err error) {
	stored, err := w.attempts(ctx, w.cluster, jobKeys(rows))
	if err != nil {
		return changes, err
	}
	unfinished, err := w.unfinishedKeys(ctx)
	if err != nil {
		return changes, err
	}
	var change change
	for i := range rows {
		r := &rows[i]
		running := key{r.jobKey, r.submit, 0}
		if unfinished[running] || unfinished[r.key] {
			if r.origin != Steps { // a span with steps relies on this job: it stays unfinished until it is fetched whole
				changes.Unchanged++
				continue
			}
			change.finished = append(change.finished, running, r.key)
		}
		at := slices.IndexFunc(stored[r.jobKey], func(old *row) bool { return old.key == r.key || r.isShifted(old) })
		switch {
		case at < 0:
			stored[r.jobKey] = append(stored[r.jobKey], r)
			changes.Added++
		case r.replaces(stored[r.jobKey][at]):
			change.remove(stored[r.jobKey][at])
			stored[r.jobKey][at] = r
			changes.Replaced++
		default:
			changes.Unchanged++
			continue
		}
		change.added = append(change.added, r)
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
				old.job, old.known, err = decode(data, cluster)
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
	if len(c.added) == 0 {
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
	return []any{cluster, r.number, r.part, r.submit, r.attempt, raw, column(j.User), column(j.Account), began(j)}
}
