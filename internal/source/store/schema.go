package store

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/pressly/goose/v3"
)

const versionTable = "sfit_schema"

// migrations are numbered from 1, and never change once released. Times are Unix times.
var migrations = []string{`
-- Each write to a cluster's rows first raises its generation, which also keeps other writers out.
CREATE TABLE sfit_clusters (
	cluster TEXT PRIMARY KEY, generation BIGINT NOT NULL, imported BIGINT NOT NULL DEFAULT 0
);

-- One row for each attempt that has ended. See key in write.go.
CREATE TABLE sfit_jobs (
	id $ID, cluster TEXT NOT NULL, number BIGINT NOT NULL, part BIGINT NOT NULL, submit BIGINT NOT NULL,
	attempt BIGINT NOT NULL, raw BIGINT, login TEXT NOT NULL, account TEXT NOT NULL, began BIGINT NOT NULL,
	ended BIGINT NOT NULL, origin BIGINT NOT NULL, record $BYTES NOT NULL
);
CREATE UNIQUE INDEX sfit_jobs_key ON sfit_jobs (cluster, number, part, submit, attempt);
CREATE INDEX sfit_jobs_raw ON sfit_jobs (cluster, raw) WHERE raw IS NOT NULL;
CREATE INDEX sfit_jobs_time ON sfit_jobs (cluster, ended, began$THEN_ID);
CREATE INDEX sfit_jobs_long ON sfit_jobs (cluster, ended, began$THEN_ID) WHERE ended - began > 172800;
CREATE INDEX sfit_jobs_login ON sfit_jobs (cluster, login, ended, began$THEN_ID);
CREATE INDEX sfit_jobs_account ON sfit_jobs (cluster, account, ended, began$THEN_ID);

-- The records that may still change, as they were last seen.
CREATE TABLE sfit_unfinished (
	cluster TEXT NOT NULL, number BIGINT NOT NULL, part BIGINT NOT NULL, submit BIGINT NOT NULL, attempt BIGINT NOT NULL,
	raw BIGINT, login TEXT NOT NULL, account TEXT NOT NULL, began BIGINT NOT NULL, generation BIGINT NOT NULL,
	record $BYTES NOT NULL, PRIMARY KEY (cluster, number, part, submit, attempt)
);

-- The spans for which every record of a scope is in one of those two tables. An empty name stands for all.
CREATE TABLE sfit_coverage (
	cluster TEXT NOT NULL, login TEXT NOT NULL, account TEXT NOT NULL, viewer TEXT NOT NULL, origin BIGINT NOT NULL,
	since BIGINT NOT NULL, until BIGINT NOT NULL,
	PRIMARY KEY (cluster, login, account, viewer, origin, since)
);

-- When each scope was last brought up to the present, and from when sync was asked to keep it.
CREATE TABLE sfit_scopes (
	cluster TEXT NOT NULL, login TEXT NOT NULL, account TEXT NOT NULL, synced BIGINT, kept_since BIGINT,
	PRIMARY KEY (cluster, login, account)
)`, `
-- Summaries of sfit_jobs, which can always be made again. Hosts in different time zones each have their own spans.
CREATE TABLE sfit_summaries (
	cluster TEXT NOT NULL, format BIGINT NOT NULL, dimensions BIGINT NOT NULL, since BIGINT NOT NULL,
	until BIGINT NOT NULL, summary $BYTES NOT NULL,
	PRIMARY KEY (cluster, format, dimensions, since, until)
)`, `
-- Records may now be in format 2, which older releases would take for damage. Those in format 1 stay as they are.
SELECT 1`}

// oldestReadable is the first version with all of today's tables, which can so be read without a migration.
const oldestReadable = 2

// migrate brings the schema up to a version. Each step is one transaction.
func (s *Store) migrate(ctx context.Context, target int, create bool) error {
	// Of two processes that take the same step at once, one fails, and then finds it taken.
	const tries, pause = 5, 200 * time.Millisecond
	for try := 1; ; try++ {
		version, err := s.version(ctx)
		switch {
		case err != nil || version == target:
			return err
		case version > target:
			return fmt.Errorf("%w to version %d, and this one knows version %d", ErrNewer, version, target)
		case version == 0 && (!create || s.isReadOnly):
			return ErrAbsent
		case s.isReadOnly && version < oldestReadable:
			return ErrOlder
		case s.isReadOnly:
			return nil
		}
		err = s.applyMigrations(ctx, target)
		if err == nil || try == tries || slices.Contains(lasting, s.classify(err)) {
			return err
		}
		time.Sleep(pause)
	}
}

// lasting are the failures that trying again does not cure.
var lasting = []error{ErrLocked, ErrFull, ErrReadOnly, ErrDamaged}

func (s *Store) version(ctx context.Context) (version int, err error) {
	var tables []string
	var table string
	err = s.alone().each(ctx, s.tablesQuery, nil, []any{&table}, func() error {
		tables = append(tables, table)
		return nil
	})
	switch {
	case err != nil || len(tables) == 0:
		return 0, err
	case !slices.Contains(tables, versionTable):
		return 0, ErrForeign
	}
	err = s.alone().one(ctx, "SELECT coalesce(max(version_id), 0) FROM "+versionTable, nil, &version)
	return version, err
}

func (s *Store) applyMigrations(ctx context.Context, target int) error {
	steps := make([]*goose.Migration, target)
	for i := range steps {
		steps[i] = goose.NewGoMigration(int64(i+1), &goose.GoFunc{RunTx: func(ctx context.Context, tx *sql.Tx) error {
			if err := s.limitWaits(ctx, tx, s.options.Patience); err != nil {
				return err
			}
			for statement := range strings.SplitSeq(strings.NewReplacer(s.types...).Replace(migrations[i]), ";\n") {
				if _, err := tx.ExecContext(ctx, statement); err != nil {
					return err
				}
			}
			return nil
		}}, nil)
	}
	provider, err := goose.NewProvider(s.goose, s.db, nil,
		goose.WithTableName(versionTable), goose.WithGoMigrations(steps...), goose.WithDisableGlobalRegistry(true))
	if err == nil {
		_, err = provider.Up(ctx)
	}
	return err
}
