package now_test

import (
	"slices"
	"testing"

	"github.com/sfit-hpc/sfit/internal/app/live"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/view/now"
)

func TestMemoryPastTheRequestIsNotNearIt(t *testing.T) {
	const near, over = "near memory limit", "over memory request"
	for held, want := range map[units.Bytes]string{95: near, 100: near, 423: over} {
		r := &live.Row{
			Entry: &sched.Entry{State: job.Running, Resources: job.Resources{Memory: units.Known(units.Bytes(100))}},
			Use:   &live.Use{Memory: units.Known(held), FullestNode: units.Known(units.Ratio(held) / 100)},
		}
		if got := now.Note(r, now.InFull); got != want || !slices.Equal(r.Flags(), []live.Flag{live.NearMemoryLimit}) {
			t.Errorf("at %d%%: %q with flags %v, want %q", held, got, r.Flags(), want)
		}
	}
}
