package store

import (
	"context"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/units"
)

// MarkPurged records that a scope lacks jobs in a window, for the answers that cannot ask Slurm about it.
func (s *Store) MarkPurged(ctx context.Context, scope Scope, window units.Window) error {
	return s.write(ctx, scope.Cluster, func(w *writer) error {
		return w.cover(ctx, &Coverage{Scope: scope, Window: window}, purged)
	})
}

// PurgedBefore returns the end of the last such time that a scope has in a window, or the zero time.
func (s *State) PurgedBefore(scope Scope, window units.Window) (before time.Time) {
	for _, c := range s.spans {
		isShared := func(o owner) bool {
			return (o.login == "" || c.login == "" || o.login == c.login) &&
				(o.account == "" || c.account == "" || o.account == c.account)
		}
		overlaps := c.until > window.Since.Unix() && c.since < endOf(window)
		if c.origin == purged && overlaps && c.until > before.Unix() && slices.ContainsFunc(scope.owners(), isShared) {
			before = time.Unix(c.until, 0)
		}
	}
	return before
}
