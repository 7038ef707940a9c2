package main

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sfit-hpc/sfit/internal/source/store/storetest"
	"github.com/sfit-hpc/sfit/test/lab"
)

func init() { scenarios["serve"] = benchServe }

const servedJobs = 1_000_000

// servedPages has every page that is answered from the store.
// USER, ACCOUNT, JOB and ARRAY are drawn at random, the busier users more often.
var servedPages = []string{
	"/?", "/accounts?", "/accounts/ACCOUNT?", "/users?", "/users/USER?", "/workload?user=USER&workload=align&",
	"/jobs?", "/jobs?sort=-cpu_efficiency&",
	"/jobs?name=nothing*&", "/jobs/JOB?", "/jobs/ARRAY?", "/waste?", "/waits?", "/quotas?", "/search?q=user12&",
	"/sizes?", "/cost?", "/nodes?",
}

func benchServe(b *bench) {
	l := lab.Start(b, lab.Options{})
	locations := map[string]string{}
	for _, backend := range backends() {
		b.note("%s", backend)
		locations[backend] = emptyStore(b, backend)
		generate(b, locations[backend], servedJobs)
		b.timePages(sfitOn(b, l, locations[backend]))
	}
	// These jobs are new to the stores, and spread over the year, so that the sync changes every day's sums.
	b.run(exec.Command(lab.Tool("slurm-lab-fill"), l.Dir, "50000"))
	start := "start=" + time.Now().AddDate(0, 0, -330).Format(time.DateOnly)
	b.note("baseline of the utilization page, bare sreport: %v", b.sideBySide(11, func() *exec.Cmd {
		return l.Command("root", "sreport", "--tres=ALL", "cluster", "utilization", start, "end=now")
	})[0])
	for _, backend := range backends() {
		b.note("%s", backend)
		sfit := sfitOn(b, l, locations[backend])
		serve := sfit("serve", "--all")
		serve.Env = append(serve.Env, "SFIT_SERVE_REFRESH=5s")
		site := b.startServer(serve)
		b.readDuring(site, sfit("sync", "--all", "--refresh", "-S", "365d"))
		site.stop()
		b.timeUtilization(sfit)
	}
}

func sfitOn(b *bench, l *lab.Lab, location string) func(...string) *exec.Cmd {
	return func(args ...string) *exec.Cmd {
		return l.Command("root", lab.Binary(b), append(args, "--store", location)...)
	}
}

func (b *bench) timePages(sfit func(...string) *exec.Cmd) {
	baseline := b.sideBySide(5, func() *exec.Cmd { return sfit("report", "users", "--offline", "-S", "365d") })[0]
	b.note("baseline, `sfit report users` over the year: %v", baseline)
	site := b.startSyncedServer(sfit("serve", "--all"))
	for _, page := range append(servedPages, "/free?") {
		b.timePage(site, page, 0)
	}
	site.stop()
}

// timeUtilization needs a lab with history, since the page asks sreport. The server allows one such call a second.
func (b *bench) timeUtilization(sfit func(...string) *exec.Cmd) {
	site := b.startSyncedServer(sfit("serve", "--all"))
	b.timePage(site, "/utilization?", time.Second)
	site.stop()
}

// timePage asks for periods of a week to a year. Each is a new one, so its sums never come from the server's memory.
// A user's advice does not depend on the period, and may.
func (b *bench) timePage(site *server, page string, pause time.Duration) {
	const rounds = 40
	random, cpuBefore := rand.New(rand.NewPCG(1, 2)), site.cpuTime()
	first, again := make([]time.Duration, rounds), make([]time.Duration, rounds)
	for i := range rounds {
		time.Sleep(pause)
		site.days++
		days := []int{7, 30, 60, 330}[i%4] + i/4
		since := time.Now().AddDate(0, 0, -days).Format(time.DateOnly)
		// An end in the future selects the same jobs, and makes the question a new one for this page too.
		until := time.Now().AddDate(0, 0, 40+site.days).Format(time.DateOnly)
		address := fillIn(page, random) + "since=" + since + "&until=" + until
		for _, times := range [][]time.Duration{first, again} {
			began := time.Now()
			b.check(site.get(address))
			times[i] = time.Since(began)
		}
	}
	slices.Sort(first)
	slices.Sort(again)
	const p95 = rounds*95/100 - 1
	b.atMost(strings.TrimRight(page, "?&")+" at p95", float64(first[p95].Microseconds())/1000, 200, " ms")
	b.note("median %v; asked again, %v at p95; %v of CPU time for the two", first[rounds/2].Round(time.Millisecond),
		again[p95].Round(time.Millisecond), ((site.cpuTime() - cpuBefore) / rounds).Round(time.Millisecond))
}

func fillIn(page string, random *rand.Rand) string {
	user, block := int(random.Float64()*random.Float64()*400), storetest.FirstID+400*random.IntN(servedJobs/400)
	return strings.NewReplacer("USER", fmt.Sprint("user", user), "ACCOUNT", fmt.Sprint("acct", user%40),
		"ARRAY", strconv.Itoa(block), "JOB", strconv.Itoa(block+150)).Replace(page)
}

// readDuring has fifty readers ask for pages without a pause, while another process syncs into their store.
func (b *bench) readDuring(site *server, write *exec.Cmd) {
	const readers = 50
	var answers, failures atomic.Int64
	var isDone atomic.Bool
	var reading sync.WaitGroup
	defer reading.Wait()
	defer isDone.Store(true)
	for reader := range readers {
		reading.Go(func() {
			for random := rand.New(rand.NewPCG(uint64(reader), 3)); !isDone.Load(); answers.Add(1) {
				page := fillIn(servedPages[random.IntN(len(servedPages))], random) + "period=" + []string{"7d", "30d", "90d",
					"12m"}[random.IntN(4)]
				if err := site.get(page); err != nil && failures.Add(1) == 1 {
					b.note("%v", err)
				}
			}
		})
	}
	took := b.run(write)
	isDone.Store(true)
	reading.Wait()
	b.note("%d readers got %d answers during a sync of %v; the server's peak memory was %s", readers, answers.Load(),
		took.Round(time.Second), site.peak())
	b.atMost("errors of concurrent readers", float64(failures.Load()), 0, "")
}
