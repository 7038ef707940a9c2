package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/prometheus/procfs"

	"github.com/sfit-hpc/sfit/internal/store"
	"github.com/sfit-hpc/sfit/internal/store/storetest"
	"github.com/sfit-hpc/sfit/test/lab"
)

func init() { scenarios["serve"] = benchServe }

const servedJobs = 1_000_000

// servedPages has every page. USER, ACCOUNT, JOB and ARRAY are drawn at random, the busier users more often.
var servedPages = []string{
	"/?", "/accounts?", "/accounts/ACCOUNT?", "/users?", "/users/USER?", "/workload?user=USER&workload=align&", "/jobs?", "/jobs?sort=-cpu_efficiency&",
	"/jobs?name=nothing*&", "/jobs/JOB?", "/jobs/ARRAY?", "/waste?", "/waits?", "/quotas?", "/search?q=user12&",
}

func benchServe(b *bench) {
	l := lab.Start(b, lab.Options{})
	location := filepath.Join(lab.TempDir(b), "history.db")
	opened, err := store.Open(context.Background(), location, store.Options{Create: true})
	b.check(err)
	b.check(storetest.Fill(context.Background(), opened, "lab", servedJobs, time.Now()))
	b.check(opened.Close())
	sfit := func(args ...string) *exec.Cmd {
		return l.Command("root", lab.Binary(b), append(args, "--store", location)...)
	}

	baseline := b.sideBySide(5, func() *exec.Cmd { return sfit("report", "users", "--offline", "-S", "365d") })[0]
	b.note("baseline, `sfit report users` over the year: %v", baseline)
	site := b.startServer(sfit("serve", "--all"))
	lab.Eventually(b, "the server has finished its first sync", site.isIdle)
	for _, page := range servedPages {
		b.timePage(site, page)
	}
	site.stop()

	fill := exec.Command(lab.Tool("slurm-lab-fill"), l.Dir, "50000")
	fill.Env = append(os.Environ(), "NO_ROLLUP=1")
	b.run(fill)
	serve := sfit("serve", "--all")
	serve.Env = append(serve.Env, "SFIT_SERVE_REFRESH=5s")
	b.readDuring(b.startServer(serve), sfit("sync", "--all", "--refresh", "-S", "30d"))
}

// timePage asks for periods of a week to a year. Each is a new one, so its sums never come from the server's memory.
// A user's advice does not depend on the period, and may.
func (b *bench) timePage(site *server, page string) {
	const rounds = 40
	random, cpuBefore := rand.New(rand.NewPCG(1, 2)), site.cpuTime()
	first, again := make([]time.Duration, rounds), make([]time.Duration, rounds)
	for i := range rounds {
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
				page := fillIn(servedPages[random.IntN(len(servedPages))], random) + "period=" + []string{"7d", "30d", "90d", "12m"}[random.IntN(4)]
				if err := site.get(page); err != nil && failures.Add(1) == 1 {
					b.note("%v", err)
				}
			}
		})
	}
	took := b.run(write)
	isDone.Store(true)
	reading.Wait()
	b.note("%d readers got %d answers during a sync of %v; the server's peak memory was %s", readers, answers.Load(), took.Round(time.Second), site.peak())
	b.atMost("errors of concurrent readers", float64(failures.Load()), 0, "")
}

type server struct {
	base, token string
	process     procfs.Proc
	stop        func()
	days        int
}

func (b *bench) startServer(command *exec.Cmd) *server {
	stdout, err := command.StdoutPipe()
	b.check(err)
	command.Stderr = os.Stderr
	b.check(command.Start())
	site := &server{stop: func() {
		if command.ProcessState == nil {
			b.check(errors.Join(command.Process.Signal(syscall.SIGTERM), command.Wait()))
		}
	}}
	b.Cleanup(site.stop)
	site.process, err = procfs.NewProc(command.Process.Pid)
	b.check(err)
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if match := regexp.MustCompile(`(http://\S+)/\?token=(\S+)`).FindStringSubmatch(lines.Text()); match != nil {
			site.base, site.token = match[1], match[2]
			return site
		}
	}
	b.Fatalf("sfit serve did not start")
	return nil
}

func (s *server) get(path string) error {
	request, err := http.NewRequest(http.MethodGet, s.base+path, nil)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+s.token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close() //nolint:errcheck // it was only read
	if _, err = io.Copy(io.Discard, response.Body); err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s", path, response.Status)
	}
	return err
}

// cpuTime, unlike wall time, hardly grows when the machine is busy. It is zero if it cannot be read.
func (s *server) cpuTime() time.Duration {
	stat, err := s.process.Stat()
	if err != nil {
		return 0
	}
	return time.Duration(stat.CPUTime() * float64(time.Second))
}

func (s *server) isIdle() bool {
	before := s.cpuTime()
	time.Sleep(3 * time.Second)
	return s.cpuTime() == before
}

func (s *server) peak() string {
	status, err := s.process.NewStatus()
	if err != nil {
		return "unknown"
	}
	return fmt.Sprint(status.VmHWM/1e6, " MB")
}
