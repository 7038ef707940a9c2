package sacct

import (
	"errors"
	"strconv"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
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

// resources adds a list to what the row's other columns, such as AllocCPUS, have given.
func resources(name string, traits trait, in func(*row) *job.Resources) column {
	return column{name: name, askedAt: Allocations, traits: traits | readsCut, read: func(r *row, cell string) error {
		listed, err := ParseResources(cell)
		listed.CPUs, listed.Nodes = listed.CPUs.Else(in(r).CPUs), listed.Nodes.Else(in(r).Nodes)
		*in(r) = listed
		return err
	}}
}

// ParseResources reads a list such as "cpu=4,mem=8G,node=1,gres/gpu:a100=2".
func ParseResources(list string) (job.Resources, error) {
	var r job.Resources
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
	isWhole := !strings.HasSuffix(list, "+")
	if r.CPUs.IsKnown() && (isWhole || pastGPUs || strings.HasPrefix(list[strings.LastIndexByte(list, ',')+1:], "m")) {
		r.GPUs = r.GPUs.Else(units.Known(0))
	}
	return r, err
}

func readTotalUsage(r *row, cell string) error {
	return eachTRES(cell, func(name, value string) (err error) {
		switch name {
		case "cpu":
			r.step.SampledCPU, err = parseCPUTime(value)
		case "mem":
			r.step.TotalRSS, err = parseUsedSize(value)
		case "gres/gpumem":
			r.step.GPUMemory, err = parseUsedSize(value)
		case "gres/gpuutil":
			r.step.GPUUse = parsePercent(value)
		}
		return err
	})
}

func readLargestUsage(r *row, cell string) error {
	return eachTRES(cell, func(name, value string) (err error) {
		switch {
		case name == "cpu":
			r.step.BusiestTaskCPU, err = parseCPUTime(value)
		case name == "mem" && !r.step.MaxRSS.IsKnown():
			r.step.MaxRSS, err = parseUsedSize(value)
		}
		return err
	})
}

// parsePercent is unknown for a value that --units gave a size's letter, which corrupts it before 23.11.7.
func parsePercent(value string) units.Maybe[units.Ratio] {
	percent, err := strconv.ParseUint(value, 10, 32)
	return units.KnownIf(units.Ratio(percent)/100, err == nil)
}
