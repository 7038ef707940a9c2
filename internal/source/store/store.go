// Package store keeps accounting records in SQLite or PostgreSQL, with the spans of time for which it has them all,
// and package usage's summaries of whole days and months. It never calls Slurm: package history fills it.
//
// Each record is one row: the few columns that select it, and a compact encoding of the job with its steps.
// The two back ends share every statement; dialect.go has all that differs.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/units"
)

// The kinds of failure, for errors.Is.
var (
	ErrAbsent   = errors.New("it does not exist")
	ErrLocked   = errors.New("another process holds it")
	ErrFull     = errors.New("the disk or your quota is full")
	ErrReadOnly = errors.New("it cannot be written")
	ErrDamaged  = errors.New("it is damaged")
	ErrForeign  = errors.New("it is not an sfit store")
	ErrNewer    = errors.New("a newer sfit has upgraded it")
	// ErrUnreadable, ErrOlder and ErrInterrupted stop only those who may not write.
	ErrUnreadable  = errors.New("you may not read it")
	ErrOlder       = errors.New("an older sfit wrote it")
	ErrInterrupted = errors.New("a write to it was cut short")
	// ErrOtherHost is a file that two hosts could damage.
	ErrOtherHost = errors.New("locks do not reach other hosts on its file system")
)

// Error is any failure of a store. Its message says what to do.
type Error struct {
	// Store is the store's name, with no password.
	Store string
	Cause error
}

func (e *Error) Unwrap() error { return e.Cause }

func (e *Error) Error() string {
	remedy := ""
	switch {
	case errors.Is(e.Cause, ErrAbsent):
		remedy = ": fill it with `sfit sync`"
	case errors.Is(e.Cause, ErrLocked):
		remedy = ": try again in a moment"
	case errors.Is(e.Cause, ErrFull):
		remedy = ": make room, or name another place with --store"
	case errors.Is(e.Cause, ErrReadOnly):
		remedy = ": only its owner can sync it; check its permissions, or read it as it is with --offline"
	case errors.Is(e.Cause, ErrUnreadable):
		remedy = ": ask its owner to share it with you, or name another store with --store"
	case errors.Is(e.Cause, ErrOlder), errors.Is(e.Cause, ErrInterrupted):
		remedy = ": its owner's next `sfit sync` mends that"
	case errors.Is(e.Cause, ErrOtherHost):
		remedy = ": work on that host, remove that link if it no longer does, or name another store with --store"
	case errors.Is(e.Cause, ErrDamaged) && IsServer(e.Store):
		remedy = ": restore it from a backup, or name another with --store"
	case errors.Is(e.Cause, ErrDamaged):
		remedy = ": sfit writes nothing more to it; move it aside, or name another with --store"
	case errors.Is(e.Cause, ErrForeign):
		remedy = ": sfit leaves it as it is; move it aside, or name another with --store"
	case errors.Is(e.Cause, ErrNewer):
		remedy = ": update sfit, or name another store with --store"
	}
	return fmt.Sprintf("the store %s cannot be used, since %v%s", e.Store, e.Cause, remedy)
}

// Options says how to open a store.
type Options struct {
	// Create makes the store if there is none.
	Create bool
	// Patience is how long to wait for a lock or a connection. Zero means a minute.
	Patience time.Duration
	// Now tells whether a job's --begin has come. If it is nil, the real clock does.
	Now func() time.Time
}

// Store is an open store. It is safe for concurrent use, also by several processes and hosts.
type Store struct {
	db *sql.DB
	dialect
	name    string
	options Options
	readers *readerDrain
	sound   *soundness

	isReadOnly bool
	recent     *recent
}

// Open opens the store at a file's path or a postgres:// URL, and brings its schema up to date if it may.
func Open(ctx context.Context, location string, options Options) (*Store, error) {
	if options.Patience == 0 {
		options.Patience = time.Minute
	}
	if options.Now == nil {
		options.Now = time.Now
	}
	s := &Store{dialect: sqlite, name: Name(location), options: options, sound: &soundness{}}
	if IsServer(location) {
		s.dialect = postgres
	} else {
		s.readers, s.sound.mark = newReaderDrain(time.Second/2), resolved(location)+"-damaged"
	}
	var err error
	s.db, err = s.connect(location, options)
	if err != nil {
		return nil, s.failure(ctx, err)
	}
	s.isReadOnly, err = s.lacksWriting(ctx, s.alone(), location)
	if err == nil {
		err = s.migrate(ctx, len(migrations), options.Create)
	}
	if err != nil {
		return nil, errors.Join(s.failure(ctx, err), s.db.Close())
	}
	return s, nil
}

// Close closes the store.
func (s *Store) Close() error { return s.db.Close() }

// Name returns the store's place, for messages.
func (s *Store) Name() string { return s.name }

// IsShared reports whether the store is on a server, where others may write to it too.
func (s *Store) IsShared() bool { return IsServer(s.name) }

// Size returns the bytes that the store takes.
func (s *Store) Size(ctx context.Context) (_ units.Bytes, err error) {
	var size int64
	err = s.alone().one(ctx, s.sizeQuery, nil, &size)
	return units.Bytes(size), s.failure(ctx, err)
}

// failure makes an *Error of any error but an interruption.
func (s *Store) failure(ctx context.Context, err error) error {
	if _, explained := errors.AsType[*Error](err); err == nil || explained {
		return err
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	err = s.classify(err)
	if s.isReadOnly && errors.Is(err, ErrReadOnly) { // no write has been tried
		err = ErrUnreadable
	} else if errors.Is(err, ErrDamaged) && !s.isReadOnly {
		s.sound.markDamaged()
	}
	return &Error{s.name, err}
}

// session runs statements written with ? for each argument, in a transaction or on their own.
type session struct {
	on interface {
		ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
		QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	}
	*dialect
	now func() time.Time
	// readers is nil in a transaction, which has passed it already.
	readers *readerDrain
	recent  *recent
}

func (s *Store) alone() session { return session{s.db, &s.dialect, s.options.Now, s.readers, s.recent} }

// within runs work in one transaction.
func (s *Store) within(ctx context.Context, options *sql.TxOptions, work func(session) error) error {
	if options == s.snapshot {
		s.readers.enter()
		defer s.readers.leave()
	} else if err := s.CheckBeforeWriting(ctx); err != nil {
		return err
	}
	tx, err := s.db.BeginTx(ctx, options)
	if err != nil {
		return s.failure(ctx, err)
	}
	defer tx.Rollback() //nolint:errcheck // it has been committed, or another error is returned
	if err := s.limitWaits(ctx, tx, s.options.Patience); err != nil {
		return s.failure(ctx, err)
	}
	if err := work(session{tx, &s.dialect, s.options.Now, nil, s.recent}); err != nil {
		return s.failure(ctx, err)
	}
	return s.failure(ctx, tx.Commit())
}

func (s session) exec(ctx context.Context, query string, args ...any) error {
	_, err := s.on.ExecContext(ctx, s.bind(query), args...)
	return err
}

// each scans every row into the places, and calls use after each.
func (s session) each(ctx context.Context, query string, args, places []any, use func() error) error {
	s.readers.enter()
	defer s.readers.leave()
	rows, err := s.on.QueryContext(ctx, s.bind(query), args...)
	if err != nil {
		return err
	}
	defer rows.Close() //nolint:errcheck // Err has told of any failure
	for rows.Next() {
		if err := rows.Scan(places...); err != nil {
			return err
		}
		if err := use(); err != nil {
			return err
		}
	}
	return rows.Err()
}

// one scans a query's only row, if it has one.
func (s session) one(ctx context.Context, query string, args []any, places ...any) error {
	return s.each(ctx, query, args, places, func() error { return nil })
}
