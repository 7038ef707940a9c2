package view_test

import (
	"strings"
	"testing"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/view"
)

func TestExitCodesInWords(t *testing.T) {
	for _, c := range []struct {
		exit    job.Exit
		version cluster.Version
		want    string
	}{
		{job.Exit{Status: 127}, 2205, "exit code 127 (a command was not found)"},
		{job.Exit{Status: 9}, 2505, "exit code 9 (or 137, which Slurm prints the same: killed, often for lack of memory)"},
		{job.Exit{Status: 9}, 2511, "exit code 9"},
		{job.Exit{Signal: 11}, 2511, "signal 11 (segmentation fault)"},
	} {
		got := view.Ending(&job.Job{State: job.Failed, Exit: units.Known(c.exit)}, c.version)
		if !strings.HasSuffix(got, c.want) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestShortEndingsHaveNoAsides(t *testing.T) {
	for state, want := range map[job.State]string{
		job.Failed: "failed with exit code 127", job.NodeFail: "was lost when a node failed",
		job.Completed: "completed in 2m", job.Timeout: "timed out after 2m",
	} {
		j := &job.Job{State: state, Exit: units.Known(job.Exit{Status: 127}), Elapsed: units.Known(2 * time.Minute)}
		if got := view.ShortEnding(j); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
