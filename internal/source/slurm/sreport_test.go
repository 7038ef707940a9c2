package slurm

import (
	"testing"

	"github.com/sfit-hpc/sfit/internal/model/cluster"
)

func TestUtilizationIsReadByItsHeaders(t *testing.T) {
	want := cluster.Utilization{
		Cluster: "lab", Resource: "cpu", Allocated: 1, Down: 2, PlannedDown: 3, Idle: 4, Planned: 5, Reported: 15,
	}
	for header, isKnown := range map[string]bool{"Planned": true, "Reserved": true, "Promised": false} {
		got, err := parseUtilization("-----\nCluster Utilization\nCluster|TRES Name|Allocated|Down|PLND Down|Idle|" +
			header + "|Reported\nlab|cpu|1|2|3|4|5|15\n")
		if isKnown != (err == nil) || isKnown && (len(got) != 1 || got[0] != want) {
			t.Errorf("%s: got %v, %v", header, got, err)
		}
	}
}
