package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"

	"github.com/sfit-hpc/sfit/internal/model/units"
)

// alwaysChecked is the size up to which a file is read whole before a process first writes to it. That takes less
// time than a call of sacct. A larger one is checked only once some process has met damage in it.
const alwaysChecked = 8 * units.MiB

// soundness keeps writes away from a damaged file, in which they could spoil what can still be rescued.
type soundness struct {
	// mark is a file beside the store that says that damage was met. A server has none, and looks after itself.
	mark string

	mutex     sync.Mutex
	isChecked bool
}

func (s *soundness) isMarked() bool {
	_, err := os.Stat(s.mark)
	return err == nil
}

func (s *soundness) markDamaged() {
	const text = "sfit met damage in the store beside this file, and checks all of it before writing to it again.\n"
	if s.mark != "" {
		_ = os.WriteFile(s.mark, []byte(text), 0o600) //nolint:errcheck // where this fails, so does a store's journal
	}
}

// CheckBeforeWriting fails if the store is read-only, or is found damaged. Every write calls it; an earlier call
// saves that time.
func (s *Store) CheckBeforeWriting(ctx context.Context) error {
	if s.isReadOnly {
		return &Error{s.name, ErrReadOnly}
	}
	s.sound.mutex.Lock()
	defer s.sound.mutex.Unlock()
	isMarked := s.sound.isMarked()
	if s.sound.mark == "" || s.sound.isChecked && !isMarked {
		return nil
	}
	size, err := s.Size(ctx)
	switch {
	case err != nil:
	case isMarked:
		err = s.check(ctx, "integrity_check")
	case size <= alwaysChecked:
		err = s.check(ctx, "quick_check")
	}
	if err != nil {
		return err
	}
	s.sound.isChecked = true
	if err := os.Remove(s.sound.mark); isMarked && !errors.Is(err, fs.ErrNotExist) {
		return s.failure(ctx, err)
	}
	return nil
}

// check runs one of SQLite's own checks, and then tries each record's checksum. Summaries can be made again.
func (s *Store) check(ctx context.Context, pragma string) error {
	return s.within(ctx, s.snapshot, func(tx session) error {
		var verdict string
		if err := tx.one(ctx, "PRAGMA "+pragma+"(1)", nil, &verdict); err != nil {
			return err
		}
		if verdict != "ok" {
			return fmt.Errorf("%w: SQLite's check of the file fails", ErrDamaged)
		}
		var record sql.RawBytes
		const records = "SELECT record FROM sfit_jobs UNION ALL SELECT record FROM sfit_unfinished"
		return tx.each(ctx, records, nil, []any{&record}, func() error {
			_, err := unseal(record)
			return err
		})
	})
}
