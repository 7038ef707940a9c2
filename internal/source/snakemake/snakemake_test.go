package snakemake

import (
	"slices"
	"strings"
	"testing"
)

const snakefile = `
mem_mb = 7
rule trim:
    threads: 4  # or more
    resources: mem_mb=4000, runtime="2h"
checkpoint align:
    threads:
        config["threads"]
    resources:
        mem_mb=lambda wildcards, attempt: 2000 * attempt,
        runtime=lambda wildcards, input: max(
            input.size_mb, 10),
use rule trim as trim2 with:
    resources:
        mem_mb_per_cpu = memory_of,  # mem=3
def memory_of(wildcards):
    mem = 5
`

const profile = `
jobs: 9
set-threads: {trim: 2}
set-resources:
  train: &gpu {slurm_partition: gpu, slurm_extra: "'--gres=gpu:1'", slurm_account: "042"}
  infer: {<<: *gpu, mem_mb: 500*attempt}
`

func TestRulesAndWhatTheirValuesDependOn(t *testing.T) {
	type found struct {
		rule, resource string
		kind           Kind
	}
	var got []found
	for _, s := range parseRules(snakefile) {
		got = append(got, found{s.Rule, s.Resource, s.Kind()})
	}
	want := []found{
		{"trim", "threads", Fixed}, {"trim", "mem_mb", Fixed}, {"trim", "runtime", Fixed},
		{"align", "threads", Computed}, {"align", "mem_mb", ByAttempt}, {"align", "runtime", Computed},
		{"trim2", "mem_mb_per_cpu", Computed},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestAProfileLosesNothing(t *testing.T) {
	p, err := parseProfile([]byte(profile))
	if err != nil || p.Rest != "jobs: 9\n" || len(p.Settings) != 8 {
		t.Fatalf("got %+v, %v", p, err)
	}
	for _, want := range []Setting{
		{"trim", "threads", "2"}, {"infer", "slurm_extra", "'--gres=gpu:1'"}, {"infer", "mem_mb", "500*attempt"},
		{"train", "slurm_account", "'042'"},
	} {
		if !slices.Contains(p.Settings, want) {
			t.Errorf("no %v in %v", want, p.Settings)
		}
	}
	p, err = parseProfile([]byte("set-resources:\n  - a:partition=long\n"))
	if err != nil || !slices.Equal(p.Settings, []Setting{{"a", "partition", "long"}}) {
		t.Errorf("the list form gave %+v, %v", p, err)
	}
	for text, want := range map[string]string{"": "no settings", "set-resources: [a=1]": `"a=1"`, "a: [": "yaml"} {
		if _, err := parseProfile([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func FuzzReaders(f *testing.F) {
	f.Add(snakefile)
	f.Add(profile)
	f.Fuzz(func(t *testing.T, text string) {
		for _, s := range parseRules(text) {
			if s.Rule == "" || s.Kind() > Computed {
				t.Errorf("got %+v", s)
			}
		}
		p, err := parseProfile([]byte(text))
		if _, again := parseProfile([]byte(p.Rest)); err == nil && p.Rest != "" && again != nil {
			t.Errorf("the rest of %q cannot be read: %v", text, again)
		}
	})
}
