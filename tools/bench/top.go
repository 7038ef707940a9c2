package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/app/live"
	"github.com/sfit-hpc/sfit/internal/output/screen"
	"github.com/sfit-hpc/sfit/internal/source/demo"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
	"github.com/sfit-hpc/sfit/internal/ui/tui"
	"github.com/sfit-hpc/sfit/test/lab"
	"github.com/sfit-hpc/sfit/test/terminal"
)

func init() {
	scenarios["top-requests"] = topRequests
	scenarios["top-long-queue"] = topLongQueue
	scenarios["top-hour"] = topHour
}

func asAna(l *lab.Lab) func(string, ...string) *exec.Cmd {
	return func(name string, args ...string) *exec.Cmd { return l.Command("ana", name, args...) }
}

// topRequests counts what reaches the controller, from top's start, while a key keeps changing the rows in view.
func topRequests(b *bench) {
	const jobs, watch = 16, 2 * time.Minute
	l := lab.Start(b, lab.Options{})
	var ids []string
	for range jobs {
		ids = append(ids, l.Submit(b, "ana", "sleep 600", "--mem=100M"))
	}
	l.WaitState(b, ids[jobs-1], "RUNNING")
	l.Output(b, "root", "sdiag", "--reset")
	l.Output(b, "ana", "squeue", "--me")
	l.Output(b, "ana", "sstat", "-a", "-j", strings.Join(ids, ","))
	baseline := requestsOfAna(b, l)

	lab.Binary(b)
	l.Output(b, "root", "sdiag", "--reset")
	start := time.Now()
	term := terminal.Open(b, asAna(l), 80, 24, lab.Binary(b), "top")
	for time.Since(start) < watch-time.Second {
		term.Press("r")
		time.Sleep(time.Second)
	}
	b.atMost(fmt.Sprintf("controller requests a second, with %d running jobs", jobs),
		requestsOfAna(b, l)/time.Since(start).Seconds(), 1, "")
	b.note("squeue and sstat for all of them every 10 s would make %.1f", baseline/live.DefaultInterval.Seconds())
	term.Expect(`^>\d+ +wrap +run +1 +~?\d+% `)
}

func requestsOfAna(b *bench, l *lab.Lab) float64 {
	match := regexp.MustCompile(`ana +\( *\d+\) count:(\d+)`).FindStringSubmatch(l.Output(b, "root", "sdiag"))
	if match == nil {
		b.Fatalf("sdiag has counted no request of ana")
	}
	count, err := strconv.ParseFloat(match[1], 64)
	b.check(err)
	return count
}

// longQueue stands in for squeue. It repeats the real one's row with shuffled ids and distinct names.
const longQueue = `#!/bin/sh
%s "$@" | awk -F '\037' -v OFS='\037' '{ for (i = 0; i < %d; i++) {
	$1 = $3 = 1000 + i * 7919 %% %[2]d; row = $0; sub(/NAME/, "sample-" i * 104729 %% %[2]d, row); print row } }'
`

type runnerFunc func(slurm.Command, io.Writer) error

func (f runnerFunc) Run(_ context.Context, command slurm.Command, stdout io.Writer) (string, error) {
	return "", f(command, stdout)
}

func topLongQueue(b *bench) {
	const jobs, rounds = 50_000, 7
	l := lab.Start(b, lab.Options{})
	l.Submit(b, "bruno", "true", "--hold", "-J", "NAME")
	squeue, err := exec.LookPath("squeue")
	b.check(err)
	dir := lab.TempDir(b)
	b.check(os.WriteFile(filepath.Join(dir, "squeue"), fmt.Appendf(nil, longQueue, squeue, jobs), 0o755))

	monitor := &live.Monitor{User: "ana", Now: time.Now}
	monitor.Client = &slurm.Client{Runner: runnerFunc(func(c slurm.Command, stdout io.Writer) error {
		command := l.Command("ana", filepath.Join(dir, c.Name), c.Args...)
		command.Stdout = stdout
		return command.Run()
	})}
	b.check(monitor.Refresh(context.Background()))
	var slowest time.Duration
	for _, name := range live.OrderNames() {
		order, err := live.ParseOrder(name)
		b.check(err)
		model := newScreen(monitor, order)
		slowest = max(slowest, medianOf(rounds, func() {
			model.Update(monitor.Snapshot())
			model.View()
		}))
	}
	var names []string
	for _, row := range monitor.Snapshot().Rows {
		names = append(names, row.Name)
	}
	baseline := medianOf(rounds, func() { slices.Sort(slices.Clone(names)) })
	b.atMost(fmt.Sprintf("fold, sort and draw %d jobs, in the slowest order", len(names)),
		slowest.Seconds()*1000, 100, " ms")
	b.note("that is %.1f times a bare sort of their names (%s)",
		ratio(slowest, baseline), baseline.Round(100*time.Microsecond))

	term := terminal.Open(b, asAna(l), 160, 50, "env", "PATH="+dir+":"+os.Getenv("PATH"),
		lab.Binary(b), "top", "--all", "--interval", "5s")
	term.Expect(`50,000 waiting`)
	for range 30 {
		term.Press("s")
		time.Sleep(time.Second)
	}
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", term.PID()))
	b.check(err)
	kibibytes, err := strconv.ParseFloat(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]), 64)
	b.check(err)
	b.atMost("peak memory of the real program, over six refreshes and 30 sorts", kibibytes*1024/1e6, 150, " MB")
}

func medianOf(rounds int, work func()) time.Duration {
	times := make([]time.Duration, rounds)
	for i := range times {
		start := time.Now()
		work()
		times[i] = time.Since(start)
	}
	slices.Sort(times)
	return times[rounds/2]
}

func newScreen(monitor *live.Monitor, order live.Order) *tui.Model {
	model := tui.New(tui.Options{
		Look: screen.Look{Color: true, Unicode: true}, User: monitor.User, Order: order,
		Interval: live.DefaultInterval, Now: monitor.Now, Watch: monitor.Watch,
	})
	model.Update(tea.WindowSizeMsg{Width: 160, Height: 50})
	return model
}

// topHour drives the demo's clock through an hour of refreshes, samples and frames.
func topHour(b *bench) {
	ctx, clock := context.Background(), time.Now()
	cluster := demo.New(func() time.Time { return clock })
	client := &slurm.Client{Runner: cluster}
	monitor := &live.Monitor{Client: client, User: demo.User, Now: cluster.Now}
	monitor.Accounting = &history.Cluster{Client: client}
	model := newScreen(monitor, live.Order{})
	heapAfter := func(length time.Duration) float64 {
		for range length / live.DefaultInterval {
			clock = clock.Add(live.DefaultInterval)
			b.check(monitor.Refresh(ctx))
			monitor.Sample(ctx, monitor.Snapshot().Rows, history.MostSampled, func() { model.Update(monitor.Snapshot()) })
			model.View()
		}
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // the second empties the pools
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc)
	}
	early := heapAfter(10 * time.Minute)
	late := heapAfter(time.Hour)
	runtime.KeepAlive(model)
	runtime.KeepAlive(monitor)
	b.atMost("growth of the heap over an hour on a driven clock", (late-early)/1e3, 50, " kB")
	b.note("from %.2f MB to %.2f MB", early/1e6, late/1e6)
}
