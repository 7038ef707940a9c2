package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sfit-hpc/sfit/internal/ui/cli/clitest"
)

// ruleHistory has twenty runs of each rule. Tag turns a rule's name into a job's name and comment.
func ruleHistory(tag string, rules ...string) clitest.Call {
	var saved strings.Builder
	saved.WriteString("JobID|JobName|Comment|User|State|Submit|End|Elapsed|Timelimit|AllocCPUS|ReqMem|TotalCPU|MaxRSS\n")
	for i := range 20 * len(rules) {
		ran := fmt.Sprintf("COMPLETED|2026-02-%02dT09:00:00|2026-02-%02[1]dT10:00:00|01:00:00", i/len(rules)+1)
		fmt.Fprintf(&saved, "%d|%s|ana|%s|1-00:00:00|1|64G|01:00:00|\n", i+1, fmt.Sprintf(tag, rules[i%len(rules)]), ran)
		fmt.Fprintf(&saved, "%d.batch|batch|||%s||1||01:00:00|4G\n", i+1, ran)
	}
	return clitest.Call{Stdin: saved.String()}
}

func TestAProfileKeepsWhatTheWorkflowAndTheUserSet(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"workflow/Snakefile": "rule fixed:\n  resources: mem_mb=65536\n" +
			"rule retried:\n  resources: mem_mb=lambda wildcards, attempt: 65536 * attempt\n" +
			"rule sized:\n  resources: mem_mb=lambda wildcards, input: 2 * input.size_mb\n",
		"profiles/default/config.yaml": "jobs: 9\nset-resources:\n" +
			"  fixed: {slurm_partition: gpu, slurm_extra: \"'--gres=gpu:1'\", mem: 64G}\n  other: {runtime: 5}\n",
	} {
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	args := []string{"advise", "--from", "-", "--format", "snakemake"}
	kept := []string{
		"jobs: 9\n", "- fixed:slurm_partition=gpu\n", `- "fixed:slurm_extra='--gres=gpu:1'"`, "- other:runtime=5\n",
		"!fixed:mem=", "!sized:mem", "works out its memory by itself, so change it there: 8 GiB", "!no Snakefile",
	}
	ruleHistory("snakejob_%s_1|", "fixed", "retried", "sized").Run(args...).
		Expect(t, 0, append(kept, "- fixed:mem_mb=8192\n", "!retried:mem", "- retried:runtime=180\n", "!attempt")...)
	ruleHistory("uuid|rule_%s_wildcards_a", "fixed", "retried", "sized").Run(args...).
		Expect(t, 0, append(kept, "- fixed:mem_mb=8192*attempt\n", "- retried:mem_mb=8192*attempt\n")...)
}
