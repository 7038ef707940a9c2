package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/sacct"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
	"github.com/sfit-hpc/sfit/internal/source/store"
	"github.com/sfit-hpc/sfit/internal/source/store/storetest"
	"github.com/sfit-hpc/sfit/test/lab"
)

// SFIT_BENCH_JOBS is the size of the history, a million unless it is set. SFIT_BENCH_LAB names a running lab that
// slurm-lab-fill has filled with so many.
func init() {
	scenarios["sync"] = benchSync
	scenarios["reports"] = benchReports
	scenarios["site"] = benchSite
	scenarios["scale"] = benchScale
}

func historySize(b *bench) int {
	jobs, err := strconv.Atoi(cmp.Or(os.Getenv("SFIT_BENCH_JOBS"), "1000000"))
	b.check(err)
	return jobs
}

func filledLab(b *bench) *lab.Lab {
	if dir := os.Getenv("SFIT_BENCH_LAB"); dir != "" {
		return lab.Attach(dir)
	}
	return labFilledWith(b, historySize(b))
}

func labFilledWith(b *bench, jobs int) *lab.Lab {
	l := lab.Start(b, lab.Options{Env: []string{"DB_MEMORY=3G"}})
	fill := l.Command("root", lab.Tool("slurm-lab-fill"), l.Dir, strconv.Itoa(jobs))
	fill.Env = append(fill.Env, "NO_ROLLUP=1")
	b.run(fill)
	return l
}

func epochFlag(t time.Time) string { return fmt.Sprint("uts", t.Unix()) }

// benchSync compares a first sync of 30 days, or of SFIT_BENCH_DAYS, with the one call of sacct that gives the same
// rows.
func benchSync(b *bench) {
	days, err := strconv.Atoi(cmp.Or(os.Getenv("SFIT_BENCH_DAYS"), "30"))
	b.check(err)
	l, path := filledLab(b), filepath.Join(lab.TempDir(b), "history.db")
	window := units.Window{Since: units.Midnight(time.Now()).AddDate(0, 0, -days)}
	sfit := func(args ...string) func() *exec.Cmd {
		return func() *exec.Cmd {
			return l.Command("root", lab.Binary(b), append(args, "--all", "-S", epochFlag(window.Since), "--store", path)...)
		}
	}
	version := cluster.ParseVersion(l.Output(b, "root", "sacct", "--version"))
	bare := (&slurm.Client{}).SacctCommand(slurm.RecordQuery{Filter: job.Filter{Window: window}, Detail: sacct.Use,
		Version: version})
	timed := func(command *exec.Cmd) (time.Duration, float64) {
		began := time.Now()
		peak := b.peakMegabytes(command)
		return time.Since(began).Round(10 * time.Millisecond), peak
	}
	command := l.Command("root", bare.Name, bare.Args...)
	command.Env = append(command.Env, "SLURM_TIME_FORMAT=%s")
	baseline, baselinePeak := timed(command)
	first, peak := timed(sfit("sync")())
	b.note("%d days: bare sacct %v in %.0f MB, first sync %v", days, baseline, baselinePeak, first)
	b.atMost("first sync over bare sacct", ratio(first, baseline), 1.2, "x")
	b.atMost("its peak memory, or that of its sacct", peak, 200, " MB")

	times := b.sideBySide(5, sfit("sync"), sfit("report", "users", "--by", "user"), sfit("jobs", "--group-by", "user"))
	b.atMost("a sync with nothing new", times[0].Seconds(), 1, " s")
	b.note("from the store: report users %v, jobs --group-by user %v", times[1], times[2])
	b.atLeast("sacct over the report", ratio(baseline, times[1]), 100, "x")
	b.atLeast("sacct over the groups", ratio(baseline, times[2]), 100, "x")

	jobs := strings.Count(l.Output(b, "root", "sacct", "-anPXD", "-o", "JobID", "-S", epochFlag(window.Since)), "\n") + 1
	info, err := os.Stat(path)
	b.check(err)
	b.atMost(fmt.Sprintf("size of a job, of %s", units.FormatCount(jobs)), float64(info.Size())/float64(jobs), 500,
		" bytes")
}

var yearReports = []string{"report users", "report accounts", "report accounts --by month", "report sizes",
	"report waste", "wait", "wait --by user"}

// benchReports times a year's reports as a user runs them: each also asks Slurm what is new. The store is generated
// in the shape of the lab's jobs, since syncing the year takes a quarter of an hour.
func benchReports(b *bench) {
	l, path := filledLab(b), filepath.Join(lab.TempDir(b), "history.db")
	generate(b, path, historySize(b))
	// sreport needs its sums for some hours, and takes no longer for a year of them.
	noon := units.Midnight(time.Now()).Add(-108 * time.Hour)
	l.Output(b, "root", "sacctmgr", "-i", "rollup", epochFlag(noon), epochFlag(noon.Add(time.Hour)))
	for _, report := range append(yearReports, "report utilization", "report users --by day") {
		command := func() *exec.Cmd {
			return l.Command("root", lab.Binary(b), append(strings.Fields(report), "-S", "365d", "--store", path)...)
		}
		b.atMost(report, b.sideBySide(3, command)[0].Seconds(), 1, " s")
		b.atMost("  its peak memory", b.peakMegabytes(command()), 200, " MB")
	}
}

func generate(b *bench, location string, jobs int) {
	ctx, began := context.Background(), time.Now()
	into, err := store.Open(ctx, location, store.Options{Create: true})
	b.check(err)
	b.check(storetest.Fill(ctx, into, "lab", jobs, time.Now().Truncate(time.Second)))
	size, err := into.Size(ctx)
	b.check(err)
	b.check(into.Close())
	b.note("%s jobs written in %v: %v, %d bytes a job", units.FormatCount(jobs), time.Since(began).Round(time.Second),
		size, int(size)/jobs)
}

// backends are both, unless SFIT_BENCH_STORE picks one.
func backends() []string {
	return strings.Split(cmp.Or(os.Getenv("SFIT_BENCH_STORE"), "sqlite,postgres"), ",")
}

func emptyStore(b *bench, backend string) (location string) {
	if backend == "postgres" {
		return lab.StartPostgres(b, "shared_buffers=1GB", "max_wal_size=4GB").URL("public")
	}
	return filepath.Join(lab.TempDir(b), "history.db")
}

// benchScale times a year's reports from each back end alone, at the given size and at ten times that.
func benchScale(b *bench) {
	for _, backend := range backends() {
		var seconds, peaks [2][]float64
		for i, jobs := range []int{historySize(b), 10 * historySize(b)} {
			b.note("%s", backend)
			location := emptyStore(b, backend)
			generate(b, location, jobs)
			for _, report := range yearReports {
				command := func() *exec.Cmd {
					return exec.Command(lab.Binary(b),
						append(strings.Fields(report), "-S", "365d", "--store", location, "--offline", "-M", "lab")...)
				}
				took, peak := b.sideBySide(3, command)[0].Seconds(), b.peakMegabytes(command())
				seconds[i], peaks[i] = append(seconds[i], took), append(peaks[i], peak)
				b.atMost(fmt.Sprintf("%s, in %.0f MB", report, peak), took, 2, " s")
			}
		}
		var timeGrowth, memoryGrowth float64
		for i := range yearReports {
			timeGrowth, memoryGrowth = max(timeGrowth, seconds[1][i]/seconds[0][i]), max(memoryGrowth, peaks[1][i]/peaks[0][i])
		}
		b.atMost("worst growth of time with ten times the jobs", timeGrowth, 10, "x")
		b.atMost("worst growth of memory", memoryGrowth, 10, "x")
	}
}
