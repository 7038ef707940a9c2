package sacct_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"pgregory.net/rapid"

	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/sacct"
)

func TestMain(m *testing.M) {
	zone, err := time.LoadLocation("Europe/Oslo")
	if err != nil {
		panic(err)
	}
	time.Local = zone
	os.Exit(m.Run())
}

func read(text string) (jobs []*job.Job, report sacct.Report, err error) {
	for j, readErr := range sacct.Read(strings.NewReader(text), &report) {
		if readErr != nil {
			return jobs, report, readErr
		}
		jobs = append(jobs, j)
	}
	return jobs, report, nil
}

func TestEveryRequestedColumnExistsInItsRelease(t *testing.T) {
	for release, version := range map[string]cluster.Version{"22.05": 2205, "26.05": 2605} {
		fields, err := os.ReadFile("../../../testdata/samples/" + release + "/sacct-fields.txt")
		for _, column := range sacct.Format(sacct.Use, version) {
			if err != nil || !slices.Contains(strings.Fields(string(fields)), column) {
				t.Errorf("%s lacks %s (%v)", release, column, err)
			}
		}
	}
}

// From the cluster the delimiter is secret, so any name at all must come back as it was.
func TestAnyNameSurvivesTheLiveFormat(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"\n", "\r", "|", `"`, ",", " ", "\x1f", "\x1b", "\xff", "2", "2.batch", "+", "$",
		"é", "JobID"})
	rapid.Check(t, func(t *rapid.T) {
		row := func(cells ...string) string { return strings.Join(cells, "\x1f123\x1f") + "\x1f123\x1f\n" }
		text, names := row("JobID", "JobName", "State", "MaxRSS", "Comment"), make([]string, 3)
		for i := range names {
			names[i] = strings.Join(rapid.SliceOfN(pieces, 1, 8).Draw(t, "name"), "")
			text += row(fmt.Sprint(i+1), names[i], "COMPLETED", "", names[i]) + row(fmt.Sprintf("%d.0", i+1), names[i],
				"FAILED", "5", "")
		}
		jobs, report, err := read(text)
		if err != nil || len(jobs) != len(names) || report.Unreadable.Count > 0 {
			t.Fatalf("%d jobs, %v, %v", len(jobs), report.Unreadable, err)
		}
		for i, j := range jobs {
			if j.Name != names[i] || j.Comment != names[i] || j.State != job.Completed || len(j.Steps) != 1 ||
				j.Steps[0].MaxRSS.Or(0) != 5 {
				t.Fatalf("got %+v, want %q", j, names[i])
			}
		}
	})
}

func TestBatchesKeepJobsWholeAndLinesCounted(t *testing.T) {
	const count = 40_000
	var text strings.Builder
	text.WriteString("JobID|JobName|User|State|MaxRSS\n")
	for id := 1; id <= count; id++ {
		fmt.Fprintf(&text, "%d|first|half\nsecond|ana|COMPLETED|\n"+
			"%[1]d.batch|batch||COMPLETED|%[1]d\n%[1]d.0|app||COMPLETED|1\n", id)
		fmt.Fprintf(&text, "%d|plain|ana|COMPLETED|\n", count+id)
	}
	jobs, report, err := read(text.String() + "broken\n")
	if err != nil || len(jobs) != 2*count || report.Unreadable.Count != 1 || report.Unreadable.First[0].Line != 5*count+2 {
		t.Fatalf("%d jobs, %v, %v", len(jobs), report.Unreadable, err)
	}
	for i := range count {
		if j := jobs[2*i]; j.Name != "first|half\nsecond" || len(j.Steps) != 2 ||
			j.Steps[0].MaxRSS.Or(0) != units.Bytes(i+1) {
			t.Fatalf("got %+v", j)
		}
	}
}

func TestFixedWidthWithCutIDs(t *testing.T) {
	jobs, report, err := read(`
JobID           JobName      User      State     MaxRSS            AllocTRES
------------ ---------- --------- ---------- ---------- --------------------
12345678_100 very-long+       ana OUT_OF_ME+            billing=2,cpu=2,mem+
12345678_10+      batch           CANCELLED+      2000K
12345678_10+      other       ana  COMPLETED
12345678_10+      batch            COMPLETED      9000K
`)
	if err != nil || len(jobs) != 1 || report.Unreadable.Count != 2 ||
		!strings.Contains(report.Unreadable.First[0].Reason, "JobID%40") {
		t.Fatalf("%d jobs, %v, %v", len(jobs), report.Unreadable, err)
	}
	j := jobs[0]
	if use := j.Usage(); j.State != job.OutOfMemory || use.MemoryPeak.Or(0) != 2000*units.KiB || j.CPUs().Or(0) != 2 ||
		j.Memory().IsKnown() {
		t.Errorf("got %+v", j)
	}
}

func TestLocalTimesOnTheDayTheClocksChange(t *testing.T) {
	jobs, _, err := read("JobID|Submit|Start|End\n1|2026-03-28T23:00:00|2026-03-29T01:30:00|2026-03-29T03:30:00\n")
	if err != nil || jobs[0].Elapsed.Or(0) != time.Hour || jobs[0].Wait().Or(0) != 150*time.Minute {
		t.Errorf("got %+v, %v", jobs[0], err)
	}
}

func TestOldReleasesFoldALoneStepIntoItsJob(t *testing.T) {
	jobs, _, err := read("JobID|State|NTasks|ReqMem|NNodes|TotalCPU|MaxRSS\n1|COMPLETED|1|2Gn|2|00:10.000|1G\n")
	if use := jobs[0].Usage(); err != nil || use.MemoryPeak.Or(0) != units.GiB || use.CPUUsed.Or(0) != 10 ||
		use.MemoryAllocated.Or(0) != 4*units.GiB {
		t.Errorf("got %+v, %v", use, err)
	}
}

func TestSlurmsOwnNoValueIsUnknown(t *testing.T) {
	for _, size := range []string{"18446744073709551616.00M", "17179869184P", "16?", "0?", "0n"} {
		jobs, _, err := read("JobID|ReqMem|AllocTRES\n1|" + size + "|billing=18446744073709551614,cpu=1\n")
		if err != nil || jobs[0].Memory().IsKnown() || jobs[0].Allocated.Billing.IsKnown() {
			t.Errorf("%s: %v, %v", size, jobs, err)
		}
	}
}

func TestJSONGivesPendingTasksAsABitmap(t *testing.T) {
	jobs, _, err := read(`{"jobs": [{"job_id": 25, "array": {"job_id": 25, "task": "0x7FF002AA", "task_id": null},
		"state": {"current": "PENDING"}}]}`)
	if err != nil || jobs[0].ID.String() != "25_[1-9:2,20-30]" {
		t.Errorf("got %v, %v", jobs, err)
	}
}

func TestAnUnsampledStepsHugeTimeIsUnknown(t *testing.T) {
	samples, err := sacct.ReadSamples(strings.NewReader(
		"JobID|NTasks|AveCPU\n28.extern|1|213503982334-14:25:51\n28.0|2|00:00:02\n"))
	if steps := samples[28]; err != nil || steps[0].IsSampled() || steps[1].SampledCPU.Or(0) != 4 {
		t.Errorf("got %+v, %v", samples, err)
	}
}

func FuzzRead(f *testing.F) {
	paths, err := filepath.Glob("../../../testdata/cases/*.txt")
	if err != nil || len(paths) == 0 {
		f.Fatal(paths, err)
	}
	for _, path := range append(paths, "../../../testdata/samples/22.05/sacct-default.txt",
		"../../../testdata/samples/22.05/sacct-resized.txt", "../../../testdata/faults/stale-pending-row.txt") {
		data, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(data[:min(len(data), 1500)]))
	}
	f.Add("\"JobID\",\"JobName\",AllocTRES\n1,\"a\nb\",cpu=1,mem=1G\n")
	f.Add(`{"jobs":[{"job_id":1,"time":{"elapsed":5},
		"steps":[{"step":{"id":"1.0"},"tres":{"requested":{"max":[{"type":"mem","count":5}]}}}]}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		jobs, report, err := read(text)
		if _, surveyErr := sacct.TakeSurvey(strings.NewReader(text)); err == nil && surveyErr != nil {
			t.Errorf("only the survey failed: %v", surveyErr)
		}
		if err == nil && report.Jobs != len(jobs) {
			t.Errorf("counted %d jobs, yielded %d", report.Jobs, len(jobs))
		}
		jobs, _ = job.Distinct(jobs)
		for _, j := range job.MergeAttempts(jobs) {
			use := j.Usage()
			if j.ID.Number == 0 || use.CPUUsed.Or(0) < 0 || use.MemoryPeak.Or(0) < 0 || use.MemoryAllocated.Or(0) < 0 ||
				use.CPUEfficiency().Or(0) < 0 {
				t.Errorf("got %+v", use)
			}
		}
	})
}

// Blocks are parsed side by side only where rows start with their id, so a column before it reads them all in turn.
func TestBlocksGiveWhatReadingInTurnDoes(t *testing.T) {
	oddRows := []string{"%d|a|b|FAILED|\n", "%d|a\nb|FAILED|\n", "%d|a|FAILED|lots\n", "%d.9|a|FAILED|1\n", "%d|a\n"}
	const places = 4 // on both sides of the first block's end
	for i := range places * len(oddRows) {
		var idFirst, idSecond strings.Builder
		add := func(format string, id int) {
			fmt.Fprintf(&idFirst, format, id)
			fmt.Fprintf(&idSecond, "1|"+format, id)
		}
		oddAt, odd := 248+i%places, oddRows[i/places]
		for id := 1; id <= 800; id++ {
			add("%d|fit|COMPLETED|\n", id)
			add("%d.0|app|COMPLETED|5\n", id)
			if id == oddAt {
				add(odd, 1000+id)
			}
		}
		got, report, err := read("JobID|JobName|State|MaxRSS\n" + idFirst.String())
		want, wantReport, wantErr := read("Layout|JobID|JobName|State|MaxRSS\n" + idSecond.String())
		lineOf := func(p sacct.Problem, other sacct.Problem) bool { return p.Line == other.Line }
		if err != nil || wantErr != nil || !reflect.DeepEqual(got, want) ||
			!slices.EqualFunc(report.Unreadable.First, wantReport.Unreadable.First, lineOf) {
			t.Fatalf("%d jobs, %v, %v; in turn %d, %v, %v", len(got), report.Unreadable, err,
				len(want), wantReport.Unreadable, wantErr)
		}
	}
}
