package cluster_test

import (
	"testing"

	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

func TestWhenMemoryIncludesPageCache(t *testing.T) {
	yes, no, unknown := units.Known(true), units.Known(false), units.Maybe[bool]{}
	for _, c := range []struct {
		gatherer, version, cgroup, params string
		want                              units.Maybe[bool]
	}{
		{"linux", "25.05.1", "cgroup/v2", "", no},
		{"cgroup", "23.02.7", "cgroup/v2", "", no},
		{"cgroup", "23.11.0", "cgroup/v2", "", yes},
		{"cgroup", "24.05.3", "cgroup/v1", "", no},
		{"cgroup", "24.05.3", "autodetect", "", unknown},
		{"cgroup", "24.11.0", "cgroup/v1", "", yes},
		{"cgroup", "25.11.1", "cgroup/v2", "no_file_cache", no},
	} {
		facts := cluster.Facts{Config: map[string]string{
			"jobacctgathertype": "jobacct_gather/" + c.gatherer, "slurm_version": c.version, "cgroupplugin": c.cgroup,
			"jobacctgatherparams": c.params,
		}}
		if got := facts.CountsPageCache(); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
