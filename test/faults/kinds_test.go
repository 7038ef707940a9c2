package faults_test

import (
	"database/sql"
	"errors"
	"slices"
	"strings"
	"testing"
)

// A made-up job that held four cores for an hour, and used two of them and 3 GiB.
const (
	header   = "JobID|JobName|User|State|Submit|Start|End|Elapsed|Timelimit|NNodes|AllocCPUS|ReqMem|TotalCPU|MaxRSS\n"
	times    = "2026-03-01T09:00:00|2026-03-01T10:00:00|2026-03-01T11:00:00|01:00:00"
	jobRow   = "7|fit|ana|COMPLETED|" + times + "|04:00:00|1|4|8G|02:00:00|\n"
	batchRow = "7.batch|batch||COMPLETED|" + times + "||1|4||00:30:00|1G\n"
	stepRow  = "7.0|app||COMPLETED|" + times + "||1|4||01:30:00|2G\n"
	whole    = header + jobRow + batchRow + stepRow
)

var rightFigures = []string{
	"jobs.*.id=7", "jobs.0.state=COMPLETED", "jobs.0.user=ana", "jobs.0.memory_peak_bytes=3221225472",
	"totals.cpu_used_seconds=7200", "totals.cpu_allocated_seconds=14400",
}

func changed(text string, pairs ...string) string { return strings.NewReplacer(pairs...).Replace(text) }

func TestTheRicherCopyWinsInAnyOrder(t *testing.T) {
	const ended, running = "2026-03-01T11:00:00|01:00:00", "Unknown|00:10:00"
	for name, poorer := range map[string]string{
		"the same":        whole,
		"no steps":        header + changed(jobRow, "02:00:00", "00:00:00"),
		"one step":        header + changed(jobRow, "02:00:00", "00:30:00") + batchRow,
		"running":         header + changed(jobRow+batchRow+stepRow, "COMPLETED", "RUNNING", ended, running),
		"pending":         header + "7|fit|ana|PENDING|2026-03-01T09:00:00|Unknown|Unknown|00:00:00|04:00:00|1|4|8G||\n",
		"before requeue":  header + "7|fit|ana|RUNNING|2026-03-01T07:00:00|2026-03-01T07:00:00|" + running + "||1|4|8G||\n",
		"other columns":   "State|Elapsed|JobID\nCOMPLETED|01:00:00|7\n",
		"a cluster":       "Cluster|JobID|Submit\nlab|7|2026-03-01T09:00:00\n",
		"commas":          "\ufeffJobID,State\r\n7,COMPLETED\r\n",
		"fixed width":     "JobID        State\n-------- ---------\n7        COMPLETED\n",
		"another zone":    changed(header+jobRow, "T09", "T12", "T10", "T13", "T11", "T14"),
		"cut in a number": strings.TrimSuffix(whole, "G\n"),
	} {
		t.Run(name, func(t *testing.T) {
			pipe(t, poorer+whole, "jobs --json").says(0, "repeats 1 job").has(rightFigures...)
			pipe(t, whole+poorer, "jobs --json").says(0, "repeats 1 job").has(rightFigures...)
		})
	}
}

func TestSortedRowsOfJoinedDumps(t *testing.T) {
	rows := slices.Sorted(strings.Lines(strings.Repeat(jobRow+batchRow+stepRow, 2)))
	pipe(t, header+strings.Join(rows, ""), "jobs --json").says(0).has(rightFigures...)
	slices.Reverse(rows)
	pipe(t, header+strings.Join(rows, ""), "jobs --json").says(0).has(rightFigures...)
}

func TestEachHeaderGovernsItsRows(t *testing.T) {
	const first, second = "JobID|NNodes|AllocCPUS\n1|2|8\n", "JobID|AllocCPUS|NNodes\n2|16|4\n"
	pipe(t, first+second+changed(first, "1|", "3|"), "jobs --json").says(0).has("jobs.*.cpus=8 16 8")
	pipe(t, whole+first, "jobs -u ana").says(1, "no User column")
	pipe(t, "JobID|JobName|NNodes|AllocCPUS\n1|a\nJobID|AllocCPUS|2|8\n2|b|1|4\n", "jobs --json").has("jobs.*.cpus=8 4")
}

func TestJoinedJSON(t *testing.T) {
	const one = `{"jobs": [{"job_id": 1, "state": {"current": "COMPLETED"}}], "errors": [{}]}` + "\n"
	pipe(t, one+changed(one, "1", "2")+one+"$ ", "jobs --json").says(0).has("jobs.*.id=1 2")
	pipe(t, one+whole, "jobs").says(1, "JSON and then a table")
}

func TestAttemptsInAnyOrder(t *testing.T) {
	earlier := changed(whole, "COMPLETED", "REQUEUED", "T09", "T06", "T10", "T07", "T11", "T08")
	for _, text := range []string{earlier + whole, whole + earlier, whole + earlier + earlier} {
		pipe(t, text, "jobs --json").says(0).has("jobs.*.state=COMPLETED", "totals.cpu_allocated_seconds=28800")
	}
	unreadable := earlier + changed(jobRow, "|4|", "|four|") + batchRow + stepRow
	pipe(t, unreadable, "7 --json").says(3).has("jobs.0.cpu_used_seconds=7200")
}

func TestATaskIsCountedOnce(t *testing.T) {
	for rows, want := range map[string]string{
		"9_[1-4%2]|PENDING\n9_1|RUNNING\n":                   "map[PENDING:3 RUNNING:1]",
		"9_1|RUNNING\n9_[1-4%2]|PENDING\n":                   "map[PENDING:3 RUNNING:1]",
		"9_[1-4]|PENDING\n9_1|FAILED\n9_[2-4]|PENDING\n":     "map[FAILED:1 PENDING:3]",
		"9_[2-4]|CANCELLED\n9_1|FAILED\n9_[1-4]|PENDING\n":   "map[CANCELLED:3 FAILED:1]",
		"9_[1-2]|CANCELLED\n9_[3-4]|CANCELLED\n9_5|FAILED\n": "map[CANCELLED:4 FAILED:1]",
	} {
		pipe(t, "JobID|State\n"+rows, "9 --json").has("arrays.0.states=" + want)
		pipe(t, "JobID|State\n"+rows, "jobs --json").has("arrays.0.states=" + want)
	}
}

func TestACutDump(t *testing.T) {
	pipe(t, strings.TrimSuffix(whole, "\n"), "jobs --json").says(0, "!cut short").has(rightFigures...)
	pipe(t, header+jobRow+batchRow, "7").says(0, "at least 1 GiB", "!far too large")
	pipe(t, whole[:len(whole)-20], "7 --json").says(3).has("jobs.0.memory_peak_bytes=null")
	pipe(t, "JobID|State\n7|COMPLETE", "7 --json").says(0, "cut short").has("jobs.0.state=COMPLETED")
	pipe(t, "JobID|AllocCPUS\n7|12", "7").says(0, "no line end after its last AllocCPUS")
}

func TestImpossibleDatesMoveNoHours(t *testing.T) {
	const start, end = "2026-03-01T10:00:00", "2026-03-01T11:00:00"
	for _, change := range [][]string{
		{end, "9999-12-31T23:59:59"}, {end, "2062-03-01T11:00:00"}, {end, "2016-03-01T11:00:00"},
		{start, "1970-01-01T00:00:01"}, {start, "2016-03-01T10:00:00"}, {start, "2036-03-01T10:00:00"},
		{"2026-03-01T09:00:00", "2106-02-07T06:28:14"}, {"2026-03-01T09:00:00", "2027-03-01T09:00:00"},
		{"|01:00:00", "|49710-06:28:14"}, {"|01:00:00", "|300-01:00:00"},
	} {
		t.Run(change[1], func(t *testing.T) {
			pipe(t, changed(whole, change...), "report users -S 2026-03-01 -E 2026-03-02 --by day --json").
				says(0, "cannot be true", "job 7").has("totals.cpu_allocated_seconds=14400")
		})
	}
	pipe(t, changed(whole, end, "2106-02-07T06:28:14", "|01:00:00", "|29197-20:28:14"), "jobs --json").
		says(3, "job 7: End, Elapsed").has("jobs.0.elapsed_seconds=null")
	pipe(t, changed(whole, end, "2026-09-01T10:00:00", "|01:00:00", "|184-00:00:00"), "jobs").
		says(0, "far past the time limit", "job 7")
}

func TestCountersThatAreNotSupported(t *testing.T) {
	for _, c := range [][3]string{
		{"|2G", "|4294967294K", "jobs.0.memory_peak_basis=lower_bound"},
		{"|8G", "|4294967294M", "jobs.0.memory_allocated_bytes=null"},
		{"|02:00:00", "|49710-06:28:14", "jobs.0.cpu_used_seconds=7200"},
		{"|01:30:00", "|49710-06:28:14", "jobs.0.cpu_used_seconds=null"},
		{"|1|4|", "|1|4294967294|", "jobs.0.cpus=null"},
	} {
		got := pipe(t, changed(whole, c[0], c[1]), "7 --json").has(c[2])
		if !strings.Contains(got.Stderr, "cannot be true") {
			t.Errorf("%s has no note: %s", c[1], got.Stderr)
		}
	}
	gpu := textOf(t, "gpu-metrics-unsupported.txt")
	for _, use := range []string{"65535", "4294967294", "18446744073709551615"} {
		pipe(t, changed(gpu, "4294967295", use), "5240 --json").says(0).has("jobs.0.gpu_peak_utilization=null")
	}
}

func TestAWrongFileIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"  JOBID PARTITION   NAME   USER ST   TIME  NODES NODELIST(REASON)\n": "squeue's output",
		"JOBID|NAME|STATE\n7|fit|RUNNING\n":                                   "squeue's output",
		textOf(t, "../samples/22.05/seff.txt"):                                "seff's output",
		textOf(t, "../samples/22.05/scontrol-node.txt"):                       "scontrol's output",
		textOf(t, "../samples/22.05/sstat.txt"):                               "only rows of steps",
		textOf(t, "log-journal-doubled-prefix.log"):                           "a log",
		textOf(t, "sbatch-signal-lead.sh"):                                    "a script",
		pipe(t, whole, "jobs --csv").Stdout:                                   "sfit's own",
		header + batchRow:                                                     "only rows of steps",
		"sacct: error: Problem talking to the database\n":                     "sacct failed",
		`{"jobs": [{"job_id": 1}]}`:                                           "not sacct's",
		"\xfd7zXZ\x00":                                                        "packed by xz",
	} {
		pipe(t, text, "jobs").says(1, want)
	}
	pipe(t, header, "jobs").says(0, "has no jobs at all")
	pipe(t, strings.ToUpper(header)+jobRow+batchRow+stepRow, "jobs --json").says(0).has(rightFigures...)
}

// The jobs are real: 1 shrank from 2 GiB to 1, 2 shrank twice, and 3 gave up one of its two nodes.
func TestAResizedJobIsOneJob(t *testing.T) {
	const file = " --from ../samples/26.05/sacct-resized.txt"
	ask(t, "1"+file).says(0, "ran 29s", "41%", "103 MiB of 2 GiB", "after 11s, to 1 core and 1 GiB", "!Try 1")
	ask(t, "jobs --json"+file).says(0).has("jobs.*.elapsed_seconds=29 24 17 89 3",
		"jobs.*.cpu_allocated_seconds=29 24 24 89 3", "totals.cpu_allocated_seconds=169")
	used := ask(t, "jobs --json"+file).at("totals.cpu_used_seconds")
	ask(t, "report users --json"+file).says(0, "18.24").
		has("totals.job_count=5", "totals.cpu_measured_seconds=169", "totals.cpu_used_seconds="+used)
	ask(t, "jobs --json --from ../samples/26.05/sacct-resized-running.txt").says(0).
		has("jobs.*.state=RUNNING RUNNING RUNNING RUNNING COMPLETED", "jobs.0.cpu_used_seconds=null")
	// 22.05 gives the last record the whole job's Start and Elapsed.
	ask(t, "1 --json --from ../samples/22.05/sacct-resized.txt").says(0).
		has("jobs.*.elapsed_seconds=17", "jobs.0.cpu_allocated_seconds=25")
}

func TestALongPipeIsReadTwice(t *testing.T) {
	padding := strings.Repeat(strings.Repeat(" ", 1<<20)+"\n", 20)
	pipe(t, header+jobRow+padding+whole, "jobs --json").says(0).has(rightFigures...)
}

func TestAJobInTheFutureIsNamedAndItsEmptyYearsAreNotSummed(t *testing.T) {
	path := t.TempDir() + "/store.db"
	pipe(t, whole+changed(jobRow, "7|", "8|", "2026", "2099"), "sync -M lab --store "+path).
		says(0, "lie in the future", "job 8: 2099-03-01")
	db, err := sql.Open("sqlite", path)
	if err != nil {
		t.Fatal(err)
	}
	var summaries int
	err = errors.Join(db.QueryRow("SELECT count(*) FROM sfit_summaries").Scan(&summaries), db.Close())
	if err != nil || summaries == 0 || summaries > 365 {
		t.Errorf("%d summaries for two months, %v", summaries, err)
	}
}
