package job_test

import (
	"testing"

	"github.com/sfit-hpc/sfit/internal/model/job"
)

func TestOutputPatterns(t *testing.T) {
	j := &job.Job{
		ID: job.ID{Number: 31, Kind: job.Task, Index: 13}, Raw: 32, Name: "fit", User: "ana", WorkDir: "/w",
		NodeList: "n[2-3]", Earlier: []*job.Job{{State: job.Requeued}, {State: job.Resizing}},
	}
	for pattern, want := range map[string]string{
		j.DefaultOutput(): "/w/slurm-31_13.out", "%4j_%J_%3a_%b_%r": "/w/0032_32_013_3_1", "/l/%u/%5x": "/l/ana/fit",
		"%N_%n_%t_%s": "/w/n2_0_0_batch", "%%j_%q_%S": "/w/%j_%q_%S", `r\%j`: "/w/r%j", "../%A": "/31",
	} {
		if got := j.PathOf(pattern, 0); got != want {
			t.Errorf("%s: got %s, want %s", pattern, got, want)
		}
	}
	if sluid := job.SLUID(1 << 60); j.PathOf("%S", sluid) != "/w/"+sluid.String() {
		t.Errorf("got %s", j.PathOf("%S", sluid))
	}
}
