package ctldlog

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

var now = time.Date(2026, 3, 18, 14, 0, 0, 0, time.UTC)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func selected(t testing.TB, query Query, input io.Reader) (lines []string) {
	t.Helper()
	must(t, NewScanner(query, now).Scan(t.Context(), input, func(line *Line) { lines = append(lines, string(line.Text)) }))
	return lines
}

func jobQuery(t testing.TB, id string) Query {
	ref, err := job.ParseRef(id)
	must(t, err)
	return Query{Jobs: []job.Ref{ref}}
}

func TestSelecting(t *testing.T) {
	log := []string{
		"[2026-03-01T07:07:07.007] _slurm_rpc_submit_batch_job: JobId=7 InitPrio=9 usec=70",
		"[2026-03-02T10:00:00.000] sched: Allocate JobId=7_2(9) NodeList=cn[001-004,010] #CPUs=7",
		"[2026-03-03T10:00:00.000] sched: Allocate JobId=7_21(70) NodeList=gpu01,cn0021 #CPUs=9",
		"[2026-03-04T10:00:00.000] error: Nodes cn002 not responding",
		"[2026-03-05T10:00:00.000] warning: StepId=17.0 on xcn002 says error: uid ana(9)",
		"[2026-03-06T10:00:00.000] debug2: Killing job 9 on gpu01.",
		"[2026-03-07T10:00:00.000] fatal: JobId=16+1(17) r[1-2]n[01-09]",
	}
	week := units.Window{Since: time.Date(2026, 3, 3, 10, 0, 0, 0, time.UTC),
		Until: time.Date(2026, 3, 5, 10, 0, 0, 0, time.UTC)}
	both := jobQuery(t, "7")
	both.Nodes = []string{"gpu01"}
	for name, c := range map[string]struct {
		query Query
		want  []int
	}{
		"array":     {jobQuery(t, "7"), []int{0, 1, 2}},
		"task":      {jobQuery(t, "7_2"), []int{0, 1}},
		"raw id":    {jobQuery(t, "9"), []int{1, 5}},
		"step":      {jobQuery(t, "17"), []int{4, 6}},
		"component": {jobQuery(t, "16+0"), nil},
		"node":      {Query{Nodes: []string{"cn002"}}, []int{1, 3}},
		"nodes":     {Query{Nodes: []string{"cn005", "cn006", "cn010", "gpu01"}}, []int{1, 2, 5}},
		"rack":      {Query{Nodes: []string{"r2n03"}}, []int{6}},
		"both":      {both, []int{2}},
		"warnings":  {Query{Level: Warning}, []int{3, 4, 6}},
		"errors":    {Query{Level: Error}, []int{3, 6}},
		"no debug":  {Query{Level: Info}, []int{0, 1, 2, 3, 4, 6}},
		"window":    {Query{Window: week}, []int{2, 3}},
	} {
		var want []string
		for _, index := range c.want {
			want = append(want, log[index])
		}
		whole := strings.NewReader(strings.Join(log, "\n"))
		trickled := iotest.OneByteReader(strings.NewReader(strings.Join(log, "\r\n") + "\r\n"))
		for _, input := range []io.Reader{whole, trickled} {
			if got := selected(t, c.query, input); !slices.Equal(got, want) {
				t.Errorf("%s: got %q, want %q", name, got, want)
			}
		}
	}
}

func TestRealLogs(t *testing.T) {
	for _, name := range []string{"22.05.log", "26.05.log"} {
		data, err := os.ReadFile(filepath.Join("testdata", name))
		must(t, err)
		got, want := len(selected(t, Query{Level: Error}, bytes.NewReader(data))), bytes.Count(data, []byte("] error: "))
		if got != want {
			t.Errorf("%s: %d errors, want %d", name, got, want)
		}
		lines := strings.Join(selected(t, jobQuery(t, "3_5"), bytes.NewReader(data)), "\n")
		if !strings.Contains(lines, "_job_complete: JobId=3_5(") || strings.Contains(lines, "3_4") {
			t.Errorf("%s: task 3_5 has these lines:\n%s", name, lines)
		}
	}
}

func TestEveryTimeFormat(t *testing.T) {
	for start, want := range map[string]string{
		"[2026-03-01T12:00:05.123]":                                  "2026-03-01T12:00:05.123Z",
		"[2026-03-01T12:00:05]":                                      "2026-03-01T12:00:05Z",
		"[2026-03-01T12:00:05.123+02:00]":                            "2026-03-01T10:00:05.123Z",
		"[2026-03-01T12:00:05-05:00]":                                "2026-03-01T17:00:05Z",
		"[Mar 01 12:00:05]":                                          "2026-03-01T12:00:05Z",
		"[Dec 31 23:59:59.000250 812 sched 0x7f00]":                  "2025-12-31T23:59:59.00025Z",
		"Mar  1 12:00:05 head slurmctld[812]:":                       "2026-03-01T12:00:05Z",
		"2026-03-01T12:00:05+0100 head slurmctld[812]:":              "2026-03-01T11:00:05Z",
		"Mar 01 12:00:05 head slurmctld[812]: slurmctld:":            "2026-03-01T12:00:05Z",
		"Mar 01 12:00:09 head slurmctld[812]: [2026-03-01T12:00:05]": "2026-03-01T12:00:05Z",
		"Mar 01 12:00:05 head a-container[812]:":                     "2026-03-01T12:00:05Z",
		"Sun 2026-03-01 12:00:05 UTC head slurmctld[812]:":           "2026-03-01T12:00:05Z",
		"ctl-1  | [2026-03-01T12:00:05.123]":                         "2026-03-01T12:00:05.123Z",
		"\x1b[36mctl-1 |\x1b[0m [2026-03-01T12:00:05]":               "2026-03-01T12:00:05Z",
		"logs/slurmctld.log.1:17:[2026-03-01T12:00:05]":              "2026-03-01T12:00:05Z",
		"slurmctld.log: Mar 01 12:00:05 head slurmctld[812]:":        "2026-03-01T12:00:05Z",
		"[pod/ctl-0/slurmctld] [2026-03-01T12:00:05]":                "2026-03-01T12:00:05Z",
		"2026-03-01T12:00:05.5Z stderr F":                            "2026-03-01T12:00:05.5Z",
		"[2026-03-01T12:00:05] slurmscriptd:":                        "2026-03-01T12:00:05Z",
		"Mär 01 12:00:05 head slurmctld[812]:":                       "2026-03-01T12:00:05Z",
		"févr. 01 12:00:05 head slurmctld[812]:":                     "2026-02-01T12:00:05Z",
		"12月 01 12:00:05 head slurmctld[812]:":                       "2025-12-01T12:00:05Z",
		"marras 01 12:00:05 head slurmctld[812]:":                    "0001-01-01T00:00:00Z",
		"ctl-1  |":   "0001-01-01T00:00:00Z",
		"[1234567]":  "0001-01-01T00:00:00Z",
		"slurmctld:": "0001-01-01T00:00:00Z",
	} {
		line := Line{clock: &clock{now: now}}
		line.split([]byte(start + " error: it broke"))
		if got := line.Time().UTC().Format(time.RFC3339Nano); got != want || line.Level != Error ||
			string(line.Message) != "it broke" {
			t.Errorf("%s: %s, %s, %q; want %s", start, got, line.Level, line.Message, want)
		}
	}
}

func TestAMessageThatQuotesAnErrorIsNone(t *testing.T) {
	for _, start := range []string{"[2026-03-01T12:00:05] ", "ctl | [2026-03-01T12:00:05] ", "slurmctld[8]: slurmctld: "} {
		if got := selected(t, Query{Level: Error}, strings.NewReader(start+"reason set to: disk error: sda")); got != nil {
			t.Errorf("got %q", got)
		}
	}
}

func TestLongAndUndatedLinesAreCounted(t *testing.T) {
	scanner, count := NewScanner(Query{Window: units.Window{Until: now}}, now), 0
	log := "[Mar 01 12:00:05] " + strings.Repeat("x", 3*LongestLine) + "\nno date\n[Mar 01 12:00:06] next\n"
	must(t, scanner.Scan(t.Context(), strings.NewReader(log), func(*Line) { count++ }))
	if count != 2 || scanner.Cut != 1 || scanner.Undated != 1 {
		t.Errorf("%d lines, %d cut, %d undated", count, scanner.Cut, scanner.Undated)
	}
}

func TestSummary(t *testing.T) {
	const log = `[2026-03-01T10:00:00] error: Nodes cn002 not responding on port 6818
[2026-03-02T10:00:00] error: JobId=7_2(9) SLUID=s67SMAPF84DW00 lost 0x7fa3
[2026-03-03T10:00:00] error: Nodes cn[003-009] not responding on port 6818
[2026-03-04T10:00:00] error: JobId=12 SLUID=sB7SMAPF8S0X00 lost 0xbeef
[2026-03-05T10:00:00] error: Nodes cn002 not responding on port 6818
[2026-03-06T10:00:00] fatal: only 1`
	var summary Summary
	must(t, NewScanner(Query{}, now).Scan(t.Context(), strings.NewReader(log), summary.Add))
	var got []string
	for _, g := range summary.Groups() {
		got = append(got, fmt.Sprint(g.Count, g.Level, g.First.Day(), g.Last.Day(), " ", g.Pattern()))
	}
	want := []string{"3 error 1 5 Nodes cn# not responding on port 6818", "2 error 2 4 JobId=# SLUID=s# lost #",
		"1 fatal 6 6 only 1"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestSummaryIsBounded(t *testing.T) {
	var log strings.Builder
	for i := range MostGroups + 7 {
		fmt.Fprintf(&log, "error: %c\n", 0x4e00+i)
	}
	var summary Summary
	must(t, NewScanner(Query{}, now).Scan(t.Context(), strings.NewReader(log.String()), summary.Add))
	if len(summary.Groups()) != MostGroups || summary.Ungrouped != 7 {
		t.Errorf("%d groups, %d lines outside them", len(summary.Groups()), summary.Ungrouped)
	}
}

func TestRotatedCopiesComeOldestFirst(t *testing.T) {
	for _, endings := range [][]string{{".10.gz", ".2.gz", ".1"}, {"-20260101.gz", "-20260201"}} {
		path := filepath.Join(t.TempDir(), "slurmctld.log")
		var want []string
		for _, ending := range endings {
			want = append(want, path+ending)
		}
		for _, name := range append([]string{path, path + ".swp", path + ".99"}, want...) {
			must(t, os.WriteFile(name, nil, 0o600))
		}
		must(t, os.Chtimes(path+".99", time.Time{}, time.Unix(1000, 0)))
		if got, err := Rotated(path, time.Unix(2000, 0)); err != nil || !slices.Equal(got, want) {
			t.Errorf("got %q, %v", got, err)
		}
	}
}

func TestUnpack(t *testing.T) {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, err := io.WriteString(writer, "one\n")
	must(t, errors.Join(err, writer.Close()))
	input, err := Unpack(&packed)
	must(t, err)
	if got := selected(t, Query{}, input); !slices.Equal(got, []string{"one"}) {
		t.Errorf("got %q", got)
	}
	if _, err := Unpack(strings.NewReader("\xfd7zXZ\x00")); err == nil || !strings.Contains(err.Error(), "xzcat") {
		t.Errorf("xz: %v", err)
	}
}

func TestFollowingSurvivesRotation(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	add := func(path, text string) error {
		file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
		must(t, err)
		_, err = file.WriteString(text)
		return errors.Join(err, file.Close())
	}
	must(t, add(path, "first\nin ha"))
	// Each time that the follower has caught up, the next thing happens.
	events := []func() error{
		func() error { return add(path, "lves\n") },
		func() error { return os.Rename(path, path+".1") },
		func() error { return add(path, "") },
		func() error { return add(path+".1", "before the signal\n") },
		func() error { return errors.Join(add(path+".1", "last of the old\n"), add(path, "new\n")) },
		func() error { return os.WriteFile(path, []byte("emptied, and longer already\n"), 0o600) },
		func() error { return os.WriteFile(path, []byte("short\n"), 0o600) },
		func() error { return io.EOF },
	}
	follower, err := Follow(path, func() error {
		event := events[0]
		events = events[1:]
		return event()
	})
	must(t, err)
	want := []string{"first", "in halves", "before the signal", "last of the old", "new", "emptied, and longer already",
		"short"}
	if got := selected(t, Query{}, follower); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	must(t, follower.Close())
}

func FuzzScan(f *testing.F) {
	f.Add("[2026-03-01T10:00:00.1+01:00] error: JobId=7_2(9) cn[1-4,\n[]\ndebug3")
	f.Fuzz(func(t *testing.T, log string) {
		all := selected(t, Query{}, strings.NewReader(log))
		for _, query := range []Query{jobQuery(t, "7_2"), {Nodes: []string{"cn2"}}, {Window: units.Window{Until: now}}} {
			for _, line := range selected(t, query, strings.NewReader(log)) {
				if !slices.Contains(all, line) {
					t.Errorf("%q is no line of the log", line)
				}
			}
		}
		var summary Summary
		must(t, NewScanner(Query{}, now).Scan(t.Context(), strings.NewReader(log), summary.Add))
		for _, group := range summary.Groups() {
			if group.Count == 1 && group.Pattern() != group.Example {
				t.Errorf("%q became %q", group.Example, group.Pattern())
			}
		}
	})
}

func TestEverySpellingOfAWarning(t *testing.T) {
	for _, mark := range []string{"warning", "WARNING", "Warning"} {
		if level, message := levelOf([]byte(mark + ": slow")); level != Warning || string(message) != "slow" {
			t.Errorf("%s: %s, %q", mark, level, message)
		}
	}
}
