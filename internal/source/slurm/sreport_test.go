package slurm_test

import (
	"testing"

	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

func TestUtilizationIsReadByItsHeaders(t *testing.T) {
	want := cluster.Utilization{
		Cluster: "lab", Resource: "cpu", Allocated: 1, Down: 2, PlannedDown: 3, Idle: 4, Planned: 5, Reported: 15,
	}
	for headers, isRead := range map[string]bool{
		"PLND Down|Idle|Planned": true, "PLND Down|Idle|Reserved": true,
		"PLND Down|Idle|Promised": false, "Planned|Idle|Planned": false, "Planned|Idle|Reserved": false,
	} {
		text := "-----\nCluster|TRES Name|Allocated|Down|" + headers + "|Reported\nlab|cpu|1|2|3|4|5|15\n"
		got, err := saying(text).Utilization(t.Context(), units.Window{})
		if isRead != (err == nil) || isRead && (len(got) != 1 || got[0] != want) {
			t.Errorf("%s: got %v, %v", headers, got, err)
		}
	}
}
