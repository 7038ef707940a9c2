package notify

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

func TestADigestLeavesOutTinySavings(t *testing.T) {
	var saved strings.Builder
	saved.WriteString("JobID|JobName|User|State|Submit|Start|End|Elapsed|Timelimit|AllocTRES|ReqTRES|TotalCPU|MaxRSS\n")
	run := func(id int, name string, cpus int, elapsed time.Duration) {
		end := start.Add(-time.Duration(id) * time.Hour)
		times := fmt.Sprintf("%d|%[1]d|%d|%s", end.Add(-elapsed).Unix(), end.Unix(), units.FormatClock(elapsed))
		held := fmt.Sprintf("cpu=%d,mem=4G,node=1", cpus)
		fmt.Fprintf(&saved, "%d|%s|ana|COMPLETED|%s|%s|%s|%[5]s|%s|\n", id, name, times, units.FormatClock(2*elapsed), held, units.FormatClock(elapsed))
		fmt.Fprintf(&saved, "%d.batch|batch||COMPLETED|%s||%s||%s|100M\n", id, times, held, units.FormatClock(elapsed))
	}
	for i := range 4 {
		run(10+i, "large", 32, 10*time.Hour)
		run(20+i, "tiny", 1, 3*time.Minute)
	}
	source := &history.File{Path: filepath.Join(t.TempDir(), "saved"), Notes: &history.Notes{}}
	must(t, os.WriteFile(source.Path, []byte(saved.String()), 0o600))

	jobs, err := history.Collect(t.Context(), source, history.Query{})
	must(t, err)
	if all := advice.Workloads(jobs, advice.Options{}); len(all) != 2 || len(all[1].Options) == 0 {
		t.Fatalf("both workloads should have advice: %+v", all)
	}
	d, err := NewDigest(t.Context(), source, job.Filter{}, Policy{Period: DefaultPeriod}, start)
	must(t, err)
	if changes := d.changesAmong(advice.Workloads(jobs, advice.Options{})); len(changes) != 1 || changes[0].Name != "large" {
		t.Errorf("got %+v", changes)
	}
}
