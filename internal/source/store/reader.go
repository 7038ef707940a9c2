package store

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// IsReadOnly reports whether the caller may only read the store, as staff may a site's. Every write is then refused
// before it reaches the database, and sums that are not stored are made in memory.
func (s *Store) IsReadOnly() bool { return s.isReadOnly }

// A write needs the folder too, for its journal.
func isFileReadOnly(_ context.Context, _ session, path string) (bool, error) {
	mayWrite := func(path string) bool { return unix.Access(path, unix.W_OK) == nil }
	path = resolved(path)
	return !mayWrite(path) || !mayWrite(filepath.Dir(path)), nil
}

// A standby's transactions are read-only, whatever the role may do.
func isRoleReadOnly(ctx context.Context, s session, _ string) (isReadOnly bool, _ error) {
	const query = `SELECT current_setting('transaction_read_only') = 'on'
		OR NOT coalesce(has_table_privilege(to_regclass('sfit_clusters'), 'INSERT'), true)`
	err := s.one(ctx, query, nil, &isReadOnly)
	return isReadOnly, err
}

// recent is what a reader has fetched itself: every record of a scope that overlaps the time from a moment on.
type recent struct {
	since time.Time
	rows  []row
}

// WithRecent returns the store as it would be after a sync of some records, which must be all those of a scope from
// a moment on. They stay in memory, among the unfinished ones. The result is for that scope only, and is not closed.
func (s *Store) WithRecent(since time.Time, records []*job.Job) *Store {
	with := *s
	with.recent = &recent{since, newRows(records, Steps)}
	return &with
}

// replace puts the recent records in the place of the unfinished ones that they cover. It leaves out those that the
// store has as ended, which its owner may have written a moment ago.
func (r *recent) replace(ctx context.Context, s session, cluster string, stored []*job.Job) ([]*job.Job, error) {
	covered := units.Window{Since: r.since}
	records := slices.DeleteFunc(stored, func(j *job.Job) bool { return j.End.IsZero() || covered.Contains(j.End) })
	ended, err := s.attempts(ctx, cluster, jobKeys(r.rows))
	for i := 0; i < len(r.rows) && err == nil; i++ {
		if fresh := &r.rows[i]; !slices.ContainsFunc(ended[fresh.jobKey], fresh.hasEndedAs) {
			var j *job.Job
			j, err = decode(fresh.data, cluster) // a copy, since readers link and sample what they get
			records = append(records, j)
		}
	}
	if err != nil {
		return nil, err
	}
	return records, nil
}
