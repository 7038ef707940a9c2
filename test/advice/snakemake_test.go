package advice_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/sfit-hpc/sfit/test/lab"
)

// The rule count asks for far too much. The rule grow asks for too much as well, but scales that by the attempt.
const snakefile = `
rule all:
    input: "count.txt", "grow.txt"
rule count:
    output: "count.txt"
    resources: mem_mb=6000, runtime=600
    shell: "../burn 100 0 3; touch {output}"
rule grow:
    output: "grow.txt"
    resources: mem_mb=lambda wildcards, attempt: 5000 * attempt, runtime=600
    shell: "../burn 100 0 3; touch {output}"
`

const ownProfile = `
slurm: true
jobs: 2
max-status-checks-per-second: 1
default-resources: [slurm_partition=cpu]
set-resources:
  - count:slurm_partition=gpu
`

// checkSnakemake runs a workflow, takes the advice into the user's own profile, and runs it again.
func (c cluster) checkSnakemake(t *testing.T, login string) {
	lab.Need(t, "snakemake")
	dir := filepath.Join(c.Work, "flow")
	inFlow := func(name string, args ...string) string {
		t.Helper()
		command := c.Command(login, name, args...)
		command.Dir = dir
		result := lab.Capture(t, command)
		if result.Code != 0 {
			t.Fatalf("%s: %+v", name, result)
		}
		return result.Stdout
	}
	write := func(name, text string) {
		t.Helper()
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	c.Output(t, login, "mkdir", "-p", "flow/own", "flow/advised")
	write("Snakefile", snakefile)
	write("own/config.yaml", ownProfile)
	inFlow("snakemake", "--profile", "own")
	before := c.lastRuns(t, login)

	advised := inFlow(lab.Binary(t), "advise", "--format", "snakemake", "--profile", "own")
	t.Log(advised)
	write("advised/config.yaml", advised)
	inFlow("snakemake", "--profile", "advised", "--forceall")
	after := c.lastRuns(t, login)

	count, grow := after["count"], after["grow"]
	if count.State != "COMPLETED" || count.Partition != "gpu" || count.ID == before["count"].ID ||
		count.Allocated > before["count"].Allocated/2 || count.Limit > before["count"].Limit/2 {
		t.Errorf("count: %+v became %+v", before["count"], count)
	}
	if grow.State != "COMPLETED" || grow.Allocated != 5000*mib || grow.Limit > before["grow"].Limit/2 {
		t.Errorf("grow: %+v became %+v", before["grow"], grow)
	}
}

type ruleJob struct {
	reportedJob
	ID, Name, Partition string
}

// lastRuns returns the latest job of each rule, once its use has reached accounting.
func (c cluster) lastRuns(t *testing.T, login string) map[string]ruleJob {
	t.Helper()
	ids := strings.Fields(c.Output(t, login, "sacct", "-nX", "-u", login, "-o", "JobIDRaw"))
	var report struct{ Jobs []ruleJob }
	c.Sfit(t, login, append([]string{"--json"}, ids...)...).Decode(t, &report)
	latest, numbers := map[string]ruleJob{}, map[string]int{}
	for _, j := range report.Jobs {
		words := strings.FieldsFunc(j.Name, func(r rune) bool { return r == '_' || r == '.' })
		if number, err := strconv.Atoi(j.ID); err == nil && words[0] == "snakejob" && number > numbers[words[1]] {
			c.WaitEnded(t, j.ID)
			latest[words[1]], numbers[words[1]] = j, number
		}
	}
	return latest
}
