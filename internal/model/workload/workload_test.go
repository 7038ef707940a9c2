package workload_test

import (
	"strings"
	"testing"

	"github.com/sfit-hpc/sfit/internal/model/workload"
)

func TestNamesThatVary(t *testing.T) {
	for name, want := range map[string]string{
		"align_sample017":                          "align_sample*",
		"backup-2026-03-01T12:00:05":               "backup-*",
		"report_12Mar2026":                         "report_*",
		"build-3fa9c1e":                            "build-*",
		"facade_decade":                            "facade_decade",
		"run-0b1c9a52-abcd-4bcf-9f4d-beefdeadbeef": "run-*",
		"fit,lr=0.01,model=large":                  "fit,lr=*,model=*",
		"größe_7 é\n":                              "größe_* é\n",
	} {
		if got := workload.Identify(workload.Clues{Name: name}); got != (workload.ID{Name: want}) {
			t.Errorf("%q: got %+v, want %q", name, got, want)
		}
	}
}

func TestManagersAndVagueNames(t *testing.T) {
	const uuid = "0b1c9a52-77aa-4bcf-9f4d-0123456789ab"
	command := strings.Fields
	for _, c := range []struct {
		clues workload.Clues
		want  workload.ID
	}{
		{workload.Clues{Name: uuid, Comment: "rule_bwa_mem2_wildcards_A_1"},
			workload.ID{Manager: workload.Snakemake, Name: "bwa_mem2"}},
		{workload.Clues{Name: uuid, Comment: "rule_index"}, workload.ID{Manager: workload.Snakemake, Name: "index"}},
		{workload.Clues{Name: "smk-run_model-i=28,kind=a_b"}, workload.ID{Manager: workload.Snakemake, Name: "run_model"}},
		{workload.Clues{Name: "snakejob.sort.17.sh"}, workload.ID{Manager: workload.Snakemake, Name: "sort"}},
		{workload.Clues{Name: "nf-RNASEQ_STAR2_(liver (a))"}, workload.ID{Manager: workload.Nextflow, Name: "RNASEQ_STAR2"}},
		{workload.Clues{Name: "snakejob_bowtie2_3"}, workload.ID{Manager: workload.Snakemake, Name: "bowtie2"}},
		{workload.Clues{Name: "snakejob_step_2_41"}, workload.ID{Manager: workload.Snakemake, Name: "step_2"}},
		{workload.Clues{Name: "nf-MULTIQC"}, workload.ID{Manager: workload.Nextflow, Name: "MULTIQC"}},
		{
			workload.Clues{Name: "wrap", Command: command("module load R && cd x; N=1 srun -n2 python3 /a/fit_12.py 7")},
			workload.ID{Name: "wrap: fit_*.py"},
		},
		{workload.Clues{Name: "bash", WorkDir: "/home/ana/run42"}, workload.ID{Name: "bash in run*", Vague: true}},
		{workload.Clues{Name: uuid}, workload.ID{Name: "unnamed", Vague: true}},
	} {
		if got := workload.Identify(c.clues); got != c.want {
			t.Errorf("%+v: got %+v, want %+v", c.clues, got, c.want)
		}
	}
}
