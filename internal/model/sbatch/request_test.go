package sbatch_test

import (
	"strings"
	"testing"

	"github.com/sfit-hpc/sfit/internal/model/sbatch"
)

func TestASwitchDoesNotSwallowTheNextOption(t *testing.T) {
	for _, start := range []string{"srun --pty", "srun -lu", "srun -K1", "srun -I", "srun --exact", "salloc --x11",
		"sbatch -k"} {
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
