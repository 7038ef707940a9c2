package sampler

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/recording"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// GPUs takes the output of one nvidia-smi that runs for the whole job, and keeps the last line of each own GPU.
type GPUs struct {
	// own has an index or the start of a UUID for each. A MIG slice's name matches no line, so it stays unknown.
	own []string

	lock    sync.Mutex
	partial []byte
	latest  []gpuReading
}

type gpuReading struct {
	percent, mebibytes units.Maybe[int]
	// age counts the samples that it has served.
	age int
}

// NewGPUs takes CUDA_VISIBLE_DEVICES as Slurm set it. Where a cgroup hides the other GPUs, both Slurm and nvidia-smi
// number the job's from 0.
func NewGPUs(visible string) *GPUs {
	own := slices.DeleteFunc(strings.Split(visible, ","), func(name string) bool {
		return name == "" || name == "NoDevFiles" || name == "-1"
	})
	return &GPUs{own: own, latest: make([]gpuReading, len(own))}
}

// Count is how many GPUs the job has here.
func (g *GPUs) Count() int { return len(g.own) }

// Arguments are those for nvidia-smi.
func (*GPUs) Arguments(interval time.Duration) []string {
	return []string{
		"--query-gpu=index,uuid,utilization.gpu,memory.used", "--format=csv,noheader,nounits",
		"--loop-ms=" + strconv.FormatInt(interval.Milliseconds(), 10),
	}
}

// Write takes nvidia-smi's output.
func (g *GPUs) Write(text []byte) (int, error) {
	g.lock.Lock()
	defer g.lock.Unlock()
	g.partial = append(g.partial, text...)
	whole := bytes.LastIndexByte(g.partial, '\n') + 1
	for line := range strings.Lines(string(g.partial[:whole])) {
		g.readLine(strings.Split(strings.TrimSpace(line), ", "))
	}
	g.partial = g.partial[whole:]
	return len(text), nil
}

// readLine leaves unknown whatever is no number: "[N/A]", "[Not Supported]", "[Insufficient Permissions]".
func (g *GPUs) readLine(cells []string) {
	if len(cells) != 4 {
		return
	}
	number := func(cell string) units.Maybe[int] {
		value, err := strconv.ParseUint(cell, 10, 31)
		return units.KnownIf(int(value), err == nil)
	}
	for i, name := range g.own {
		if name == cells[0] || strings.HasPrefix(name, "GPU-") && strings.HasPrefix(cells[1], name) {
			g.latest[i] = gpuReading{percent: number(cells[2]), mebibytes: number(cells[3])}
		}
	}
}

// AddTo sets a sample's GPU figures, each only if it is known for all the job's GPUs.
func (g *GPUs) AddTo(sample *recording.Sample) {
	const oldest = 2 // the two clocks drift, so a line may serve again, but not after nvidia-smi has hung or died
	g.lock.Lock()
	defer g.lock.Unlock()
	var use units.Ratio
	var memory units.Bytes
	atWork, useKnown, memoryKnown := 0, len(g.own) > 0, len(g.own) > 0
	for i, reading := range g.latest {
		g.latest[i].age++
		useKnown = useKnown && reading.percent.IsKnown() && reading.age <= oldest
		// Under MIG there is no use, and the memory is that of everybody's slices.
		memoryKnown = memoryKnown && useKnown && reading.mebibytes.IsKnown()
		share := units.Ratio(reading.percent.Or(0)) / 100
		use, memory = use+share, memory+units.Bytes(reading.mebibytes.Or(0))*units.MiB
		if share >= recording.GPUIdleBelow {
			atWork++
		}
	}
	if useKnown {
		sample.GPUUse, sample.GPUsAtWork = units.Known(use/units.Ratio(len(g.own))), atWork
	}
	sample.GPUMemory = units.KnownIf(memory, memoryKnown)
}
