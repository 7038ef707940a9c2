package store_test

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
	"github.com/sfit-hpc/sfit/internal/source/store"
)

func (s *site) syncer(into *store.Store) *history.Syncer {
	return &history.Syncer{Store: into, Slurm: &history.Cluster{Client: &slurm.Client{Runner: s}, Now: s.clock},
		Now: s.clock}
}

var (
	wholeTime = units.Window{Since: time.Unix(epoch, 0)}
	everyone  = history.Order{Scope: store.Scope{Cluster: "sim"}, Window: wholeTime, IsThorough: true}
)

// expectComplete checks what the store has, with no further sync.
func (s *site) expectComplete(t *testing.T, location string) {
	t.Helper()
	for _, args := range [][]string{allJobs, allHours} {
		expectEqual(t, s.run(append(args, "--store", location, "--offline")...), s.run(append(args, "--no-store")...), args)
	}
}

func testViewers(t *testing.T, newStore backend) {
	s, location := busySite(7, 60), newStore()
	s.onlyUser = "ana"
	restricted := s.syncer(open(t, location))
	restricted.Caller, restricted.Hides = "ana", func(context.Context) bool { return true }
	_, err := restricted.Sync(t.Context(), everyone)
	check(t, err)
	s.onlyUser = ""
	s.expectSame(t, location, allJobs...)
}

func testSyncsAtOnce(t *testing.T, newStore backend) {
	s, location := busySite(8, 300), newStore()
	var syncs sync.WaitGroup
	var added atomic.Int64
	for range 4 {
		syncs.Go(func() {
			var outcome struct {
				Added int64 `json:"added_count"`
			}
			r := s.run("sync", "--all", "--json", "--store", location)
			r.Expect(t, 0)
			if r.Code == 0 {
				r.Decode(t, &outcome)
			}
			added.Add(outcome.Added)
		})
	}
	syncs.Wait()
	s.expectComplete(t, location)
	ended := slices.DeleteFunc(slices.Clone(s.attempts), func(a attempt) bool { return a.end >= s.now-600 })
	if int(added.Load()) != len(ended) {
		t.Errorf("the syncs added %d records in all, want %d", added.Load(), len(ended))
	}
}

func testReaders(t *testing.T, newStore backend) {
	s, location := busySite(9, 400), newStore()
	stored := &history.Stored{Store: open(t, location)}
	query := history.Query{Filter: job.Filter{Window: wholeTime}}
	var readers sync.WaitGroup
	var reads atomic.Int64
	syncing, done := context.WithCancel(t.Context())
	for reader := range 50 {
		readers.Go(func() {
			for most := 0; syncing.Err() == nil; reads.Add(1) {
				var err error
				if reader%2 == 0 {
					for _, err = range stored.Newest(t.Context(), query) {
						break
					}
				} else {
					var summaries []*usage.Summary
					summaries, err = history.Summarize(t.Context(), stored, query, usage.Request{By: usage.User})
					if jobs := usage.Total(summaries[0].Rows()).Jobs(); jobs < most || jobs > len(s.attempts) {
						t.Errorf("a reader saw %d jobs after %d, of %d", jobs, most, len(s.attempts))
					} else {
						most = jobs
					}
				}
				if err != nil {
					t.Error(err)
					return
				}
				time.Sleep(50 * time.Millisecond) // leaves the sync some of a small machine
			}
		})
	}
	_, err := s.syncer(open(t, location)).Sync(t.Context(), everyone)
	done()
	readers.Wait()
	check(t, err)
	s.expectComplete(t, location)
	if reads.Load() == 0 {
		t.Error("nothing was read during the sync")
	}
}

func testNewest(t *testing.T, newStore backend) {
	s := busySite(10, 600) // several pages
	syncer := s.syncer(open(t, newStore()))
	_, err := syncer.Sync(t.Context(), everyone)
	check(t, err)
	list := func(records iter.Seq2[*job.Job, error]) (ids []string, ends []int64) {
		for j, err := range records {
			check(t, err)
			ids = append(ids, fmt.Sprint(j.ID, j.State, j.End.Unix()))
			if !j.End.IsZero() && j.End.Before(s.clock().Add(-units.Day)) {
				ends = append(ends, -j.End.Unix())
			}
		}
		return slices.Sorted(slices.Values(ids)), ends
	}
	for _, filter := range []job.Filter{{}, {Users: []string{"ana"}}, {Accounts: []string{"bio"}}} {
		filter.Window = wholeTime
		got, ends := list((&history.Stored{Store: syncer.Store}).Newest(t.Context(), history.Query{Filter: filter}))
		want, _ := list(syncer.Slurm.Records(t.Context(), history.Query{Filter: filter}))
		if len(ends) == 0 || !slices.IsSorted(ends) || !slices.Equal(got, want) {
			t.Fatalf("%+v:\n got %v, ending at %v\nwant %v", filter, got, ends, want)
		}
	}
	if at, err := (&history.Stored{Store: syncer.Store}).LastSync(t.Context(), job.Filter{}); err != nil ||
		!at.Equal(s.clock()) {
		t.Errorf("last sync: %v, %v", at, err)
	}
}

func testMigrations(t *testing.T, newStore backend) {
	s, location := busySite(11, 40), newStore()
	s.run("sync", "--all", "--store", location).Expect(t, 0)
	execute(t, location, "DROP TABLE sfit_summaries", "DELETE FROM sfit_schema WHERE version_id > 1")
	s.expectComplete(t, location)

	execute(t, location, "INSERT INTO sfit_schema (version_id, is_applied) VALUES (99, TRUE)")
	s.run("sync", "--store", location).Expect(t, 1, "a newer sfit has upgraded it to version 99", "update sfit")
	s.expectFallback(t, location, "a newer sfit")
}

// expectFallback checks that Slurm answers in the store's place, with a note.
func (s *site) expectFallback(t *testing.T, location, reason string, commands ...[]string) {
	t.Helper()
	if len(commands) == 0 {
		commands = [][]string{allJobs, allHours}
	}
	for _, args := range commands {
		got := s.run(append(args, "--store", location)...)
		got.Expect(t, 0, "Slurm was asked instead", reason)
		if got.Stdout != s.run(append(args, "--no-store")...).Stdout {
			t.Errorf("%q: the answer differs from Slurm's", args)
		}
	}
}

// The damage lies past the first pages, so some jobs have been given when it is found.
func testDamagedRecord(t *testing.T, newStore backend) {
	s, location := busySite(12, 300), newStore()
	s.run("sync", "--all", "--store", location).Expect(t, 0)
	execute(t, location, "DELETE FROM sfit_summaries", fmt.Sprintf(`UPDATE sfit_jobs SET record = substr(record, 2)
		WHERE id = (SELECT max(id) FROM sfit_jobs WHERE ended BETWEEN %d AND %d)`, epoch+19*day, epoch+20*day))
	s.expectFallback(t, location, "it is damaged")
}

func testSummariesStayCurrent(t *testing.T, newStore backend) {
	s, location := busySite(14, 400), newStore()
	count := func() (summaries int) {
		db := connect(t, location)
		check(t, db.QueryRow("SELECT count(*) FROM sfit_summaries").Scan(&summaries))
		check(t, db.Close())
		return summaries
	}
	s.now = epoch + 10*day
	s.run("sync", "--all", "-S", uts(epoch), "--store", location).Expect(t, 0)
	before := count()
	s.now += 5 * day
	s.expectSame(t, location, allJobs...) // this fetches the new jobs, and makes no summary
	if after := count(); after != before || before == 0 {
		t.Errorf("new jobs left %d of %d summaries", after, before)
	}
	s.expectSame(t, location, allHours...)
	s.expectSame(t, location, "wait", "--by", "user,day", "--csv", "--all", "-S", uts(epoch))

	tomorrow := usage.Day.Around(time.Unix(s.now+day, 0)).Since.Unix()
	execute(t, location, fmt.Sprint("UPDATE sfit_summaries SET summary = substr(summary, 2) WHERE since = ", tomorrow))
	s.now += 5 * day
	s.run("sync", "--store", location).Expect(t, 0)
	s.expectSame(t, location, allHours...)
}

func testLostConnection(t *testing.T, location string) {
	s := busySite(13, 600)
	db := connect(t, location)
	defer func() { check(t, db.Close()) }()
	cutting, stop := context.WithCancel(t.Context())
	var cutter sync.WaitGroup
	cutter.Go(func() {
		const writers = `SELECT pg_terminate_backend(pid) FROM pg_stat_activity
			WHERE application_name = 'sfit' AND backend_xid IS NOT NULL`
		for ; cutting.Err() == nil; time.Sleep(15 * time.Millisecond) {
			if _, err := db.Exec(writers); err != nil {
				t.Error(err)
			}
		}
	})
	for failures := 0; failures < 10; {
		if r := s.run("sync", "--all", "--refresh", "--store", location); r.Code != 0 {
			r.Expect(t, 1, "the store postgres://")
			failures++
		}
	}
	stop()
	cutter.Wait()
	s.run("sync", "--all", "--store", location).Expect(t, 0)
	s.expectComplete(t, location)
}
