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
		pair, list, _ = cutAt(list, ',')
		name, value, isPair := cutAt(pair, '=')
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
func resources(place func(*row) *job.Resources) func(*parser, string) error {
	return func(p *parser, cell string) error {
		listed, err := p.lists.get(cell, ParseResources)
		r := place(&p.row)
		listed.CPUs, listed.Nodes = listed.CPUs.Else(r.CPUs), listed.Nodes.Else(r.Nodes)
		*r = listed
		return err
	}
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
	if r.CPUs.IsKnown() && (pastGPUs || !strings.HasSuffix(list, "+") || strings.HasPrefix(list[strings.LastIndexByte(list, ',')+1:], "m")) {
		r.GPUs = r.GPUs.Else(units.Known(0))
	}
	return r, err
}

// usageOf finds one value in a step's list of usage. Such lists never repeat and are a third of a dump,
// so the pairs that sfit has no use for are not looked at.
func usageOf(list, name string) (value string, found bool) {
	for from := 0; ; {
		at := strings.Index(list[from:], name)
		if at < 0 {
			return "", false
		}
		if at += from; at == 0 || list[at-1] == ',' {
			value, _, isWhole := cutAt(list[at+len(name):], ',')
			return value, isWhole || !strings.HasSuffix(value, "+")
		}
		from = at + len(name)
	}
}

// readUsage parses one value of a list into its place, if it is there and nothing has failed.
func readUsage[T comparable](list, name string, parse func(string) (T, error), place *T, err *error) {
	if value, found := usageOf(list, name); found && *err == nil {
		*place, *err = parse(value)
	}
}

func checkUsage(list string) error {
	if _, _, isList := cutAt(list, '='); !isList && !meansNothing(list) && !strings.HasSuffix(list, "+") {
		return errTRES
	}
	return nil
}

func readTotalUsage(p *parser, cell string) error {
	step, err := &p.row.step, checkUsage(cell)
	readUsage(cell, "cpu=", parseCPUTime, &step.SampledCPU, &err)
	readUsage(cell, "mem=", parseUsedSize, &step.TotalRSS, &err)
	if strings.Contains(cell, "gres/") {
		readUsage(cell, "gres/gpumem=", parseUsedSize, &step.GPUMemory, &err)
		readUsage(cell, "gres/gpuutil=", parsePercent, &step.GPUUse, &err)
	}
	return err
}

func readLargestUsage(p *parser, cell string) error {
	step, err := &p.row.step, checkUsage(cell)
	readUsage(cell, "cpu=", parseCPUTime, &step.BusiestTaskCPU, &err)
	if !step.MaxRSS.IsKnown() {
		readUsage(cell, "mem=", parseUsedSize, &step.MaxRSS, &err)
	}
	return err
}

// parsePercent is unknown for a value that --units gave a size's letter, which corrupts it before 23.11.7.
func parsePercent(value string) (units.Maybe[units.Ratio], error) {
	percent, err := strconv.ParseUint(value, 10, 32)
	return units.KnownIf(units.Ratio(percent)/100, err == nil), nil
}
