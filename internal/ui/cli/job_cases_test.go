package cli_test

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/sfit-hpc/sfit/internal/ui/cli/clitest"
	"github.com/sfit-hpc/sfit/test/truth"
)

const (
	casesDir   = "../../../testdata/cases/"
	samplesDir = "../../../testdata/samples/"
)

var sampledReleases = []string{"22.05", "26.05"}

func textOf(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func jobsIn(t *testing.T, text string, args ...string) (truth.Report, clitest.Result) {
	t.Helper()
	var report truth.Report
	result := clitest.Call{Stdin: text}.Run(append(args, "--from", "-", "--json")...)
	result.Decode(t, &report)
	return report, result
}

func TestCasesHaveTheirExpectedValues(t *testing.T) {
	rows := strings.Split(strings.TrimSpace(textOf(t, casesDir+"expected.tsv")), "\n")[1:]
	for _, row := range rows {
		cells := strings.Split(row, "\t")
		file, id, name, want, why := cells[0], cells[1], cells[2], cells[3], cells[4]
		for _, command := range [][]string{{id}, {"jobs"}} {
			var output struct{ Jobs, Arrays []map[string]any }
			result := clitest.Run(append(command, "--from", casesDir+file+".txt", "--json")...)
			result.Decode(t, &output)
			result.Expect(t, 0)
			got := "missing"
			for _, entry := range slices.Concat(output.Jobs, output.Arrays) {
				if value, has := entry[name]; entry["id"] == id && has {
					got = strings.Replace(fmt.Sprint(value), "<nil>", "null", 1)
					if number, isNumber := value.(float64); isNumber {
						got = strconv.FormatFloat(number, 'f', -1, 64)
					}
				}
			}
			if got != want {
				t.Errorf("%s, sfit %s: %s of %s is %s, want %s (%s)", file, command[0], name, id, got, want, why)
			}
		}
	}
}

func TestOutOfMemoryIsNeverCalledWaste(t *testing.T) {
	report, _ := jobsIn(t, textOf(t, casesDir+"oom-in-one-step.txt"), "413101", "413102")
	for _, j := range report.Jobs {
		if !j.Has("out_of_memory") || j.Has("memory_too_large") {
			t.Errorf("%s has %v", j.ID, j.Findings)
		}
	}
}

func TestEveryAttemptCountsInSums(t *testing.T) {
	report, _ := jobsIn(t, textOf(t, casesDir+"requeued-duplicates.txt"), "jobs")
	if got := report.Totals; got.JobCount != 1 || truth.Value(got.CPUAllocated) != 4*9000 || truth.Value(got.CPUUsed) != 14000+21000 {
		t.Errorf("got %d jobs, %v of %v s", got.JobCount, truth.Value(got.CPUUsed), truth.Value(got.CPUAllocated))
	}
	if report, _ = jobsIn(t, textOf(t, casesDir+"job-id-reused.txt"), "jobs"); len(report.Jobs) != 2 {
		t.Errorf("a reused id gave %d jobs, want 2", len(report.Jobs))
	}
}

func TestSamplesGiveTheWorkloadsTruth(t *testing.T) {
	everyID := make([]string, 29)
	for i := range everyID {
		everyID[i] = strconv.Itoa(i + 1)
	}
	for _, release := range sampledReleases {
		for _, file := range []string{"sacct.txt", "sacct-noconvert.txt"} {
			report, result := jobsIn(t, textOf(t, samplesDir+release+"/"+file), everyID...)
			result.Expect(t, 0, "!note:")
			slices.SortStableFunc(report.Jobs, func(a, b truth.Job) int { return strings.Compare(a.ID, b.ID) })
			truth.Check(t, slices.CompactFunc(report.Jobs, func(a, b truth.Job) bool { return a.ID == b.ID }))
			if sweep := report.Arrays[0]; sweep.JobCount != 6 || sweep.Rerun != "4" || int(truth.Value(sweep.CPUUsed)) != 12 {
				t.Errorf("%s/%s: sweep is %+v", release, file, sweep)
			}
		}
	}
}

// sameFigures compares what two forms of one history give, as far as sacct rounds alike.
func sameFigures(t *testing.T, label string, got, want []truth.Job) {
	t.Helper()
	if len(got) != len(want) || len(got) == 0 {
		t.Fatalf("%s: %d jobs, want %d", label, len(got), len(want))
	}
	for i, g := range got {
		w := want[i]
		cpuGap := truth.Value(g.CPUUsed) - truth.Value(w.CPUUsed)
		if g.ID != w.ID || g.State != w.State || g.CPUs != w.CPUs || g.GPUs != w.GPUs || cpuGap > 0.1 || cpuGap < -0.1 ||
			truth.Value(g.Elapsed) != truth.Value(w.Elapsed) || truth.Value(g.MemoryPeak) != truth.Value(w.MemoryPeak) ||
			truth.Value(g.MemoryAllocated) != truth.Value(w.MemoryAllocated) {
			t.Errorf("%s: got %+v (%v s, %v B), want %+v (%v s, %v B)", label,
				g, truth.Value(g.CPUUsed), truth.Value(g.MemoryPeak), w, truth.Value(w.CPUUsed), truth.Value(w.MemoryPeak))
		}
	}
}

func TestJSONAndAllColumnsAgreeWithThePlainTable(t *testing.T) {
	for _, release := range sampledReleases {
		want, _ := jobsIn(t, textOf(t, samplesDir+release+"/sacct-noconvert.txt"), "3", "4", "5", "9")
		for _, file := range []string{"sacct.json", "sacct-all.txt"} {
			got, result := jobsIn(t, textOf(t, samplesDir+release+"/"+file), "3", "4", "5", "9")
			result.Expect(t, 0)
			sameFigures(t, release+"/"+file, got.Jobs, want.Jobs)
		}
	}
}

func TestFixedWidthSamples(t *testing.T) {
	for _, release := range sampledReleases {
		from := func(file string, args ...string) clitest.Result {
			return clitest.Run(append(args, "--from", samplesDir+release+"/"+file)...)
		}
		from("sacct-default.txt", "jobs").Expect(t, 0, "lacks Elapsed", "--verbose", "!sacct -P -D", "!GPUs")
		from("sacct-default.txt", "jobs", "--verbose").Expect(t, 0, "GPUs", "one-of-fo+", `two\nlines`, "CANCELLED",
			"lacks Elapsed", "sacct -P -D", "!could not be read")
		from("sacct-fixed.txt", "4").Expect(t, 0, "at least 801 MiB of 4 GiB", "cut short with +")
		from("sacct-steps.txt", "1").Expect(t, 0, "of 8 GiB", "4s of CPU time", "lacks State")
		from("sacct-default.txt", "jobs", "-u", "ana").Expect(t, 1, "no User column")
	}
}

// seff's figures are wrong where ours differ, so only the shape of each line is compared there.
func TestSeffPrintsTheLinesOfRealSeff(t *testing.T) {
	figures := regexp.MustCompile(`[\d.:]+( [KMGT]B|%)?`)
	shape := func(text string) (lines []string) {
		for line := range strings.Lines(strings.TrimSpace(text) + "\n") {
			label, _, _ := strings.Cut(line, ":")
			switch {
			case strings.HasPrefix(label, "All tasks") || label == "\n" || strings.HasPrefix(label, "note"):
			case strings.HasPrefix(label, "Memory") || strings.HasPrefix(label, "CPU") || strings.HasPrefix(label, "The task"):
				lines = append(lines, strings.Replace(figures.ReplaceAllString(line, "N"), "/core", "/node", 1))
			case !strings.HasPrefix(label, "Job Wall"):
				lines = append(lines, line)
			}
		}
		return lines
	}
	for _, entry := range strings.Split(textOf(t, samplesDir+"26.05/seff.txt"), "$ seff ")[1:] {
		id, want, _ := strings.Cut(entry, "\n")
		got := clitest.Call{Program: "/usr/bin/seff"}.Run(id, "--from", samplesDir+"26.05/sacct-noconvert.txt")
		if !slices.Equal(shape(got.Stdout+got.Stderr), shape(want)) {
			t.Errorf("seff %s:\n%s%s\nwant:\n%s", id, got.Stdout, got.Stderr, want)
		}
	}
}

func TestSeffFlagsAndExitCodes(t *testing.T) {
	seff := func(args ...string) clitest.Result {
		return clitest.Run(append([]string{"seff", "--from", samplesDir + "22.05/sacct.txt"}, args...)...)
	}
	seff("5").Expect(t, 0, "Memory Utilized: 1.20 GB")
	seff("-f", "x", "-d", "1").Expect(t, 0, "Slurm data: JobID", "\n\nJob ID: 1\n")
	seff("-v").Expect(t, 1, "seff Version 2.1\n")
	for _, wrong := range [][]string{{"-h"}, {}, {"1", "2"}, {"-x", "1"}} {
		seff(wrong...).Expect(t, 1, "Usage:")
	}
	seff("9999").Expect(t, 2, "Job not found.\n")
	seff("25").Expect(t, 3, "Badly formatted array jobid 25 with task_id = -2\n", "16 pending")

	task, sums, _ := strings.Cut(seff("3").Stdout, "\n\n")
	if task != strings.TrimSpace(seff("3_6").Stdout) || !strings.Contains(sums, "used: 00:00:12") {
		t.Errorf("got:\n%s\n\n%s", task, sums)
	}
	if clash := regexp.MustCompile(`(?i)job|cluster|user|state|core|node|cpu|utilized|efficiency|wall|memory`).FindString(sums); clash != "" {
		t.Errorf("a grep for %q would match the sums:\n%s", clash, sums)
	}
}
