package store_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func uts(at int64) string { return fmt.Sprint("uts", at) }

var (
	allJobs  = []string{"jobs", "-a", "--csv", "-S", uts(epoch)}
	allHours = []string{"report", "users", "--by", "day", "--csv", "-S", uts(epoch)}
)

func testSameAnswers(t *testing.T, newStore backend) {
	commands := []string{
		"jobs --csv", "report users --csv", "report users --by user,size,day --csv", "report accounts --by month --json",
		"report users --by week --csv", "report nodes --csv",
		"report sizes --csv", "wait --by user --json", "wait --by day --csv", "wait --jobs --csv", "report waste --csv",
		"sync", "sync --refresh",
		"jobs --group-by user --json", "jobs --group-by partition --json", "jobs --group-by state --csv",
	}
	owners := []string{"-a", "-u ana", "-u ana,bruno", "-A bio", "-u chloe -A physics"}
	filters := []string{"", "", "", "-p gpu", "--name fold*", "-s failed,running"}
	rapid.Check(t, func(t *rapid.T) {
		s, location := busySite(rapid.Uint64().Draw(t, "seed"), 60), newStore()
		s.now, s.widest = epoch+rapid.Int64Range(5*day, 20*day).Draw(t,
			"now"), rapid.SampledFrom([]int64{0, 0, 3 * day}).Draw(t, "widest")
		moment := func(from, to int64, label string) int64 {
			at := rapid.Int64Range(from, to).Draw(t, label)
			return max(at-at%rapid.SampledFrom([]int64{1, day}).Draw(t, "rounding"), from)
		}
		for range 12 {
			s.now += rapid.SampledFrom([]int64{0, 1, 300, hour, 7 * hour, day, 4 * day}).Draw(t, "pause")
			since := s.now - 1 - moment(0, s.now-epoch+25*day, "age")
			since -= since % rapid.SampledFrom([]int64{1, day}).Draw(t, "rounding")
			args := strings.Fields(rapid.SampledFrom(commands).Draw(t, "command") + " " + rapid.SampledFrom(owners).Draw(t,
				"owners") + " -S " + uts(since))
			if rapid.Bool().Draw(t, "ends") {
				args = append(args, "-E", uts(moment(since+1, s.now+day, "until")))
			}
			if args[0] != "sync" {
				s.expectSame(t, location, append(args, strings.Fields(rapid.SampledFrom(filters).Draw(t, "filter"))...)...)
			} else if r := s.run(append(args, "--store", location)...); r.Code != 0 {
				t.Fatalf("%q: %s", args, r.Stderr)
			}
		}
		s.expectSame(t, location, allJobs...)
		s.expectSame(t, location, allHours...)
	})
}

func testGroups(t *testing.T, newStore backend) {
	s, location := busySite(15, 300), newStore()
	s.run("sync", "--all", "--store", location).Expect(t, 0)
	for i, by := range []string{"user", "account", "partition", "qos", "cluster", "state", "name", "day"} {
		for _, window := range [][2]int64{{-30 * day, 60 * day}, {3*day + hour, 17*day + 5}, {9 * day, 10 * day}} {
			since, until := epoch+window[0]+int64(i)*day, epoch+window[1]+int64(i)*day
			s.expectSame(t, location, "jobs", "-a", "--json", "--group-by", by, "-S", uts(since), "-E", uts(until))
		}
	}

	// The days answer: the records of jobs that ran once are no longer read.
	byUser := []string{"jobs", "-a", "--csv", "--group-by", "user", "-S", uts(epoch)}
	execute(t, location, fmt.Sprintf(`UPDATE sfit_jobs SET record = substr(record, 2) WHERE ended BETWEEN %d AND %d
		AND number NOT IN (SELECT number FROM sfit_jobs WHERE attempt <> 0)`, epoch+5*day, epoch+15*day))
	offline := s.run(append(byUser, "--store", location, "--offline")...)
	expectEqual(t, offline, s.run(append(byUser, "--no-store")...), byUser)
	s.expectFallback(t, location, "it is damaged", allJobs)
}

func testIncremental(t *testing.T, newStore backend) {
	s, location := busySite(1, 200), newStore()
	s.now = epoch + 70*day // all have ended
	sync := func(args ...string) func() {
		return func() {
			s.run(append([]string{"sync", "--store", location}, args...)...).Expect(t, 0, "Synced the jobs of all users")
		}
	}
	all := len(s.attempts)
	late := s.givenBy(sync("-S", uts(epoch+20*day), "--all"))
	early := s.givenBy(sync("-S", uts(epoch), "--all"))
	if late == 0 || late >= all || early == 0 || late+early > 2*all {
		t.Errorf("of %d records, fetched %d for the last days and %d for the rest", all, late, early)
	}
	if again := s.givenBy(sync()); again != 0 {
		t.Errorf("a sync with nothing new fetched %d records", again)
	}
	if given := s.givenBy(func() { s.run(append(allHours, "--store", location)...).Expect(t, 0, "ana") }); given != 0 {
		t.Errorf("a report of what is covered fetched %d records", given)
	}
	s.attempts[5].name = "renamed"
	s.run("sync", "--refresh", "--store", location).Expect(t, 0, "0 new jobs, 1 updated")
	s.expectSame(t, location, allJobs...)
}

// While slurmdbd is away the controller keeps its messages, and then sends them with their old times.
func testLateRecords(t *testing.T, newStore backend) {
	s, location := busySite(2, 400), newStore()
	s.now = epoch + 20*day
	s.heard = s.now - 20*hour
	before := s.run(append(allJobs, "--store", location)...)
	s.now, s.heard = s.now+hour, 0
	s.expectSame(t, location, allJobs...)
	s.expectSame(t, location, allHours...)
	if after := s.run(append(allJobs, "--store", location)...); strings.Count(after.Stdout,
		"\n") < strings.Count(before.Stdout, "\n")+5 {
		t.Error("too few records arrived late for this to be a test")
	}
}

// A very short task can first appear under its raw id, with no name or partition, until slurmdbd mends its record.
func testStandIn(t *testing.T, newStore backend) {
	s, location := newSite(), newStore()
	task := attempt{number: 7, raw: 8, task: 1, user: "ana", partition: "cpu", name: "sweep", state: "COMPLETED", cpus: 1}
	task.submit, task.start, task.end = s.now-3, s.now-2, s.now-1
	standIn := task
	standIn.number, standIn.task, standIn.name, standIn.partition = task.raw, -1, "allocation", ""
	for _, s.attempts = range [][]attempt{{standIn}, {task}, {task}} {
		s.expectSame(t, location, allJobs...)
		s.now += hour
	}
}

func testPurge(t *testing.T, newStore backend) {
	s, location := busySite(3, 100), newStore()
	// one has only just ended
	s.now = slices.MaxFunc(s.attempts, func(a, b attempt) int { return int(a.end - b.end) }).end + 60
	s.run("sync", "--all", "--store", location).Expect(t, 0, "1 job waiting, running or just ended")
	oneJob := []string{"400", "--csv"} // with no advice, whose history moves with the clock
	jobs, hours, job := s.run(append(allJobs, "--no-store")...), s.run(append(allHours,
		"--no-store")...), s.run(append(oneJob, "--no-store")...)
	for _, purged := range []*int64{&s.stepsPurged, &s.jobsPurged} {
		s.now += 100 * day
		*purged = s.now
		if s.run(append(allHours, "--no-store")...).Stdout == hours.Stdout {
			t.Fatal("nothing was purged")
		}
		s.run("sync", "--refresh", "--store", location).Expect(t, 0, "!updated")
		expectEqual(t, s.run(append(allJobs, "--store", location)...), jobs, allJobs)
		expectEqual(t, s.run(append(allHours, "--store", location)...), hours, allHours)
		expectEqual(t, s.run(append(oneJob, "--store", location)...), job, oneJob)
	}
}

const (
	poorColumns = "JobID,User,Account,State,Submit,Start,End,AllocTRES"
	richColumns = poorColumns + ",JobIDRaw,JobName,Partition,QOS,Eligible,Elapsed,Timelimit,ReqTRES,NTasks,TotalCPU,MaxRSS,NodeList"
)

func testImports(t *testing.T, newStore backend) {
	s, location := busySite(4, 100), newStore()
	importing := func(dump string, texts ...string) {
		t.Helper()
		s.runWith(dump, "sync", "--from", "-", "--store", location).Expect(t, 0, texts...)
	}
	importing(s.dump(poorColumns, "allocations"), "cluster sim", "had not ended")
	s.now = epoch + 70*day
	poor, rich, want := s.dump(poorColumns, "allocations"), s.dump(richColumns), s.run(append(allJobs, "--no-store")...)
	importing(rich, "updated")
	importing(poor, "0 new jobs", "!updated")
	importing(rich, "0 new jobs", "!updated")

	// The same jobs, saved in a zone two hours away.
	shifted := busySite(4, 100)
	for i := range shifted.attempts {
		a := &shifted.attempts[i]
		a.submit, a.start, a.end = a.submit+2*hour, a.start+2*hour, a.end+2*hour
	}
	shifted.now = s.now
	importing(shifted.dump(poorColumns), "0 new jobs", "!updated")

	s.jobsPurged = epoch + 15*day
	expectEqual(t, s.run(append(allJobs, "--store", location)...), want, allJobs)
	s.runWith(s.dump("JobID,State,Elapsed"), "sync", "--from", "-", "--store", location).Expect(t, 1,
		"User, State, Submit and End")
}

func testClusters(t *testing.T, newStore backend) {
	location := newStore()
	sites := []*site{busySite(5, 40), busySite(6, 50)}
	for i, s := range sites {
		s.name = fmt.Sprint("site", i)
		s.run("sync", "--all", "--store", location).Expect(t, 0, "on cluster "+s.name)
	}
	for _, s := range sites {
		s.expectSame(t, location, allJobs...)
		offline := sites[0].run(append(allHours, "--store", location, "--offline", "-M", s.name)...)
		expectEqual(t, offline, s.run(append(allHours, "--no-store")...), allHours)
	}
	offline := []string{"report", "users", "--by", "cluster", "--store", location, "--offline"}
	sites[0].run(append(offline, "-M", "all")...).Expect(t, 0, "\nsite0 ", "\nsite1 ")
	sites[0].run(append(offline, "-M", "site9")...).Expect(t, 1, "it has site0, site1")
	sites[0].run(append(offline, "-S", "3y")...).Expect(t, 3, "may lack jobs of site0")
}

func TestReportsOfAllocationsAskForNoSteps(t *testing.T) {
	t.Parallel()
	for args, needsSteps := range map[string]bool{"wait": false, "wait --jobs": false, "report sizes": false,
		"report users": true} {
		s := busySite(14, 20)
		s.run(append(strings.Fields(args), "--no-store")...).Expect(t, 0)
		if s.given == 0 || s.stepsGiven > 0 != needsSteps {
			t.Errorf("%s fetched %d records and %d steps", args, s.given, s.stepsGiven)
		}
	}
}
