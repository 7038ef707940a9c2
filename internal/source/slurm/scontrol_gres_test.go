package slurm

import (
	"fmt"
	"testing"
)

func TestGPUsByModel(t *testing.T) {
	for lists, want := range map[[2]string]string{
		{
			"gpu:a100:2(S:0),gpu:a100:2(S:1),gpu:t4:1,shard:8", "gpu:a100:3(IDX:0,2-3),gpu:t4:0(IDX:N/A)",
		}: "[{a100 2 0} {a100 2 1} {t4 1 1}]",
		{"gpu:4(S:0-1)", "gpu:(null):1(IDX:0)"}: "[{ 4 3}]",
		{"gpu:1g.5gb:7", "gpu:2"}:               "[{1g.5gb 7 5}]",
		{"gpu:2080:4", "gpu:2080:1(IDX:0)"}:     "[{2080 4 3}]",
		{"(null)", "gpu:0"}:                     "[]",
	} {
		node := parseNodeStatuses("NodeName=g\n   Gres=" + lists[0] + "\n   GresUsed=" + lists[1] + "\n")[0]
		if got := fmt.Sprint(node.Stock()); got != want {
			t.Errorf("%q: got %s", lists, got)
		}
	}
}
