package recording

import (
	"time"

	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Node is what was recorded on one node.
type Node struct {
	Name string
	// Method is how memory was read, and Interval how often.
	Method   Method
	Interval time.Duration
	// GPUs is how many the job had there.
	GPUs    int
	Samples []Sample
}

// Method is where a node's figures came from.
type Method string

// The methods.
const (
	CgroupV1 Method = "cgroup_v1"
	CgroupV2 Method = "cgroup_v2"
	Proc     Method = "proc"
)

// Recording is one attempt of a job, on those of its nodes that were recorded.
type Recording struct {
	Nodes      []Node
	Start, End time.Time
	// Wholes has each node's samples merged into one.
	Wholes []Sample
	// Timeline has all the nodes together, and Whole is that merged into one.
	Timeline []Sample
	Whole    Sample
}

// Of puts together nodes that each have a sample.
func Of(nodes []Node) *Recording {
	const mostSlots = 600
	r := &Recording{Nodes: nodes, Start: nodes[0].Samples[0].Start()}
	slots := 0
	for _, node := range nodes {
		whole := Merge(node.Samples)
		r.Wholes, slots = append(r.Wholes, whole), max(slots, len(node.Samples))
		if start := node.Samples[0].Start(); start.Before(r.Start) {
			r.Start = start
		}
		if whole.At.After(r.End) {
			r.End = whole.At
		}
	}
	r.Timeline = nodes[0].Samples
	if len(nodes) > 1 {
		r.Timeline = nil
		for _, slot := range r.Slots(min(slots, mostSlots)) {
			if slot.Span > 0 {
				r.Timeline = append(r.Timeline, slot)
			}
		}
	}
	r.Whole = Merge(r.Timeline)
	r.Whole.Programs = Merge(r.Wholes).Programs
	return r
}

// FullestNode is the highest memory of any one node, which is what --mem limits.
func (r *Recording) FullestNode() units.Maybe[units.Bytes] { return Merge(r.Wholes).Memory }

// GPUs is how many the recorded nodes had.
func (r *Recording) GPUs() (count int) {
	for _, node := range r.Nodes {
		count += node.GPUs
	}
	return count
}

// Slots divides the recording into equal times, and adds up the nodes in each. One that nothing was recorded in has
// no Span.
func (r *Recording) Slots(count int) []Sample {
	width := r.End.Sub(r.Start)/time.Duration(count) + 1
	slots, gpus := make([]Sample, count), make([]int, count)
	for _, node := range r.Nodes {
		rest := node.Samples
		for i := range slots {
			from := r.Start.Add(time.Duration(i) * width)
			slots[i].At = from.Add(width)
			for len(rest) > 0 && !rest[0].At.After(from) {
				rest = rest[1:]
			}
			part := Merge(cut(rest, from, slots[i].At))
			slots[i].addNode(&part)
			if use, known := part.GPUUse.Get(); known {
				slots[i].GPUUse = units.Sum(slots[i].GPUUse, units.Known(use*units.Ratio(node.GPUs)))
				gpus[i] += node.GPUs
			}
		}
	}
	for i := range slots {
		slots[i].GPUUse = units.Divide(slots[i].GPUUse, units.Known(units.Ratio(gpus[i])))
		slots[i].RankPrograms()
	}
	return slots
}

// cut returns the parts of the first samples that lie between two times.
func cut(samples []Sample, from, to time.Time) (parts []Sample) {
	for _, s := range samples {
		inside := s.Span - max(from.Sub(s.Start()), 0) - max(s.At.Sub(to), 0)
		if inside <= 0 {
			break
		}
		share := float64(inside) / float64(s.Span)
		bytes := func(b units.Maybe[units.Bytes]) units.Maybe[units.Bytes] {
			return units.KnownIf(units.Bytes(float64(b.Or(0))*share), b.IsKnown())
		}
		s.Span, s.Guessed = inside, time.Duration(float64(s.Guessed)*share)
		s.CPU, s.Blocked = s.CPU*units.Seconds(share), s.Blocked*units.Seconds(share)
		s.Read, s.Written = bytes(s.Read), bytes(s.Written)
		programs := make([]Program, len(s.Programs))
		for i, p := range s.Programs {
			programs[i] = Program{p.Name, p.CPU * units.Seconds(share)}
		}
		s.Programs = programs
		parts = append(parts, s)
	}
	return parts
}

// addNode adds what another node did at the same time.
func (s *Sample) addNode(other *Sample) {
	s.Span, s.Guessed = max(s.Span, other.Span), max(s.Guessed, other.Guessed)
	s.CPU, s.Blocked = s.CPU+other.CPU, s.Blocked+other.Blocked
	s.PeakCPUs, s.GPUsAtWork = s.PeakCPUs+other.PeakCPUs, s.GPUsAtWork+other.GPUsAtWork
	s.Memory, s.GPUMemory = units.Sum(s.Memory, other.Memory), units.Sum(s.GPUMemory, other.GPUMemory)
	s.Read, s.Written = units.Sum(s.Read, other.Read), units.Sum(s.Written, other.Written)
	for _, program := range other.Programs {
		s.AddProgram(program)
	}
}

// HasGPUUse reports whether there are GPUs, and each node's were measured for most of the time.
func (r *Recording) HasGPUUse() bool {
	for i, node := range r.Nodes {
		var measured time.Duration
		for _, s := range node.Samples {
			if s.GPUUse.IsKnown() {
				measured += s.Span
			}
		}
		if node.GPUs > 0 && 5*measured < 4*r.Wholes[i].Span {
			return false
		}
	}
	return r.GPUs() > 0
}
