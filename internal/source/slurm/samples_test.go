package slurm_test

import (
	"os"
	"slices"
	"testing"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

func TestCapturedAnswersOfBothReleases(t *testing.T) {
	for release, stepMemory := range map[string]units.Bytes{"22.05": 514444 * units.KiB, "26.05": 514296 * units.KiB} {
		captured := func(name string) string {
			text, err := os.ReadFile("../../../testdata/samples/" + release + "/" + name)
			if err != nil {
				t.Fatal(err)
			}
			return string(text)
		}
		facts := slurm.FactsText{
			Config: captured("scontrol-config.txt"), Partitions: captured("scontrol-partition.txt"),
		}.Facts()
		policy := limits.Policy{IsEnforced: true, IsSafe: true, CountsUse: true, HalfLife: 7 * units.Day, Reset: "NONE"}
		if facts.Version() != cluster.ParseVersion(release) || facts.SampleInterval().Or(0) != time.Second ||
			limits.PolicyOf(&facts) != policy {
			t.Errorf("%s: settings are %v", release, facts.Config)
		}
		if cpu := facts.Partition("cpu"); !cpu.IsDefault || cpu.MaxTime.Or(0) != 2*units.Day ||
			facts.Partition("smt").MaxTime.IsKnown() {
			t.Errorf("%s: partitions are %+v", release, facts.Partitions)
		}

		nodes, err := saying(captured("scontrol-node.txt")).NodeStatuses(t.Context())
		if err != nil || len(nodes) != 4 || !slices.ContainsFunc(nodes, func(n cluster.NodeStatus) bool {
			return n.Name == "g1" && n.State() == "idle" && n.CPUs.Or(0) == 8 && n.GPUs.Or(0) == 2 &&
				n.Memory.Or(0) == 64000*units.MiB
		}) {
			t.Errorf("%s: nodes are %+v, %v", release, nodes, err)
		}

		samples, err := saying(captured("sstat.txt")).Samples(t.Context(), []job.Number{28})
		if steps := samples[28]; err != nil || len(steps) != 2 || steps[1].SampledCPU.Or(0) != 5 ||
			steps[1].TotalRSS.Or(0) != stepMemory {
			t.Errorf("%s: samples are %+v, %v", release, samples, err)
		}
	}
}
