package sacct

import (
	"errors"
	"strconv"
	"strings"

	"github.com/sfit-hpc/sfit/internal/job"
	"github.com/sfit-hpc/sfit/internal/units"
)

var errTRES = errors.New("not a list such as cpu=4,mem=8G")

// eachTRES visits the name=value pairs of a list. Of a list that sacct cut short it leaves out the last pair.
func eachTRES(list string, visit func(name, value string) error) error {
	if strings.HasSuffix(list, "+") {
		list = list[:strings.LastIndexByte(list, ',')+1]
	}
	for list != "" {
		var pair string
		pair, list, _ = strings.Cut(list, ",")
		name, value, isPair := strings.Cut(pair, "=")
		if !isPair {
			if meansNothing(pair) {
				continue
			}
			return errTRES
		}
		if err := visit(name, value); err != nil {
			return err
		}
	}
	return nil
}

// ParseResources reads a list such as "cpu=4,mem=8G,node=1,gres/gpu:a100=2".
func ParseResources(list string) (job.Resources, error) {
	var r job.Resources
	err := readResources(list, &r)
	return r, err
}

func resources(place func(*row) *job.Resources) func(*parser, string) error {
	return func(p *parser, cell string) error {
		r := place(&p.row)
		err := readResources(cell, r)
		if r.GPUType != "" {
			r.GPUType = p.keep(r.GPUType)
		}
		return err
	}
}

func readResources(list string, r *job.Resources) error {
	// "gres/gpu=2" and "gres/gpu:a100=2" are the same two GPUs, and either may come alone.
	var untyped, typed count
	pastGPUs := false
	err := eachTRES(list, func(name, value string) (err error) {
		switch name {
		case "cpu":
			r.CPUs, err = parseCount(value)
		case "node":
			r.Nodes, err = parseCount(value)
		case "billing":
			r.Billing, err = parseCount(value)
		case "mem":
			r.Memory, err = parseSize(value, units.MiB)
			r.Memory, pastGPUs = units.NonZero(r.Memory.Or(0)), true
		case "gres/gpu":
			untyped, err = parseCount(value)
		default:
			if model, isGPU := strings.CutPrefix(name, "gres/gpu:"); isGPU {
				var gpus count
				gpus, err = parseCount(value)
				typed, r.GPUType = units.Sum(typed, gpus), model
			}
		}
		return err
	})
	r.GPUs = untyped.Else(typed)
	// The names are sorted, so even a cut list that reaches "mem" shows that there were no GPUs.
	if r.CPUs.IsKnown() && (pastGPUs || !strings.HasSuffix(list, "+") || strings.HasPrefix(list[strings.LastIndexByte(list, ',')+1:], "m")) {
		r.GPUs = r.GPUs.Else(units.Known(0))
	}
	return err
}

func readTotalUsage(p *parser, cell string) error {
	step := &p.row.step
	return eachTRES(cell, func(name, value string) (err error) {
		switch name {
		case "cpu":
			step.SampledCPU, err = parseCPUTime(value)
		case "mem":
			step.TotalRSS, err = parseUsedSize(value)
		case "gres/gpumem":
			step.GPUMemory, err = parseUsedSize(value)
		case "gres/gpuutil":
			step.GPUUse, err = parsePercent(value)
		}
		return err
	})
}

func readLargestUsage(p *parser, cell string) error {
	step := &p.row.step
	return eachTRES(cell, func(name, value string) (err error) {
		switch {
		case name == "cpu":
			step.BusiestTaskCPU, err = parseCPUTime(value)
		case name == "mem" && !step.MaxRSS.IsKnown():
			step.MaxRSS, err = parseUsedSize(value)
		}
		return err
	})
}

// parsePercent is unknown for a value that --units gave a size's letter, which corrupts it before 23.11.7.
func parsePercent(value string) (units.Maybe[units.Ratio], error) {
	percent, err := strconv.ParseUint(value, 10, 32)
	return units.KnownIf(units.Ratio(percent)/100, err == nil), nil
}
