package money

import (
	"math"
	"strconv"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Weights turn a job's size into billing units, as a partition's TRESBillingWeights do. Nil weights are unknown.
type Weights struct {
	cpu, mebibyte, node, gpu float64
	gpuTypes                 map[string]float64
	// takesLargest bills only the largest share of a node. With addsGPUs, the GPUs come on top of that.
	takesLargest, addsGPUs bool
}

// WeightsOf returns each partition's weights. It has none for one that bills for licences or other things that sfit
// does not follow.
func WeightsOf(facts *cluster.Facts) map[string]*Weights {
	all := map[string]*Weights{}
	for _, partition := range facts.Partitions {
		if w := parseWeights(partition.Settings["TRESBillingWeights"]); w != nil {
			w.addsGPUs = facts.HasFlag("PriorityFlags", "MAX_TRES_GRES")
			w.takesLargest = w.addsGPUs || facts.HasFlag("PriorityFlags", "MAX_TRES")
			all[partition.Name] = w
		}
	}
	return all
}

func parseWeights(text string) *Weights {
	if text == "" {
		return &Weights{cpu: 1}
	}
	w := &Weights{gpuTypes: map[string]float64{}}
	for item := range strings.SplitSeq(strings.ToLower(text), ",") {
		name, value, _ := strings.Cut(item, "=")
		number := strings.TrimRight(value, "kmgtp")
		weight, err := strconv.ParseFloat(number, 64)
		suffix := value[len(number):]
		gpuType, isTyped := strings.CutPrefix(name, "gres/gpu:")
		switch {
		case err != nil || !(weight >= 0 && weight <= math.MaxUint32) || len(suffix) > 1:
			return nil
		case name == "mem" && suffix != "": // 0.25G is a quarter for each GiB
			w.mebibyte = weight / math.Pow(1024, float64(strings.Index("kmgtp", suffix)-1))
		case name == "mem":
			w.mebibyte = weight
		case suffix != "":
			return nil
		case name == "cpu":
			w.cpu = weight
		case name == "node":
			w.node = weight
		case name == "gres/gpu":
			w.gpu = weight
		case isTyped:
			w.gpuTypes[gpuType] = weight
		case weight > 0:
			return nil
		}
	}
	return w
}

// Billing returns the units of a job of some size. Slurm drops their fraction.
func (w *Weights) Billing(size job.Resources) units.Maybe[int] {
	if w == nil {
		return units.Maybe[int]{}
	}
	typed, gpus := w.gpuTypes[strings.ToLower(size.GPUType)], float64(size.GPUs.Or(0))
	lacksShare := w.cpu > 0 && !size.CPUs.IsKnown() || w.mebibyte > 0 && !size.Memory.IsKnown() ||
		w.node > 0 && !size.Nodes.IsKnown()
	lacksGPUs := w.gpu > 0 && !size.GPUs.IsKnown() || len(w.gpuTypes) > 0 && size.GPUs.Or(1) > 0 && size.GPUType == ""
	cpus, nodes := w.cpu*float64(size.CPUs.Or(0)), w.node*float64(size.Nodes.Or(0))
	memory := w.mebibyte * float64(size.Memory.Or(0)/units.MiB)
	billing := cpus + memory + nodes + w.gpu*gpus + typed*gpus
	if w.addsGPUs {
		billing = max(cpus, memory, nodes) + w.gpu*gpus + typed*gpus
	} else if w.takesLargest {
		billing = max(cpus, memory, nodes, w.gpu*gpus, typed*gpus)
	}
	return units.KnownIf(int(billing), !lacksShare && !lacksGPUs)
}

// Share returns the billing time that some CPU, GPU and GiB time stands for. It is unknown where only the largest
// share counts, since giving back any other would save nothing.
func (w *Weights) Share(cpu, gpu, gibibytes units.Seconds) units.Maybe[units.Seconds] {
	if w == nil || len(w.gpuTypes) > 0 && gpu > 0 {
		return units.Maybe[units.Seconds]{}
	}
	billsOnlyCPUs := w.mebibyte+w.node+w.gpu == 0 && len(w.gpuTypes) == 0
	share := units.Seconds(w.cpu)*cpu + units.Seconds(w.gpu)*gpu + units.Seconds(w.mebibyte*1024)*gibibytes
	return units.KnownIf(share, !w.takesLargest || billsOnlyCPUs)
}
