package main

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/test/lab"
)

func init() { scenarios["advice"] = benchAdvice }

// benchAdvice times a backtest beside merely reading the same jobs. One user is the worst case, since users are
// replayed side by side. SFIT_BENCH_HISTORY names a real history to score the advice on.
func benchAdvice(b *bench) {
	const jobs = 100_000
	sfit, path := lab.Binary(b), filepath.Join(lab.TempDir(b), "history.txt")
	b.check(writeOneUsersHistory(path, jobs, func(id, kind int) string { return fmt.Sprintf("work%c_%d", 'a'+kind, id) }))
	times := b.sideBySide(3,
		func() *exec.Cmd { return exec.Command(sfit, "jobs", "--from", path, "--group-by", "user") },
		func() *exec.Cmd { return exec.Command(sfit, "advise", "--from", path, "--backtest", "--csv") })
	b.note("%d jobs of one user: read in %v, replayed in %v (%.1f times that)", jobs, times[0], times[1],
		ratio(times[1], times[0]))
	b.atMost("backtest of 100,000 jobs", times[1].Seconds(), 5, " s")
	b.check(writeOneUsersHistory(path, jobs, distinctName))
	peak := b.peakMegabytes(exec.Command(sfit, "advise", "--from", path))
	b.atMost("advice on 100,000 distinct names, memory", peak, 300, " MB")
	if history := os.Getenv("SFIT_BENCH_HISTORY"); history != "" {
		scoreAdvice(b, sfit, history)
	}
}

func scoreAdvice(b *bench, sfit, history string) {
	var scored struct {
		Backtest []struct {
			Resource, Method string
			Killed           float64 `json:"killed_share"`
			Burnt            float64 `json:"burnt_share"`
			Removed          float64 `json:"waste_removed_share"`
		}
	}
	lab.Capture(b, exec.Command(sfit, "advise", "--from", history, "--backtest", "--json")).Decode(b, &scored)
	for _, row := range scored.Backtest {
		b.note("%s, %s: killed %.2f%%, waste removed %.1f%%", row.Resource, row.Method, 100*row.Killed, 100*row.Removed)
		if row.Method == "sfit" {
			b.atMost("jobs killed for "+row.Resource, 100*row.Killed, 1, "%")
			b.atMost("core-hours burnt for "+row.Resource, 100*row.Burnt, 2, "%")
		}
	}
}

// distinctName spells an id in letters, since names that differ only by their digits are one workload.
func distinctName(id, _ int) string {
	return strings.Map(func(digit rune) rune { return digit - '0' + 'g' }, strconv.Itoa(id))
}

// writeOneUsersHistory makes up a job a minute, of 26 workloads under three requests, so that no advice can be reused.
func writeOneUsersHistory(path string, jobs int, name func(id, kind int) string) error {
	out, random := &bytes.Buffer{}, rand.New(rand.NewPCG(1, 1))
	fmt.Fprintln(out, "JobID|JobName|User|State|Submit|Start|End|"+
		"Elapsed|Timelimit|NNodes|AllocCPUS|ReqMem|TotalCPU|MaxRSS")
	const layout = "2006-01-02T15:04:05"
	for id := 1; id <= jobs; id++ {
		kind, size := random.IntN(26), math.Exp(0.3*random.NormFloat64())
		start := time.Date(2026, 1, 1, 0, id, 0, 0, time.UTC)
		takes := time.Duration(size*float64(300*(kind+1))) * time.Second
		ran := fmt.Sprintf("COMPLETED|%s|%[1]s|%s|%s", start.Format(layout), start.Add(takes).Format(layout),
			units.FormatClock(takes))
		fmt.Fprintf(out, "%d|%s|ana|%s|1-00:00:00|1|4|%dG|%s|\n", id, name(id, kind), ran, 32<<random.IntN(3),
			units.FormatClock(takes))
		fmt.Fprintf(out, "%d.batch|batch||%s||1|4||%s|%.0fM\n", id, ran, units.FormatClock(takes), size*float64(200*(kind+1)))
	}
	return os.WriteFile(path, out.Bytes(), 0o600)
}
