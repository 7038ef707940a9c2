// Package jobstats reads the summary that Princeton's jobstats leaves in a job's AdminComment: "JS1:" and then JSON,
// gzipped and in base64. Its memory is the peak of each node's cgroup, without page cache.
package jobstats

import (
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// ErrDamaged is for a comment that starts as a summary does, and is none.
var ErrDamaged = errors.New("not a summary by jobstats")

// node's GPU figures are by the number of each device. A MIG slice has memory, but no use.
type node struct {
	Memory     *float64           `json:"used_memory"`
	GPUMemory  map[string]float64 `json:"gpu_used_memory"`
	GPUPercent map[string]float64 `json:"gpu_utilization"`
}

// Read returns nil for any other comment, and for a job of which jobstats measured nothing. A figure is unknown
// unless the summary has it for all the nodes or GPUs that the job was given.
func Read(comment string, given job.Resources) (*job.Summary, error) {
	packed, isSummary := strings.CutPrefix(strings.TrimSpace(comment), "JS1:")
	if strings.HasPrefix(packed, "js1:h4si") { // the sacctmgr of 22.05 puts a comment into lower case
		return nil, ErrDamaged
	}
	if !isSummary || packed == "Short" || packed == "None" || packed == "" {
		return nil, nil
	}
	nodes, err := unpack(packed)
	if err != nil {
		return nil, ErrDamaged
	}
	var memory, gpuMemory, percent tally
	for _, n := range nodes {
		if n.Memory != nil {
			memory.add(*n.Memory)
		}
		for _, size := range n.GPUMemory {
			gpuMemory.add(size)
		}
		for _, use := range n.GPUPercent {
			percent.add(use)
		}
	}
	if min(memory.least, gpuMemory.least, percent.least) < 0 || percent.most > 100 ||
		max(memory.sum, gpuMemory.sum) > float64(64*units.PiB) {
		return nil, ErrDamaged
	}
	var s job.Summary
	if memory.sum >= 1 && memory.count == given.Nodes.Or(len(nodes)) {
		s.MemoryPeak, s.FullestNode = units.Known(units.Bytes(memory.sum)), units.Known(units.Bytes(memory.most))
	}
	if percent.count > 0 && percent.count == given.GPUs.Or(percent.count) {
		s.GPUMean = units.Known(units.Ratio(percent.sum / float64(percent.count) / 100))
		s.GPUsAtWork = units.Known(percent.positive)
	}
	if gpuMemory.count > 0 && gpuMemory.count == given.GPUs.Or(gpuMemory.count) {
		s.GPUMemory = units.Known(units.Bytes(gpuMemory.sum))
	}
	if s == (job.Summary{}) {
		return nil, nil
	}
	return &s, nil
}

func unpack(packed string) (map[string]node, error) {
	const longest = 8 << 20
	unzipped, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(packed)))
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(io.LimitReader(unzipped, longest)) // reading to the end checks the checksum
	if err != nil {
		return nil, err
	}
	var summary struct {
		Nodes map[string]node `json:"nodes"`
	}
	err = json.Unmarshal(text, &summary)
	return summary.Nodes, err
}

type tally struct {
	count, positive  int
	sum, least, most float64
}

func (t *tally) add(value float64) {
	t.count, t.sum, t.least, t.most = t.count+1, t.sum+value, min(t.least, value), max(t.most, value)
	if value > 0 {
		t.positive++
	}
}
