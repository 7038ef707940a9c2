package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	sqlitedriver "modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"
)

// dialect is all that differs between the back ends.
type dialect struct {
	goose   goose.Dialect
	connect func(location string, options Options) (*sql.DB, error)
	// lacksWriting reports whether the caller may at most read.
	lacksWriting func(ctx context.Context, s session, location string) (bool, error)
	// bind rewrites a statement's placeholders, and types those of a migration.
	bind  func(query string) string
	types []string
	// from names a table, with the index to read it by where the planner needs telling.
	from func(table, index string) string
	// classify turns the driver's errors into this package's kinds, where one fits.
	classify               func(error) error
	tablesQuery, sizeQuery string
	// snapshot starts a transaction that reads one state of the store.
	snapshot *sql.TxOptions
	// limitWaits begins a transaction, where the connection does not carry the limits.
	limitWaits func(ctx context.Context, tx *sql.Tx, patience time.Duration) error
}

var sqlite = dialect{
	goose: goose.DialectSQLite3, connect: connectSQLite, classify: classifySQLite, lacksWriting: isFileReadOnly,
	bind: func(query string) string { return query },
	from: func(table, index string) string { return table + " INDEXED BY " + index }, // it has no statistics
	// Every index ends in the row's id.
	types:       []string{"$ID", "INTEGER PRIMARY KEY", "$BYTES", "BLOB", "$THEN_ID", ""},
	tablesQuery: "SELECT name FROM sqlite_schema WHERE type = 'table'",
	sizeQuery:   "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size",
	snapshot:    &sql.TxOptions{ReadOnly: true},
	limitWaits:  func(context.Context, *sql.Tx, time.Duration) error { return nil },
}

var postgres = dialect{
	goose: goose.DialectPostgres, connect: connectPostgres, classify: classifyPostgres, lacksWriting: isRoleReadOnly,
	bind:        numberPlaceholders,
	from:        func(table, _ string) string { return table },
	types:       []string{"$ID", "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY", "$BYTES", "BYTEA", "$THEN_ID", ", id"},
	tablesQuery: `SELECT tablename FROM pg_tables WHERE schemaname = current_schema() AND tablename LIKE 'sfit\_%'`,
	sizeQuery: `SELECT CAST(sum(pg_total_relation_size(quote_ident(tablename))) AS BIGINT) FROM pg_tables
		WHERE schemaname = current_schema() AND tablename LIKE 'sfit\_%'`,
	snapshot:   &sql.TxOptions{ReadOnly: true, Isolation: sql.LevelRepeatableRead},
	limitWaits: limitPostgresWaits,
}

// IsServer reports whether a location names a PostgreSQL database, as opposed to a file.
func IsServer(location string) bool {
	return strings.HasPrefix(location, "postgres://") || strings.HasPrefix(location, "postgresql://")
}

// Name returns a location as it may be shown: without a password.
func Name(location string) string {
	scheme, _, isURL := strings.Cut(location, "://")
	if !isURL {
		return location
	}
	address, err := url.Parse(location)
	if err != nil || strings.Contains(address.Path+address.RawQuery+address.Fragment, "@") {
		return scheme + "://..."
	}
	return scheme + "://" + address.Host + address.Path
}

func connectSQLite(path string, options Options) (*sql.DB, error) {
	if strings.Contains(path, "://") {
		return nil, errors.New("it is neither a file nor a postgres:// URL")
	}
	path, err := filepath.Abs(path)
	if err == nil {
		err = prepareFile(path, options.Create)
	}
	if err == nil {
		err = thisHost().claim(path)
	}
	if err != nil {
		return nil, err
	}
	// The default rollback journal needs only file locks. WAL needs shared memory, which login nodes lack.
	settings := url.Values{"mode": {"rw"}, "_txlock": {"immediate"}, "_error_rc": {"1"}, "_pragma": {
		fmt.Sprintf("busy_timeout(%d)", options.Patience.Milliseconds()), "synchronous(FULL)", "cache_size(-8000)",
		"temp_store(MEMORY)",
	}}
	db, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path, RawQuery: settings.Encode()}).String())
	if err == nil {
		limitConnections(db)
	}
	return db, err
}

func limitConnections(db *sql.DB) {
	const connections = 8
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
}

// prepareFile makes the file itself, since SQLite would let everyone read it.
func prepareFile(path string, create bool) error {
	const smallestPage = 512 // SQLite would take some shorter files for empty, and overwrite them
	info, err := os.Stat(path)
	switch {
	case err == nil && (!info.Mode().IsRegular() || info.Size() > 0 && info.Size() < smallestPage):
		return ErrForeign
	case errors.Is(err, fs.ErrPermission):
		return ErrUnreadable
	case !errors.Is(err, fs.ErrNotExist):
		return err
	case !create:
		return ErrAbsent
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	return file.Close()
}

func classifySQLite(err error) error {
	if driverErr, ok := errors.AsType[*sqlitedriver.Error](err); ok {
		if driverErr.Code() == codes.SQLITE_READONLY_ROLLBACK {
			return ErrInterrupted
		}
		switch driverErr.Code() & 0xff {
		case codes.SQLITE_BUSY, codes.SQLITE_LOCKED:
			return ErrLocked
		case codes.SQLITE_FULL:
			return ErrFull
		case codes.SQLITE_READONLY, codes.SQLITE_CANTOPEN, codes.SQLITE_PERM:
			return ErrReadOnly
		case codes.SQLITE_CORRUPT:
			return ErrDamaged
		case codes.SQLITE_NOTADB:
			return ErrForeign
		case codes.SQLITE_IOERR:
			return fmt.Errorf("its file system failed, is over quota or has no locks (%w)", err)
		}
	}
	switch {
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return ErrFull
	case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS):
		return ErrReadOnly
	}
	return err
}

func connectPostgres(location string, options Options) (*sql.DB, error) {
	config, err := pgx.ParseConfig(location)
	if err != nil {
		// The driver's message quotes the URL, and with it perhaps a password.
		return nil, errors.New("its URL cannot be read: write postgres://USER@HOST:PORT/DATABASE")
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = options.Patience
	}
	config.RuntimeParams["application_name"] = "sfit"
	// Statements differ in the length of their lists, and are best planned for their own window.
	config.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	db := stdlib.OpenDB(*config)
	limitConnections(db)
	return db, nil
}

// limitPostgresWaits sets the limits in each transaction: a pooler such as PgBouncer refuses them at the start, and
// lends a connection for one transaction only. A host that vanishes in one must not hold up every other sync.
func limitPostgresWaits(ctx context.Context, tx *sql.Tx, patience time.Duration) error {
	const limits = "SET LOCAL lock_timeout = %d; SET LOCAL idle_in_transaction_session_timeout = '60s'"
	_, err := tx.ExecContext(ctx, fmt.Sprintf(limits, patience.Milliseconds()))
	return err
}

func classifyPostgres(err error) error {
	serverErr, fromServer := errors.AsType[*pgconn.PgError](err)
	if !fromServer {
		if _, ok := errors.AsType[*pgconn.ConnectError](err); ok {
			lines := strings.Split(errors.Unwrap(err).Error(), "\n")
			return fmt.Errorf("its server cannot be reached (%s)", lines[len(lines)-1])
		}
		return err
	}
	switch serverErr.Code {
	case "55P03":
		return ErrLocked
	case "53100":
		return ErrFull
	case "25006", "42501":
		return ErrReadOnly
	}
	return fmt.Errorf("its server says: %s", serverErr.Message)
}

func numberPlaceholders(query string) string {
	var numbered strings.Builder
	for count := 1; ; count++ {
		before, after, found := strings.Cut(query, "?")
		numbered.WriteString(before)
		if !found {
			return numbered.String()
		}
		numbered.WriteString("$" + strconv.Itoa(count))
		query = after
	}
}
