// Package store_test runs the same tests of the store on SQLite and on a real PostgreSQL, against a simulated
// accounting whose clock can be moved by days. Package reports_test has those against real Slurm.
package store_test

import (
	"context"
	"database/sql"
	"flag"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/sfit-hpc/sfit/internal/source/store"
	"github.com/sfit-hpc/sfit/internal/ui/cli"
	"github.com/sfit-hpc/sfit/internal/ui/cli/clitest"
	"github.com/sfit-hpc/sfit/test/lab"
)

func TestMain(m *testing.M) {
	// Each case runs dozens of commands. -rapid.checks asks for more.
	if err := flag.Set("rapid.checks", "20"); err != nil {
		panic(err)
	}
	clitest.Main(m)
}

// backend returns the location of a new, empty store each time.
type backend func() string

func TestSQLite(t *testing.T) {
	t.Parallel()
	dir, count := t.TempDir(), new(atomic.Int64)
	runSuite(t, func() string { return filepath.Join(dir, fmt.Sprint(count.Add(1), " ?#%.db")) })
}

func TestPostgreSQL(t *testing.T) {
	t.Parallel()
	server, count := lab.StartPostgres(t, "fsync=off"), new(atomic.Int64)
	newStore := func() string {
		schema := fmt.Sprint("s", count.Add(1))
		execute(t, server.URL("public"), "CREATE SCHEMA "+schema)
		return server.URL(schema)
	}
	runSuite(t, newStore)
	t.Run("a role that may only read", func(t *testing.T) { testReadOnlyRole(t, newStore) })
	t.Run("a lost connection loses nothing", func(t *testing.T) { testLostConnection(t, newStore()) })
	t.Run("through PgBouncer", func(t *testing.T) {
		s, location := busySite(17, 100), server.StartPgBouncer(t)
		s.expectSyncedWhole(t, location)
		s.now += day
		s.expectSame(t, location, allHours...)
	})
	t.Run("a password is never shown", func(t *testing.T) {
		for _, location := range []string{"postgres://sfit:s3cret@/none?host=" + t.TempDir(),
			"postgres://sfit:s3cret@:port/x", newStore() + "&password=s3cret"} {
			r := newSite().run("sync", "--store", location)
			r.Expect(t, r.Code, "postgres://", "!s3cret")
			if (r.Code == 0) != strings.Contains(location, "password=") {
				t.Errorf("%s: %+v", location, r)
			}
		}
	})
}

func runSuite(t *testing.T, newStore backend) {
	for _, test := range []struct {
		name string
		run  func(*testing.T, backend)
	}{
		{"answers are the same with and without it", testSameAnswers},
		{"and so they are in random histories", testRandomHistories},
		{"jobs that were never eligible", testNeverEligible},
		{"a requeue after a sync", testRequeueAfterSync},
		{"the richer copy wins in any order", testRicherCopyWins},
		{"it says what it lacks", testWhatItLacks},
		{"it stands in while accounting is away", testAccountingAway},
		{"groups come from its days", testGroups},
		{"it fetches only what it lacks", testIncremental},
		{"records that arrive late", testLateRecords},
		{"a stand-in is not kept beside its task", testStandIn},
		{"it outlives a purge", testPurge},
		{"imports", testImports},
		{"several clusters", testClusters},
		{"what is hidden from one viewer is not covered for another", testViewers},
		{"syncs at once", testSyncsAtOnce},
		{"fifty readers during a sync", testReaders},
		{"the newest jobs come first", testNewest},
		{"summaries take in new jobs, and a damaged one is made again", testSummariesStayCurrent},
		{"migrations", testMigrations},
		{"a damaged record", testDamagedRecord},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(t, newStore) })
	}
}

// connect opens a store's database directly.
func connect(t testing.TB, location string) *sql.DB {
	t.Helper()
	driver := "pgx"
	if !store.IsServer(location) {
		driver, location = "sqlite", "file:"+strings.NewReplacer("%", "%25", "?", "%3f", "#", "%23").Replace(location)
	}
	db, err := sql.Open(driver, location)
	check(t, err)
	return db
}

func execute(t testing.TB, location string, statements ...string) {
	t.Helper()
	db := connect(t, location)
	for _, statement := range statements {
		_, err := db.Exec(statement)
		check(t, err)
	}
	check(t, db.Close())
}

func open(t testing.TB, location string) *store.Store {
	t.Helper()
	opened, err := store.Open(t.Context(), location, store.Options{Create: true})
	check(t, err)
	t.Cleanup(func() { check(t, opened.Close()) })
	return opened
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// run runs a whole command on the site, at the site's time.
func (s *site) run(args ...string) clitest.Result { return s.runWith("", args...) }

func (s *site) runWith(stdin string, args ...string) clitest.Result {
	var stdout, stderr strings.Builder
	code := cli.Run(context.Background(), cli.Process{
		Args: append([]string{"sfit"}, args...), Stdin: strings.NewReader(stdin), Stdout: &stdout, Stderr: &stderr, Runner: s,
		Now: s.clock,
	})
	return clitest.Result{Stdout: stdout.String(), Stderr: stderr.String(), Code: code}
}

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// expectSame checks that a command succeeds, and prints through the store what it does without.
func (s *site) expectSame(t failer, location string, args ...string) {
	t.Helper()
	expectEqual(t, s.run(append(args, "--store", location)...), s.run(append(args, "--no-store")...), args)
}

func expectEqual(t failer, got, want clitest.Result, args []string) {
	t.Helper()
	if want.Code != 0 || got.Code != 0 ||
		got.Stderr != want.Stderr && !strings.Contains(got.Stderr, "Slurm was not asked") {
		t.Fatalf("%q: exit code %d with the store and %d without:\n%s\n%s", args, got.Code, want.Code, got.Stderr,
			want.Stderr)
	}
	gotLines, wantLines := strings.Split(got.Stdout, "\n"), strings.Split(want.Stdout, "\n")
	if args[0] == "export" { // it streams its rows in no fixed order
		slices.Sort(gotLines)
		slices.Sort(wantLines)
	}
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			t.Fatalf("%q, line %d of %d and %d:\n with the store: %s\n        without: %s", args, i+1, len(gotLines),
				len(wantLines), gotLines[i], wantLines[i])
		}
	}
	if len(gotLines) != len(wantLines) {
		t.Fatalf("%q: %d lines with the store, %d without", args, len(gotLines), len(wantLines))
	}
}
