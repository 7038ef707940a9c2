package cli_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sfit-hpc/sfit/internal/source/slurm"
	"github.com/sfit-hpc/sfit/internal/ui/cli/clitest"
)

func alignScript(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "my job.sh")
	if err := os.WriteFile(path, []byte("#!/bin/sh\n#SBATCH -J align -c 4\n#SBATCH --mem-per-cpu=8G -t 1-0\n./align\n"),
		0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAdviseFormsAgree(t *testing.T) {
	const paste = "--cpus-per-task=1 --mem=5G --time=05:00:00"
	for _, args := range [][]string{{}, {"align"}, {"al*"}, {"48120"}, {"slurm-48120.out"}} {
		clitest.Run(append([]string{"advise", "--demo"}, args...)...).Expect(t, 0, "align", paste, "1 run in 100")
	}
	clitest.Run("advise", "--demo", "align").Expect(t, 0, "223 core-hours (5.58 EUR) a month", "!Frees", "48120")
	clitest.Run("advise", "--demo", "align", "--verbose").Expect(t, 0, "of memory a month", "saves waiting, not quota")
	clitest.Run("48120", "--demo").Expect(t, 0, "Next time (from 111 runs; `sfit advise 48120`", "--cpus-per-task=1")
	clitest.Run("48050", "--demo").Expect(t, 0, "All tasks but 17,42 would fit --mem=", "#SBATCH --time=03:00:00")
	clitest.Run("advise", "48050", "--demo").Expect(t, 0, "#SBATCH --array=17,42")
	var got struct {
		Advice []struct {
			Workload, Sbatch string
			Runs, CPUs       int
			Memory           int64 `json:"memory_bytes"`
			PerNode          int64 `json:"memory_per_node_bytes"`
			Limit            int   `json:"time_limit_seconds"`
		}
	}
	clitest.Run("advise", "--demo", "--json").Decode(t, &got)
	if a := got.Advice[0]; a.Workload != "align" || a.Runs < 100 || a.CPUs != 1 || a.Memory != 5<<30 ||
		a.PerNode != a.Memory ||
		a.Limit != 5*3600 || !strings.HasSuffix(a.Sbatch, paste) {
		t.Errorf("got %+v", a)
	}
}

func TestAdviseOnAScript(t *testing.T) {
	path := alignScript(t)
	clitest.Run("advise", "--demo", path).Expect(t, 0, "+#SBATCH --mem-per-cpu=5G -t 05:00:00\n", "made-up jobs",
		"!Add --write")
	clitest.Run("advise", "--demo", path, "--write").Expect(t, 2, "leave out --write", "!mail")
	clitest.Run("advise", "--demo", "job.sh").Expect(t, 1, "sfit advise align --demo")

	saved := "JobID|JobName|User|State|Submit|End|Elapsed|Timelimit|AllocCPUS|ReqMem|TotalCPU|MaxRSS\n"
	for i := 1; i <= 20; i++ {
		times := fmt.Sprintf("2026-02-%02dT09:00:00|2026-02-%02[1]dT10:00:00|01:00:00", i)
		saved += fmt.Sprintf("%d|align|ana|COMPLETED|%s|1-00:00:00|4|32G|01:00:00|\n"+
			"%[1]d.batch|batch||COMPLETED|%[2]s||4||01:00:00|4G\n", i, times)
	}
	call := clitest.Call{Stdin: saved}
	const diff = "-#SBATCH --mem-per-cpu=8G -t 1-0\n+#SBATCH --mem-per-cpu=6G -t 03:00:00\n"
	call.Run("advise", "--from", "-", path).Expect(t, 0, diff, "Add --write")
	call.Run("advise", "--from", "-", path, "--write").Expect(t, 0, diff, "my job.sh.bak.")
	call.Run("advise", "--from", "-", path, "--write").Expect(t, 0, "Nothing to change", "!.bak",
		"already has the advised request", "!too little evidence")
	call.Run("advise", "--from", "-", "align", "--write").Expect(t, 1, "cannot use the script")
	if text, err := os.ReadFile(path); err != nil ||
		string(text) != "#!/bin/sh\n#SBATCH -J align -c 1\n#SBATCH --mem-per-cpu=6G -t 03:00:00\n./align\n" {
		t.Errorf("got %q, %v", text, err)
	}
}

func TestAdviceFromAFewShortRuns(t *testing.T) {
	saved := "JobID|JobName|User|State|Submit|End|Elapsed|Timelimit|AllocCPUS|ReqMem|TotalCPU|MaxRSS\n"
	for i := 1; i <= 5; i++ {
		times := fmt.Sprintf("2026-02-01T09:0%d:00|2026-02-01T09:0%[1]d:40|00:00:40", i)
		saved += fmt.Sprintf("%d|big|ana|COMPLETED|%s|01:00:00|4|4G|00:00:38|\n"+
			"%[1]d.batch|batch||COMPLETED|%[2]s||4||00:00:38|200M\n", i, times)
	}
	call := clitest.Call{Stdin: saved, Width: 200}
	call.Run("advise", "--from", "-", "big", "--verbose").Expect(t, 0, "its 5 runs were submitted together",
		"10m is 15 times the longest run",
		"the advice may then be lower", "--ntasks replaces", "may start sooner", "!Saves", "!Frees")
	waiting := clitest.Call{Stdin: strings.ReplaceAll(saved, "00:00:38", "00:00:05"), Width: 200}
	waiting.Run("advise", "--from", "-", "big").Expect(t, 0, "10m is 14 times the longest that a run could take on these CPUs")
	call.Run("advise", "--from", "-", "nothing").Expect(t, 1, "lists the workloads")
	call.Run("advise", "--from", "-").Expect(t, 0, "--ntasks replaces", "may start sooner")
}

func TestAdviseForWorkflowManagers(t *testing.T) {
	saved := "JobID|JobName|User|State|Submit|End|Elapsed|Timelimit|AllocCPUS|ReqMem|TotalCPU|MaxRSS\n"
	for i := range 20 {
		for k, name := range []string{"smk-sort-sample=s%d", "nf-QC_TRIM_(s%d)"} {
			id, day := 2*i+k+1, fmt.Sprintf("2026-02-%02d", i+1)
			saved += fmt.Sprintf("%d|%s|ana|COMPLETED|%sT09:00:00|%[3]sT10:00:00|01:00:00|1-00:00:00|8|64G|01:00:00|\n", id,
				fmt.Sprintf(name, i), day)
			saved += fmt.Sprintf("%d.batch|batch||COMPLETED|%sT09:00:00|%[2]sT10:00:00|01:00:00||8||01:00:00|4G\n", id, day)
		}
	}
	call := clitest.Call{Stdin: saved}
	call.Run("advise", "--from", "-", "--format", "snakemake").
		Expect(t, 0, "set-threads:\n  - sort=1\nset-resources:\n  # sort, 20 runs",
			"  - sort:mem_mb=8192\n  - sort:runtime=180\n", "!QC_TRIM", "no Snakefile here", "--profile DIR")
	call.Run("advise", "--from", "-", "--format", "nextflow").
		Expect(t, 0, "withName: 'QC_TRIM|QC[:_]TRIM' {\n        cpus = 1\n        memory = { 8.GB * task.attempt }", "!sort")
	call.Run("advise", "--from", "-", "--backtest", "--csv").Expect(t, 0,
		"job_id,memory_bytes,time_limit_seconds\n1,,\n2,,\n3,")
	call.Run("advise", "--from", "-", "--backtest").Expect(t, 0, "Backtest of 40 jobs", "last run x1.3", "0.00%")
}

func TestAdviseAndScalingRefuseClearly(t *testing.T) {
	for _, c := range []struct {
		args string
		code int
		want string
	}{
		{"advise --risk 0", 2, "out of range"},
		{"advise --risk 5", 2, "like 80%"},
		{"advise --format make", 2, "snakemake or nextflow"},
		{"advise --margin 20% --risk 2%", 2, "give one"},
		{"advise --margin -5%", 2, "margin"},
		{"advise --pilot 3", 2, "--backtest --pilot 3"},
		{"advise --backtest --pilot 0", 2, "--backtest --pilot 3"},
		{"advise --profile own", 2, "--format snakemake"},
		{"advise --format snakemake --profile nowhere", 1, "cannot read the profile"},
		{"advise --write", 2, "job.sh --write"},
		{"advise align --write", 2, "made up"},
		{"advise align --backtest", 2, "--name"},
		{"advise a b", 2, "one id, name or script"},
		{"advise nothing", 1, "sfit advise align --demo"},
		{"advise 7", 1, "job 7 was not found"},
		{"scaling", 2, "name the runs"},
		{"scaling solver --submit", 2, "--plan"},
		{"scaling solver --efficiency 120%", 2, "at most 100%"},
		{"scaling 48020", 1, "no completed run"},
	} {
		clitest.Run(append(strings.Fields(c.args), "--demo")...).Expect(t, c.code, c.want)
	}
}

func TestRiskSetting(t *testing.T) {
	t.Setenv("SFIT_ADVICE_RISK", "0.5%")
	clitest.Run("advise", "--demo").Expect(t, 0, "1 run in 200")
	clitest.Run("advise", "--demo", "--risk", "5%").Expect(t, 0, "1 run in 20 ")
	clitest.Run("advise", "--demo", "--risk", "3%").Expect(t, 0, "Up to 3% of runs")
}

func TestScaling(t *testing.T) {
	clitest.Run("scaling", "solver", "--demo").Expect(t, 0, "Use up to 9 CPUs", "Serial fraction 5.0% (95% interval",
		"20 times", "PREDICTED")
	clitest.Run("scaling", "47001", "47003,47005", "--demo", "--efficiency", "90%", "--json").Expect(t, 0,
		`"recommended_cpus": 3`)
	clitest.Run("scaling", "48120", "--demo").Expect(t, 0, "Estimate from CPU use, not measured",
		"more CPUs will not help", "!times as fast")
}

func TestAdviseAgreesWithScaling(t *testing.T) {
	clitest.Run("advise", "solver", "--demo").Expect(t, 0, "--cpus-per-task=8 ", "recommends 9 CPUs", "8h 4m",
		"The longest run had another request (1 CPU", "at most 37m 29s")
}

func TestAdviseNamesOtherUsers(t *testing.T) {
	clitest.Run("advise", "--demo", "-u", "bruno").Expect(t, 0, "USER", "blast (bruno):", "!your")
	clitest.Run("advise", "--demo").Expect(t, 0, "needs more", "!USER")
}

func TestAPlanIsSubmittedOnlyWhenAsked(t *testing.T) {
	submitted := 0
	call := clitest.Call{Runner: clitest.RunnerFunc(func(command slurm.Command, stdout io.Writer) (string, error) {
		if command.Name != "sbatch" {
			return "", os.ErrNotExist
		}
		if submitted++; submitted == 3 {
			return "sbatch: error: Batch job submission failed: Job violates accounting/QOS policy\n", os.ErrInvalid
		}
		_, err := fmt.Fprintln(stdout, 700+submitted)
		return "", err
	})}
	path := alignScript(t)
	call.Run("scaling", "--plan", path).Expect(t, 0, "Nothing was submitted",
		"sbatch --cpus-per-task=2 --mem-per-cpu=16G --time=2-00:00:00 --dependency=singleton '"+path+"'\n")
	if submitted > 0 {
		t.Fatal("sbatch was run without --submit")
	}
	call.Run("scaling", "--plan", path, "--submit").Expect(t, 1, "4 CPUs was refused", "QOS policy", "scancel 701 702")
}

func TestSavedMemoryIsInByteSeconds(t *testing.T) {
	var told struct {
		Advice []struct {
			Asked   float64 `json:"requested_memory_per_node_bytes"`
			Longest float64 `json:"longest_run_seconds"`
			Saved   float64 `json:"memory_saved_per_run_byte_seconds"`
		}
	}
	onDemo("advise align --json").Decode(t, &told)
	// It uses a tenth of its memory, so most of what a run holds is saved.
	if a := told.Advice[0]; a.Saved < a.Asked*a.Longest/4 || a.Saved > a.Asked*a.Longest {
		t.Errorf("got %+v", a)
	}
}
