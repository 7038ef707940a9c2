// Package reports_test compares the reports with sreport and sacct, and tries the store, on real Slurm.
package reports_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/sfit-hpc/sfit/internal/ui/cli/clitest"
	"github.com/sfit-hpc/sfit/test/lab"
)

const (
	hour = 3600
	day  = 24 * hour
)

func uts(at int64) string { return fmt.Sprint("uts", at) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// expectSameAnswer checks that the store gave an answer, and that it is Slurm's.
func expectSameAnswer(t *testing.T, got, want clitest.Result) {
	t.Helper()
	if got.Code != 0 || want.Code != 0 || strings.Contains(got.Stderr, "instead") || got.Stdout != want.Stdout {
		t.Fatalf("with the store (exit code %d):\n%s%.3000s\nwithout (%d):\n%s%.3000s", got.Code, got.Stderr, got.Stdout,
			want.Code, want.Stderr, want.Stdout)
	}
}

// filled is a lab with a made-up year, of which sreport has summed the days around a node's outage.
type filled struct {
	*lab.Lab
	since, until int64
}

func TestFilledLab(t *testing.T) {
	t.Parallel()
	l := filled{Lab: lab.Start(t, lab.Options{})}
	fill := l.Command("root", lab.Tool("slurm-lab-fill"), l.Dir, "6000")
	fill.Env = append(fill.Env, "NO_ROLLUP=1")
	if r := lab.Capture(t, fill); r.Code != 0 {
		t.Fatal(r.Stderr)
	}
	first := int64(number(t, l.sql(t, "select min(time_submit) from lab_job_table")))
	l.Output(t, "root", "sacctmgr", "-i", "rollup", uts(first+44*day), uts(first+54*day))
	l.since, l.until = first+45*day+7*hour, first+53*day+15*hour

	for _, how := range []string{"--no-store", "--store=" + filepath.Join(l.Work, "reports.db")} {
		t.Run("users match sreport", func(t *testing.T) { l.testUsers(t, how) })
		t.Run("sizes match sreport", func(t *testing.T) { l.testSizes(t, how) })
		t.Run("utilization matches sreport", func(t *testing.T) { l.testUtilization(t, how) })
		t.Run("waits match sacct", func(t *testing.T) { l.testWaits(t, how) })
	}
	t.Run("a user whose login is gone is found in the store", func(t *testing.T) {
		of := func(user string) clitest.Result {
			return l.Sfit(t, "root", "report", "users", "-u", user, "-S", uts(l.since), "-E", uts(l.until+day), "--store",
				"reports.db")
		}
		of("usr0").Expect(t, 1, "check the spelling")
		of("user0").Expect(t, 0, "acct0")
	})
	t.Run("use is not shown as a part of sums that lag", func(t *testing.T) {
		r := l.Sfit(t, "root", "report", "utilization", "-S", uts(l.since), "-E", uts(l.until+20*day), "--no-store")
		r.Expect(t, 0, "and the job records", "Jobs used", "!really at work")
	})
	t.Run("a sync is killed fifty times", l.testKills)
}

func (l filled) sql(t *testing.T, statement string) string {
	return l.Output(t, "root", "mariadb", "-S", filepath.Join(l.Dir, "db.sock"), "-Ne", statement, "slurm_acct_db")
}

func number(t *testing.T, text string) float64 {
	t.Helper()
	value, err := strconv.ParseFloat(text, 64)
	check(t, err)
	return value
}

// table runs one of Slurm's commands, and cuts its lines at bars.
func (l filled) table(t *testing.T, name string, args ...string) [][]string {
	t.Helper()
	var rows [][]string
	for line := range strings.Lines(l.Output(t, "root", name, args...)) {
		rows = append(rows, strings.Split(strings.TrimSpace(line), "|"))
	}
	return rows
}

func (l filled) sreport(t *testing.T, args string) [][]string {
	return l.table(t, "sreport",
		append(strings.Fields("-nP -t seconds "+args), "start="+uts(l.since), "end="+uts(l.until))...)
}

type row map[string]any

func (r row) number(name string) float64 {
	if value, isNumber := r[name].(float64); isNumber {
		return value
	}
	return math.NaN()
}

func (l filled) rows(t *testing.T, how, args string) []row {
	t.Helper()
	var report struct{ Rows []row }
	r := l.Sfit(t, "root", append(strings.Fields(args), how, "--json", "-S", uts(l.since), "-E", uts(l.until))...)
	r.Decode(t, &report)
	if r.Stderr != "" {
		t.Error(r.Stderr)
	}
	return report.Rows
}

// expectFigures compares figures exactly. A figure that one side lacks counts as 0.
func expectFigures(t *testing.T, got, want map[string]float64, atLeast int) {
	t.Helper()
	for _, figures := range []map[string]float64{got, want} {
		for name := range figures {
			if got[name] != want[name] {
				t.Errorf("%s is %v, and Slurm says %v", name, got[name], want[name])
			}
		}
	}
	if len(want) < atLeast {
		t.Errorf("Slurm gave only %d figures to compare", len(want))
	}
}

func (l filled) testUsers(t *testing.T, how string) {
	got, want := map[string]float64{}, map[string]float64{}
	for _, r := range l.rows(t, how, "report users") {
		got[fmt.Sprint("cpu ", r["user"], " ", r["account"])] = r.number("cpu_allocated_seconds")
		got[fmt.Sprint("gres/gpu ", r["user"], " ", r["account"])] = r.number("gpu_allocated_seconds")
		got[fmt.Sprint("billing ", r["user"], " ", r["account"])] = r.number("billing_seconds")
	}
	for _, cells := range l.sreport(t,
		"-T cpu,gres/gpu,billing user topusage topcount=1000 format=TRESName,Login,Account,Used") {
		want[strings.Join(cells[:3], " ")] = number(t, cells[3])
	}
	expectFigures(t, got, want, 100)
}

func (l filled) testSizes(t *testing.T, how string) {
	got, want := map[string]float64{}, map[string]float64{}
	for _, r := range l.rows(t, how, "report sizes --grouping 5,9") {
		got[fmt.Sprint(r["account"], " ", r["size"])] = r.number("cpu_allocated_seconds")
		got[fmt.Sprint(r["account"], " ", r["size"], "PrintJobCount")] = r.number("job_count")
	}
	for _, counting := range []string{"", "PrintJobCount"} {
		for _, cells := range l.sreport(t, "job sizesbyaccount flatview grouping=5,9 "+counting) {
			for i, size := range []string{"0-4", "5-8", "9+"} {
				want[cells[1]+" "+size+counting] = number(t, cells[2+i])
			}
		}
	}
	expectFigures(t, got, want, 100)
}

func (l filled) testUtilization(t *testing.T, how string) {
	const columns = "format=Cluster,TresName,Allocated,Down,PlannedDown,Idle,Reserved,Reported"
	parts := []string{"allocated", "down", "planned_down", "idle", "planned", "reported"}
	got, want := map[string]float64{}, map[string]float64{}
	for _, r := range l.rows(t, how, "report utilization") {
		for _, part := range parts {
			got[fmt.Sprint(r["resource"], " ", part)] = r.number(part + "_seconds")
		}
		if r["resource"] == "cpu" &&
			!(math.Abs(r.number("used_seconds")+r.number("unused_seconds")-r.number("allocated_seconds")) < 1) {
			t.Errorf("used and unused do not make up the allocated time: %v", r)
		}
	}
	for _, cells := range l.sreport(t, "-T cpu,gres/gpu cluster utilization "+columns) {
		for i, part := range parts {
			want[strings.TrimPrefix(cells[1], "gres/")+" "+part] = number(t, cells[2+i])
		}
	}
	expectFigures(t, got, want, 12)
	if want["cpu down"] == 0 || want["cpu planned"] == 0 {
		t.Errorf("the window has no down or planned time: %v", want)
	}
}

func (l filled) testWaits(t *testing.T, how string) {
	waits := map[string][]float64{}
	for _, cells := range l.table(t, "env", "SLURM_TIME_FORMAT=%s", "sacct", "-anPXD", "-o", "Partition,Eligible,Start",
		"-S", uts(l.since), "-E", uts(l.until)) {
		if start := number(t, cells[2]); start >= float64(l.since) && start < float64(l.until) {
			waits[cells[0]] = append(waits[cells[0]], start-number(t, cells[1]))
		}
	}
	got, want := map[string]float64{}, map[string]float64{}
	for partition, all := range waits {
		slices.Sort(all)
		n := len(all)
		want[partition+" job_count"], want[partition+" median_wait_seconds"] = float64(n), (all[(n-1)/2]+all[n/2])/2
		want[partition+" p90_wait_seconds"] = all[int(math.Ceil(float64(9*n)/10))-1]
		want[partition+" max_wait_seconds"] = all[n-1]
	}
	for _, r := range l.rows(t, how, "wait") {
		for _, name := range []string{"job_count", "median_wait_seconds", "p90_wait_seconds", "max_wait_seconds"} {
			got[fmt.Sprint(r["partition"], " ", name)] = r.number(name)
		}
	}
	expectFigures(t, got, want, 8)
}

// Half the kills come at a random moment, and half as soon as a write has begun. Each round ends with two syncs at
// once.
func (l filled) testKills(t *testing.T) {
	window := []string{"--all", "-S", uts(l.since - 45*day), "-E", uts(l.since + 45*day)}
	sfit := func(args ...string) *exec.Cmd {
		return l.Command("root", lab.Binary(t), slices.Concat(args, window)...)
	}
	commands := [][]string{{"jobs", "--csv"}, {"report", "users", "--by", "day", "--csv"}}
	began := time.Now()
	wanted := []lab.Result{lab.Capture(t, sfit(append(commands[0], "--no-store")...)),
		lab.Capture(t, sfit(append(commands[1], "--no-store")...))}
	longestPause := time.Since(began) / 3
	for kills, round := 0, 0; kills < 50; round++ {
		path := filepath.Join(l.Work, fmt.Sprint("killed", round, ".db"))
		for range min(25, 50-kills) {
			if !killMidway(t, sfit("sync", "--store", path), path, kills%2 == 0, rand.N(longestPause)) {
				longestPause /= 2 // or else a load that has passed would make for round after round
				break
			}
			kills++
		}
		both := []*exec.Cmd{sfit("sync", "--store", path), sfit("sync", "--store", path)}
		check(t, both[0].Start())
		check(t, both[1].Run())
		check(t, both[0].Wait())
		for i, args := range commands {
			got := lab.Capture(t, sfit(append(args, "--store", path, "--offline")...))
			expectSameAnswer(t, got, wanted[i])
		}
	}
	if jobs := strings.Count(wanted[0].Stdout, "\n"); jobs < 1000 {
		t.Errorf("only %d jobs were compared", jobs)
	}
}

// killMidway reports whether the sync was still running when its moment came.
func killMidway(t *testing.T, sync *exec.Cmd, path string, inWrite bool, pause time.Duration) bool {
	t.Helper()
	var stderr strings.Builder
	sync.Stderr = &stderr
	began := time.Now()
	check(t, sync.Start())
	ended := make(chan error, 1)
	go func() { ended <- sync.Wait() }()
	for len(ended) == 0 {
		journal, err := os.Stat(path + "-journal")
		if inWrite && err == nil && journal.ModTime().After(began) || !inWrite && time.Since(began) > pause {
			_ = sync.Process.Kill() //nolint:errcheck // it may have just ended
			break
		}
		time.Sleep(time.Millisecond)
	}
	if err := <-ended; err != nil && sync.ProcessState.ExitCode() >= 0 {
		t.Fatalf("a sync after a kill failed: %v\n%s", err, stderr.String())
	}
	return sync.ProcessState.ExitCode() < 0
}
