package store_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestUnusableFileIsLeftAlone(t *testing.T) {
	t.Parallel()
	s := busySite(20, 200)
	write := func(data []byte) func(string) { return func(path string) { check(t, os.WriteFile(path, data, 0o600)) } }
	for name, c := range map[string]struct {
		make   func(path string)
		reason string
	}{
		"one byte":         {write([]byte("x")), "not an sfit store"},
		"text":             {write(bytes.Repeat([]byte("my thesis\n"), 999)), "not an sfit store"},
		"another database": {func(path string) { execute(t, path, "CREATE TABLE samples (name TEXT)") }, "not an sfit store"},
		"cut short": {func(path string) {
			s.run("sync", "--all", "--store", path).Expect(t, 0)
			check(t, os.Truncate(path, 100<<10))
		}, "it is damaged"},
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "history.db")
			c.make(path)
			before, err := os.ReadFile(path)
			check(t, err)
			s.expectFallback(t, path, c.reason)
			s.run("sync", "--store", path).Expect(t, 1, c.reason, "move it aside")
			if r := s.run("doctor", "--store", path); !strings.Contains(r.Stdout, c.reason) {
				t.Errorf("doctor does not tell:\n%s", r.Stdout)
			}
			if after, err := os.ReadFile(path); err != nil || !bytes.Equal(before, after) {
				t.Errorf("the file was changed (%v)", err)
			}
		})
	}
}

func TestLockedFile(t *testing.T) {
	t.Parallel()
	s, path := busySite(21, 20), filepath.Join(t.TempDir(), "history.db")
	s.run("sync", "--all", "--store", path).Expect(t, 0)
	db := connect(t, path)
	db.SetMaxOpenConns(1)
	_, err := db.Exec("BEGIN EXCLUSIVE")
	check(t, err)
	s.expectFallback(t, path, "another process holds it")
	check(t, db.Close())
	s.expectSame(t, path, allJobs...)
}

func TestStoreFlags(t *testing.T) {
	t.Parallel()
	s, absent := newSite(), filepath.Join(t.TempDir(), "absent.db")
	s.run("sync").Expect(t, 1, "no home directory", "--store")
	s.run("sync", "--no-store").Expect(t, 2, "turned off")
	s.run("sync", "--offline").Expect(t, 2, "--offline")
	s.run("sync", "--store", "mysql://me:s3cret@db/x").Expect(t, 1, "neither a file nor a postgres:// URL", "!s3cret")
	s.run("sync", "--store", t.TempDir()).Expect(t, 1, "not an sfit store")
	s.run("sync", "--store", absent, "-M", "a,b").Expect(t, 2, "one cluster at a time")
	s.run("jobs", "--store", absent, "--offline").Expect(t, 1, "does not exist", "sfit sync")
	// Only advice, which CSV lacks, keeps the caller's history beside a lookup.
	s.run("404", "--csv", "--store", absent).Expect(t, 1, "not found")
	if _, err := os.Stat(absent); err == nil {
		t.Error("a store was made with nothing to keep in it")
	}
}

// The damage lies where a sync would not come upon it.
func TestDamagedFileIsNotWrittenTo(t *testing.T) {
	t.Parallel()
	const oldest = "UPDATE sfit_jobs SET record = substr(record, 2) WHERE ended = (SELECT min(ended) FROM sfit_jobs)"
	for name, c := range map[string]struct {
		damage  func(path string)
		isLarge bool
	}{
		"a record": {damage: func(path string) { execute(t, path, oldest) }},
		"a page": {damage: func(path string) {
			var page, size int64
			db := connect(t, path)
			const root = "SELECT rootpage, page_size FROM sqlite_schema, pragma_page_size WHERE name = 'sfit_summaries'"
			check(t, errors.Join(db.QueryRow(root).Scan(&page, &size), db.Close()))
			data, err := os.ReadFile(path)
			check(t, err)
			clear(data[(page-1)*size : page*size])
			check(t, os.WriteFile(path, data, 0o600))
		}},
		"a record of a large store": {isLarge: true, damage: func(path string) {
			execute(t, path, oldest, "CREATE TABLE ballast AS SELECT zeroblob(9000000)")
		}},
	} {
		t.Run(name, func(t *testing.T) {
			s, path := busySite(22, 100), filepath.Join(t.TempDir(), "history.db")
			s.run("sync", "--all", "--store", path).Expect(t, 0)
			sound, err := os.ReadFile(path)
			check(t, err)
			c.damage(path)
			if c.isLarge { // it is not read whole until a question has met the damage
				s.expectFallback(t, path, "it is damaged", allJobs)
			}
			before, err := os.ReadFile(path)
			check(t, err)
			s.now += day
			s.expectFallback(t, path, "it is damaged")
			s.run("sync", "--store", path).Expect(t, 1, "it is damaged", "writes nothing more")
			if after, err := os.ReadFile(path); err != nil || !bytes.Equal(before, after) {
				t.Errorf("the file was changed (%v)", err)
			}

			check(t, os.WriteFile(path, sound, 0o600))
			s.expectSame(t, path, allJobs...)
		})
	}
}
