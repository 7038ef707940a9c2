package store_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// teller makes up the stories of jobs.
type teller struct {
	*site
	*rand.Rand
}

// eventfulSite has jobs over 12 days that are held, deferred, throttled, cancelled, resized and requeued.
func eventfulSite(seed uint64, submissions int) *site {
	t := teller{newSite(), rand.New(rand.NewPCG(seed, 1))}
	t.minJobAge = 6 * hour
	for i := range submissions {
		a := attempt{
			number: 100 + 10*i, task: -1, user: t.pick("ana", "bruno"), account: t.pick("bio", "physics"), name: "align",
			partition: t.pick("cpu", "gpu"), cpus: 2 << t.IntN(4), submit: epoch + int64(i)*12*day/int64(submissions),
		}
		a.raw = a.number
		if t.IntN(4) == 0 {
			t.tellArray(a)
		} else {
			t.tell(a)
		}
	}
	return t.site
}

func (t teller) pick(choices ...string) string { return choices[t.IntN(len(choices))] }

func (t teller) span() int64 { return 1 + t.Int64N([]int64{60, hour, 8 * hour, 2 * day}[t.IntN(4)]) }

// tell adds a job's attempts, from its submission on.
func (t teller) tell(a attempt) {
	a.eligible, a.isDeferred, a.failed = a.submit, false, 0
	if t.IntN(2) == 0 {
		a.eligible, a.isDeferred = a.submit+t.span(), t.IntN(2) == 0
	}
	if t.IntN(4) == 0 {
		a.start, a.end, a.state = 0, a.submit+t.span(), "CANCELLED"
		t.attempts = append(t.attempts, a)
		return
	}
	a.start = a.eligible + t.span()/4
	t.tellRun(a)
}

func (t teller) tellRun(a attempt) {
	a.end = a.start + t.span()
	a.state = t.pick("COMPLETED", "COMPLETED", "FAILED", "CANCELLED", "REQUEUED", "REQUEUED", "RESIZING")
	if a.state == "REQUEUED" && t.IntN(2) == 0 {
		a.failed, a.end = a.end, a.end+1+t.Int64N(t.minJobAge)
	}
	t.attempts = append(t.attempts, a)
	a.submit = a.end
	switch a.state {
	case "REQUEUED":
		t.tell(a)
	case "RESIZING":
		a.eligible, a.start, a.isDeferred, a.cpus = a.end, a.end, false, max(a.cpus/2, 1)
		resized := len(t.attempts) - 1
		t.tellRun(a)
		next := t.attempts[resized+1]
		t.attempts[resized].stepsEnd = cmp.Or(next.failed, next.stepsEnd, next.end)
	}
}

// tellArray adds an array that runs one task at a time, and may be cancelled on the way.
func (t teller) tellArray(a attempt) {
	const tasks = 5
	cancelled := a.submit + t.Int64N(3*day)
	a.end = a.submit + t.span()*t.Int64N(2)
	for task := range tasks {
		a.task, a.raw, a.eligible = task, a.number+(task+1)%tasks, a.end
		a.start = a.eligible + t.span()/8
		a.end, a.state = a.start+t.span()/2, t.pick("COMPLETED", "FAILED")
		told := a
		if a.end >= cancelled {
			told.end, told.state = cancelled, "CANCELLED"
		}
		if a.start >= cancelled {
			told.start = 0
		}
		t.attempts = append(t.attempts, told)
	}
}

var everyReport = []string{
	"jobs --csv", "jobs --json", "jobs --group-by user --json", "jobs --group-by state --json", "export --format csv",
	"report users --json", "report users --by user,day --csv", "report accounts --csv", "report sizes --csv",
	"report waste --csv", "wait --by user --json", "wait --jobs --csv",
}

func testRandomHistories(t *testing.T, newStore backend) {
	rapid.Check(t, func(t *rapid.T) {
		s, location := eventfulSite(rapid.Uint64().Draw(t, "seed"), 30), newStore()
		s.now = epoch + hour
		for range 10 {
			// Moments near an event are the hard ones.
			event := rapid.SampledFrom(s.nextEvents(25)).Draw(t, "event")
			s.now = max(s.now, event+rapid.SampledFrom([]int64{-1, 0, 30, 700, 2 * hour, day}).Draw(t, "after"))
			since := s.now - rapid.Int64Range(1, 8*day).Draw(t, "age")
			scope := strings.Fields(rapid.SampledFrom([]string{"-a", "-a", "-u ana", "-A bio"}).Draw(t, "owners"))
			scope = append(scope, "-S", uts(since))
			if rapid.Bool().Draw(t, "ends") {
				scope = append(scope, "-E", uts(since+rapid.Int64Range(1, 4*day).Draw(t, "length")))
			}
			if rapid.IntRange(0, 4).Draw(t, "syncs") == 4 {
				s.expectSyncedWhole(t, location)
			} else {
				report := rapid.SampledFrom(everyReport).Draw(t, "report")
				s.expectSame(t, location, append(strings.Fields(report), scope...)...)
			}
		}
		s.expectSyncedWhole(t, location)
		for _, report := range everyReport {
			args := append(strings.Fields(report), "-a", "-S", uts(epoch))
			s.expectSame(t, location, args...)
		}
	})
}

// nextEvents returns the next few moments at which something happens.
func (s *site) nextEvents(count int) []int64 {
	events := []int64{s.now + day}
	for _, a := range s.attempts {
		events = append(events, a.submit, a.eligible, a.start, a.failed, a.end)
	}
	events = slices.DeleteFunc(events, func(at int64) bool { return at <= s.now })
	slices.Sort(events)
	return events[:min(count, len(events))]
}

// expectSyncedWhole syncs, and checks that the store alone has the history, and every job by its id.
func (s *site) expectSyncedWhole(t failer, location string) {
	t.Helper()
	if r := s.run("sync", "--all", "-S", uts(epoch-7*day), "--store", location); r.Code != 0 {
		t.Fatalf("sync: %s", r.Stderr)
	}
	ids := []string{"job", "--csv"}
	for _, a := range s.attempts {
		if a.submit <= s.now {
			ids = append(ids, strconv.Itoa(a.number))
		}
	}
	for _, args := range [][]string{slices.Compact(ids), allJobs, allHours} {
		expectEqual(t, s.run(append(args, "--store", location, "--offline")...), s.run(append(args, "--no-store")...), args)
	}
}

// story returns an attempt of ana's, with its times in hours from the epoch. A start of 0 never comes.
func story(number int, state string, submit, eligible, start, end int64) attempt {
	a := attempt{
		number: number, raw: number, task: -1, user: "ana", account: "bio", partition: "cpu", name: "align", cpus: 2,
		state: state, submit: epoch + submit*hour, eligible: epoch + eligible*hour, end: epoch + end*hour,
	}
	if start > 0 {
		a.start = epoch + start*hour
	}
	return a
}

func testNeverEligible(t *testing.T, newStore backend) {
	s, location := newSite(), newStore()
	deferred := story(2, "CANCELLED", 1, 30, 0, 6)
	deferred.isDeferred = true
	s.attempts = []attempt{story(1, "CANCELLED", 1, 99, 0, 6), deferred}
	for task := range int64(9) {
		a := story(10, "COMPLETED", 1, 1+2*task, 1+2*task, 3+2*task)
		a.task, a.raw = int(task), 10+int(task+1)%9
		if task >= 2 {
			a.state, a.end = "CANCELLED", epoch+6*hour
		}
		if task > 2 {
			a.start = 0
		}
		s.attempts = append(s.attempts, a)
	}
	array := []string{"10", "--json", "--offline", "--store", location}

	// A question in passing does not look for the tasks that are held back, and the store says so.
	s.now = epoch + 2*hour
	s.expectSame(t, location, allJobs...)
	s.run(array...).Expect(t, 3, "lacks some tasks")
	s.run("1", "--offline", "--store", location).Expect(t, 1, "not found in the store")
	for _, hours := range []int64{2, 4, 7, 31, 200} {
		s.now = epoch + hours*hour
		s.expectSame(t, location, allJobs...)
		if hours > 2 { // nor does it lose them
			s.run(array...).Expect(t, 0, `"job_count": 9`)
		}
		s.expectSyncedWhole(t, location)
	}
	s.expectSyncedWhole(t, newStore())

	s.now, s.down = epoch+2*hour, "squeue"
	s.run("sync", "--all", "--store", newStore()).Expect(t, 3, "may lack jobs that are held")
}

func testRequeueAfterSync(t *testing.T, newStore backend) {
	s := newSite()
	first := story(1, "REQUEUED", 1, 1, 1, 4)
	first.failed = epoch + 3*hour
	s.attempts, s.minJobAge = []attempt{first, story(1, "COMPLETED", 4, 4, 5, 7)}, 2*hour
	early := []string{"jobs", "-a", "--csv", "-S", uts(epoch), "-E", uts(epoch + 2*hour)}
	waits := []string{"wait", "--csv", "-S", uts(epoch)}
	for _, next := range [][]string{allJobs, early, waits} {
		for _, later := range []int64{60, 20 * 60, 5 * day} {
			location := newStore()
			s.now = first.failed + 20*60
			s.expectSyncedWhole(t, location)
			s.now = first.end + later
			s.expectSame(t, location, next...)
			s.expectSyncedWhole(t, location)
		}
	}

	// The first release kept both copies.
	location := newStore()
	s.now = first.failed + 20*60
	s.expectSyncedWhole(t, location)
	execute(t, location, "UPDATE sfit_jobs SET number = 2")
	s.now = epoch + 9*day
	s.run("sync", "--refresh", "--store", location).Expect(t, 0)
	execute(t, location, "UPDATE sfit_jobs SET number = 1", "DELETE FROM sfit_summaries")
	s.run("sync", "--refresh", "--store", location).Expect(t, 0, "1 updated")
	s.expectSyncedWhole(t, location)
}

func testRicherCopyWins(t *testing.T, newStore backend) {
	s := newSite()
	first := story(1, "REQUEUED", 1, 1, 1, 4)
	first.failed = epoch + 3*hour
	s.attempts = []attempt{first, story(1, "COMPLETED", 4, 4, 5, 7), story(2, "COMPLETED", 1, 1, 1, 2)}
	s.now = first.failed
	dumps := []string{s.dump(richColumns)}
	s.now = epoch + 9*day
	whole := s.dump(richColumns)
	dumps = append(dumps, whole, s.dump(poorColumns, "allocations"), s.dump(strings.Replace(poorColumns, "Start,", "", 1)),
		whole[:strings.LastIndex(whole, "\n2.1|")+1], // it has lost a step
		strings.NewReplacer("|align|", "|al+|", "|bio|", "|bi|").Replace(whole))
	for seed := range uint64(8) {
		location, order := newStore(), rand.New(rand.NewPCG(seed, 2)).Perm(len(dumps))
		for _, i := range order {
			r := s.runWith(dumps[i], "sync", "--from", "-", "--store", location)
			r.Expect(t, 0, "Saved")
		}
		for _, args := range [][]string{allJobs, allHours} {
			got := s.run(append(args, "--store", location, "--offline")...)
			want := s.run(append(args, "--no-store")...)
			got.Stderr = want.Stderr // which only tells of the import
			expectEqual(t, got, want, append(args, fmt.Sprint(order)))
		}
	}
}
