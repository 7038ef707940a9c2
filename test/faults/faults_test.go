// Package faults_test runs whole commands on inputs that once gave a wrong answer with exit code 0.
package faults_test

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/sfit-hpc/sfit/internal/ui/cli/clitest"
)

func TestMain(m *testing.M) {
	if err := os.Chdir("../../testdata/faults"); err != nil {
		panic(err)
	}
	clitest.Main(m)
}

func textOf(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// answer is a command's result, with its input on standard input or in a file.
type answer struct {
	clitest.Result
	t *testing.T
}

func ask(t *testing.T, command string) answer { return pipe(t, "", command) }

func pipe(t *testing.T, input, command string) answer {
	if input != "" {
		command += " --from -"
	}
	return answer{clitest.Call{Stdin: input}.Run(strings.Fields(command)...), t}
}

// says checks the exit code and the texts, as Result.Expect does.
func (a answer) says(code int, texts ...string) answer {
	a.t.Helper()
	a.Expect(a.t, code, texts...)
	return a
}

// at writes the JSON value at a path such as jobs.0.id. A * takes every item of a list.
func (a answer) at(path string) string {
	a.t.Helper()
	var root any
	a.Decode(a.t, &root)
	return valueAt(root, strings.Split(path, "."))
}

func valueAt(value any, path []string) string {
	if number, isNumber := value.(float64); isNumber {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	if len(path) == 0 {
		return strings.Replace(fmt.Sprint(value), "<nil>", "null", 1)
	}
	if object, isObject := value.(map[string]any); isObject {
		if member, exists := object[path[0]]; exists {
			return valueAt(member, path[1:])
		}
		return "no " + path[0]
	}
	list, _ := value.([]any)
	var found []string
	for i, item := range list {
		if path[0] == "*" || path[0] == strconv.Itoa(i) {
			found = append(found, valueAt(item, path[1:]))
		}
	}
	return strings.Join(found, " ")
}

// has checks values, each written as path=value.
func (a answer) has(values ...string) answer {
	a.t.Helper()
	for _, value := range values {
		path, want, _ := strings.Cut(value, "=")
		if got := a.at(path); got != want {
			a.t.Errorf("%s is %s, want %s\n%s", path, got, want, a.Stderr)
		}
	}
	return a
}

func TestLogs(t *testing.T) {
	for _, file := range []string{"log-journal-doubled-prefix.log", "log-prefixed-lines.log"} {
		ask(t, "admin log --level error --json --file "+file).says(0).
			has("lines.*.message=Nodes cn07 not responding Nodes cn08 not responding")
	}
	ask(t, "admin log --json --file log-german-months.log").
		says(0, "-03-03T10:00:01", "-05-12T11:00:02", "-10-21T12:00:03", "-12-09T13:00:04")
	clitest.Call{Stdin: "marras 03 10:00:01 head slurmctld[812]: error: it broke\n"}.
		Run("admin", "log", "--file", "-", "--since", "1y").Expect(t, 3, "short-iso")
}

func TestSelecting(t *testing.T) {
	ask(t, "5210 -M north --from two-clusters-same-id.txt --json").says(0).has("jobs.*.name=mesh")
	ask(t, "5210 -M south --from two-clusters-same-id.txt --json").says(0).has("jobs.*.name=fold")
	ask(t, "5210 --from two-clusters-same-id.txt").says(0, "fold", "choose with --cluster")
	ask(t, "5210 -M west --from two-clusters-same-id.txt").says(1, "not found")
	ask(t, "jobs -s oom --from oom-by-polling.txt --json").says(0).has("jobs.*.id=5470")
	ask(t, "jobs -S 26/12/2025 --from date-day-first.txt --json").says(0).has("jobs.*.id=5492")
	ask(t, "jobs -S 03/04/2025 --from date-day-first.txt").says(2, "03/04/2025", "two meanings")
}

func TestEveryRowOfAReportKeepsItsKey(t *testing.T) {
	ask(t, "report users -o hours,cpu_eff --from columns-drop-key.txt").says(0, "user1", "user2", "1.0", "2.0")
	ask(t, "report accounts -o hours --from columns-drop-key.txt").says(0, "proj1")
	ask(t, "jobs --group-by user -o hours --from columns-drop-key.txt").says(0, "user1", "user2")
}

func TestOddRecords(t *testing.T) {
	ask(t, "5240 --from gpu-metrics-unsupported.txt --json").says(0).
		has("jobs.0.gpus=1", "jobs.0.gpu_peak_utilization=null", "jobs.0.memory_peak_bytes=6442450944")
	ask(t, "5260 --from requeue-first-row-unreadable.txt --json").says(3, "!too_many_threads").
		has("jobs.*.state=COMPLETED", "jobs.0.cpu_efficiency=0.95")
	ask(t, "jobs --from quoted-empty-cell.csv --json").says(0).
		has("jobs.*.id=5280", "jobs.0.memory_peak_bytes=6442450944", "jobs.0.memory_allocated_bytes=8589934592")
	pipe(t, textOf(t, "squeue-json.json"), "jobs").says(1, "squeue", "not sacct's")
	ask(t, "1 --from overlapping-dumps.txt").says(0, "420 MiB")
	ask(t, "10 --from stale-pending-row.txt --json").says(0).has("arrays.0.states=map[COMPLETED:6]")
	ask(t, "report users -S 2026-03-01 -E 2026-04-01 --json --from end-in-2106.txt").says(0, "job 2: End").
		has("totals.cpu_allocated_seconds=28800")
	pipe(t, textOf(t, "last-line-cut.txt"), "1 --json").says(0, "cut short").has("jobs.0.memory_peak_bytes=null")

	ofJobs := ask(t, "jobs --from lower-bound-mem-share.txt --json").says(0).at("totals.memory_efficiency")
	ask(t, "report users --from lower-bound-mem-share.txt --json").says(0).has("totals.memory_efficiency=" + ofJobs)
}

func TestFindings(t *testing.T) {
	ask(t, "5440 --from failed-step-completed-job.txt --json").says(0, "step 0 failed with exit code 1").
		has("jobs.0.findings.*.code=failed_step")
	ask(t, "5450 --from mixed-exit-codes.txt").says(0, "exit code 127", "exit code 42", "signal 11", "!In 3 tasks")
	ask(t, "jobs --from mixed-exit-codes.txt").says(0, "!failed failed")
	ask(t, "jobs --from signal-before-limit.txt").says(0, "signal_before_limit")
}

func TestScripts(t *testing.T) {
	ask(t, "advise sbatch-two-memory-options.sh --from sbatch-two-memory-options.txt").
		says(0, "sbatch refuses --mem on line 4 together with --mem-per-cpu on line 5")

	script := t.TempDir() + "/bin.sh"
	if err := os.WriteFile(script, []byte("#!/bin/sh\n#SBATCH -J bin --tres-per-task=cpu=8\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	ask(t, "advise "+script+" --from no-dates-saving.txt").
		says(0, "+#SBATCH -J bin --tres-per-task=cpu=1", "!--cpus-per-task")
}
