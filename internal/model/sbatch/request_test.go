package sbatch_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/sfit-hpc/sfit/internal/model/sbatch"
)

func TestASwitchDoesNotSwallowTheNextOption(t *testing.T) {
	for _, start := range []string{"srun --pty", "srun -lu", "srun -K1", "srun -I", "srun --exact", "salloc --x11",
		"sbatch -k", "srun -W 5", "srun --whole"} {
		r := sbatch.FromSubmitLine(start + " --mem-per-cpu=1G ./a 1")
		if r.MemoryOption != sbatch.MemPerCPU || strings.Join(r.Command, " ") != "./a 1" {
			t.Errorf("%s: got %+v", start, r)
		}
	}
}

func TestOnlyPlainExclusiveHoldsWholeNodes(t *testing.T) {
	for option, want := range map[string]bool{"--exclusive": true, "--exclusive=user": false, "--exclusive=mcs": false} {
		if sbatch.FromSubmitLine("sbatch "+option+" a.sh").Exclusive != want {
			t.Errorf("%s: want %v", option, want)
		}
	}
}

func TestEveryFormOfAnOption(t *testing.T) {
	cpus := func(r sbatch.Request) any { return fmt.Sprint(r.CPUsPerTask.Or(0), " ", r.WithCPUsPerTask(2)) }
	gpus := func(r sbatch.Request) any { return fmt.Sprint(r.GPUs.Or(0), r.Tied) }
	nodes := func(r sbatch.Request) any { return r.Nodes.Or(0) }
	lead := func(r sbatch.Request) any { return r.SignalLead.Or(-1) }
	requeue := func(r sbatch.Request) any { return fmt.Sprint(r.Requeue.Get()) }
	memory := func(r sbatch.Request) any { return r.MemoryOption + " " + r.Memory.Or(0).String() }
	for _, c := range []struct {
		options string
		read    func(sbatch.Request) any
		want    string
	}{
		{"--tres-per-task=cpu=4", cpus, "4 --tres-per-task=cpu=2"},
		{"--tres-per-task gres:gpu:1,cpu:4", cpus, "4 --tres-per-task=gres:gpu:1,cpu:2"},
		{"--tres-per-task=cpu=4 --tres-per-task=license/x=1", cpus, "0 --cpus-per-task=2"},
		{"-Hvc4", cpus, "4 --cpus-per-task=2"},
		{"--external --cpus-per-t +4", cpus, "4 --cpus-per-task=2"},
		{"--a-plugins-switch -c 4", cpus, "4 --cpus-per-task=2"},
		{"--mem-update 20@5 -W -c4", cpus, "4 --cpus-per-task=2"},
		{"--gres=gres:gpu:a100:2", gpus, "2 false"},
		{"--gres=gres/gpu=2", gpus, "2 false"},
		{"--gres=gpu:2 --gres=none", gpus, "0 false"},
		{"-G a100:2,v100:1", gpus, "3 true"},
		{"--tres-per-task=gres/gpu:a100=1", gpus, "0 true"},
		{"-N 2-8:2", nodes, "2"},
		{"--nodes=8,2,4", nodes, "2"},
		{"-N1k", nodes, "1024"},
		{"--signal=B:USR1@600", lead, "10m0s"},
		{"--sig TERM", lead, "1m0s"},
		{"--requeue=expedite", requeue, "true true"},
		{"--req --no-req", requeue, "false true"},
		{"--mem=1500k", memory, "mem 2 MiB"},
		{"--res one --mem-per-g 2gb", memory, "mem-per-gpu 2 GiB"},
		{"-t 2-", func(r sbatch.Request) any { return r.TimeLimit.Or(0) }, "48h0m0s"},
		{"-B 2:8:1", func(r sbatch.Request) any { return r.ThreadsPerCore.Or(0) }, "1"},
	} {
		r := sbatch.FromSubmitLine("sbatch " + c.options + " a.sh")
		if got := fmt.Sprint(c.read(r)); got != c.want || !slices.Equal(r.Command, []string{"a.sh"}) {
			t.Errorf("%s: got %s and the command %q, want %s", c.options, got, r.Command, c.want)
		}
	}
}

func TestAnAbbreviationNeedsOneMeaningInSomeRelease(t *testing.T) {
	for name, want := range map[string]string{"mem": "mem", "mem-per": "", "res": "reservation", "cont": "contiguous"} {
		if spec, _ := sbatch.Lookup(name); spec.Name != want {
			t.Errorf("--%s is %q, want %q", name, spec.Name, want)
		}
	}
	if spec, _ := sbatch.Lookup(sbatch.TRESPerTask); spec.IsIn(2205) || !spec.IsIn(2302) {
		t.Errorf("got %+v", spec)
	}
}
