package faults_test

import (
	"strconv"
	"testing"
)

// between checks the number at a path.
func (a answer) between(path string, least, most float64) answer {
	a.t.Helper()
	if got, err := strconv.ParseFloat(a.at(path), 64); err != nil || got < least || got > most {
		a.t.Errorf("%s is %s, want %g to %g", path, a.at(path), least, most)
	}
	return a
}

const hour = 3600

func TestAdviceSaysWhatTheFileCannotTell(t *testing.T) {
	ask(t, "advise --from no-dates-saving.txt --json").says(0).
		between("advice.0.cpu_saved_per_run_seconds", 1, 16*hour).
		has("advice.0.runs_per_month=null", "advice.0.cpu_saved_per_month_seconds=null",
			"advice.0.memory_saved_per_month_byte_seconds=null")
	pipe(t, textOf(t, "no-state-column.txt"), "jobs").says(0, "lacks State")
	pipe(t, textOf(t, "no-state-column.txt"), "advise").says(1, "no State column", "!--since")
	ask(t, "advise index --from used-at-most.txt").says(0, "18 GiB", "From 13 runs")
}

func TestNothingIsCutOnARunThatDidNotDoItsWork(t *testing.T) {
	ask(t, "advise climate --from never-finished-cut.txt").says(0, "!--time")
	ask(t, "advise plot --from never-finished-cut.txt --json").says(0).between("advice.0.time_limit_seconds", 600, 12*hour)
	ask(t, "advise never-finished-cut-script.sh --from never-finished-cut.txt").says(0, "!-#SBATCH --time")
	ask(t, "5440 --from failed-step-completed-job.txt").says(0, "!--mem=", "!--time=", "!far too large")
}

func TestAdvisedTimeAllowsForTheWarningSignal(t *testing.T) {
	ask(t, "advise sbatch-signal-lead.sh --from sbatch-signal-lead.txt --json").says(0).
		between("advice.0.time_limit_seconds", 431+600, hour)
	ask(t, "advise --from signal-before-limit.txt --json").says(0).
		between("advice.0.time_limit_seconds", 2*hour+1, 24*hour)
}

func TestSnakemakeRulesInBothSpellings(t *testing.T) {
	rules := ask(t, "advise --from snakemake-rule-names.txt --json").says(0).
		has("advice.*.manager=snakemake snakemake snakemake", "advice.*.runs=2 2 2")
	rules.says(0, `"workload": "bowtie2"`, `"workload": "count"`, `"workload": "trim"`)
}

func TestAJobsReportAndAdviseGiveOneAnswer(t *testing.T) {
	memory := ask(t, "--demo advise 48120 --json").says(0).between("advice.0.memory_bytes", 1, 31<<30).
		at("advice.0.memory_bytes")
	ask(t, "--demo 48120 --json").says(0).has("jobs.0.next.memory_bytes=" + memory)
}
