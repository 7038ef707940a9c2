package advice_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// measured gives every run a summary from its nodes, and advises.
func measured(m made, summary job.Summary) advice.Advice {
	p := runs(10, m)
	for _, j := range p {
		j.Recorded = &job.Recorded{Summary: summary}
	}
	return p.advise(plain)
}

func TestMeasuredMemoryHasNoPageCache(t *testing.T) {
	full := made{peak: 32 * gib}
	peak := func(size units.Bytes) job.Summary {
		return job.Summary{MemoryPeak: units.Known(size), FullestNode: units.Known(size)}
	}
	for want, a := range map[advice.Verdict]advice.Advice{
		advice.Lower: measured(full, peak(2*gib)), advice.Raise: measured(full, peak(32*gib-100*mib)),
	} {
		if a.MemoryPerNode.Verdict != want || slices.Contains(noteCodes(a), "page_cache") {
			t.Errorf("got %v with %v, want %v", a.MemoryPerNode.Verdict, noteCodes(a), want)
		}
	}
	if a := measured(full, job.Summary{}); a.MemoryPerNode.Verdict.IsChange() {
		t.Errorf("Slurm's peak alone gave %q", a.Sbatch())
	}
}

func TestMeasuredGPUs(t *testing.T) {
	use := func(mean units.Ratio, atWork int) job.Summary {
		return job.Summary{GPUMean: units.Known(mean), GPUsAtWork: units.Known(atWork), GPUMemory: units.Known(3 * gib)}
	}
	if a := measured(made{gpus: 4}, use(0.24, 1)); !strings.Contains(a.Sbatch(), "gpu:1") {
		t.Errorf("one busy GPU of four gave %q", a.Sbatch())
	}
	if a := measured(made{gpus: 4}, use(0.24, 4)); strings.Contains(a.Sbatch(), "gpu") {
		t.Errorf("four lightly loaded GPUs gave %q", a.Sbatch())
	}
	if a := measured(made{gpus: 1}, use(0.2, 1)); !slices.Contains(noteCodes(a), "gpu_light") {
		t.Errorf("notes: %v", noteCodes(a))
	}
}
