package money

import (
	"math/big"
	"testing"

	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

var someSize = job.Resources{
	CPUs: units.Known(4), GPUs: units.Known(1), Nodes: units.Known(1), Memory: units.Known(30 * units.GiB),
}

func weightsOf(weights, flags string) *Weights {
	return WeightsOf(&cluster.Facts{
		Config:     map[string]string{"priorityflags": flags},
		Partitions: []cluster.Partition{{Name: "p", Settings: map[string]string{"TRESBillingWeights": weights}}},
	})["p"]
}

func TestBillingFollowsTheWeights(t *testing.T) {
	const unknown, mixed = -1, "CPU=1.0,Mem=0.25G,GRES/gpu=5"
	for _, c := range []struct {
		weights, flags string
		want           int
	}{
		{"", "", 4}, {mixed, "", 16}, {mixed, "MAX_TRES", 7}, {mixed, "MAX_TRES_GRES", 12}, {"Mem=0.001,Node=2", "", 32},
		{"CPU=1,GRES/gpu:a100=9", "", unknown}, {"CPU=1,License/matlab=2", "", unknown}, {"CPU=NaN", "", unknown},
	} {
		if got := weightsOf(c.weights, c.flags).Billing(someSize).Or(unknown); got != c.want {
			t.Errorf("%q with %q: got %d, want %d", c.weights, c.flags, got, c.want)
		}
	}
	if share := weightsOf(mixed, "").Share(10, 2, 8); share != units.Known[units.Seconds](22) {
		t.Errorf("the share is %v", share)
	}
	if share := weightsOf(mixed, "MAX_TRES").Share(10, 2, 8); share.IsKnown() {
		t.Errorf("only the largest counts, yet the share is %v", share)
	}
}

func TestALossIsWrittenWithItsSign(t *testing.T) {
	if loss := Round(big.NewRat(-1234005, 1000)); loss.String() != "-1,234.01" || loss.Decimal() != "-1234.01" {
		t.Errorf("got %s and %s", loss, loss.Decimal())
	}
}

func FuzzWeights(f *testing.F) {
	f.Add("CPU=1.0,Mem=0.25G,GRES/gpu=5,gres/gpu:a100=2")
	f.Fuzz(func(t *testing.T, text string) {
		if billing := parseWeights(text).Billing(someSize); billing.Or(0) < 0 {
			t.Errorf("%q gives %v", text, billing)
		}
	})
}
