package live

import (
	"slices"
	"testing"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// The job has 1,024 MiB and an hour, and is sampled every ten seconds.
func TestOnlySteadyGrowthIsWarnedOf(t *testing.T) {
	for name, c := range map[string]struct {
		mebibytes []units.Bytes
		want      time.Duration
	}{
		"a leak":               {[]units.Bytes{494, 504, 514, 524}, 500 * time.Second},
		"a leak that slows":    {[]units.Bytes{444, 474, 504, 514, 524}, 500 * time.Second},
		"too few samples":      {[]units.Bytes{100, 300, 500}, 0},
		"it loaded its data":   {[]units.Bytes{100, 300, 500, 700, 700, 700}, 0},
		"it frees memory":      {[]units.Bytes{400, 800, 500, 600, 700}, 0},
		"one step up":          {[]units.Bytes{400, 400, 400, 800}, 0},
		"the job ends earlier": {[]units.Bytes{100, 101, 102, 103}, 0},
	} {
		var f follower
		var row *Row
		for i, size := range c.mebibytes {
			row = f.at(100+10*i, nil, measured(job.BatchStep, 1, units.Seconds(100+10*i), size*units.MiB, units.GiB))
		}
		if got := row.MemoryFullIn().Or(0); got != c.want || slices.Contains(row.Flags(), MemoryGrowing) != (got > 0) {
			t.Errorf("%s: got %s, with the flags %v", name, got, row.Flags())
		}
	}
}
