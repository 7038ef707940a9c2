package view

import (
	"fmt"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/review"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/recording"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
)

// curve is one series of a timeline.
type curve struct {
	doc.Series
	value func(*recording.Sample) units.Maybe[float64]
}

func measuredCurve(name string, value func(*recording.Sample) units.Maybe[float64]) curve {
	return curve{doc.Series{Name: name, Shape: doc.Line, Color: doc.Main}, value}
}

func allocatedCurve(level units.Maybe[float64]) curve {
	value := func(*recording.Sample) units.Maybe[float64] { return level }
	return curve{doc.Series{Name: "Allocated", Shape: doc.Dashes, Color: doc.Grey}, value}
}

func scaled[T units.Number](value units.Maybe[T], unit float64) units.Maybe[float64] {
	return units.KnownIf(float64(value.Or(0))/unit, value.IsKnown())
}

// timelineSections draws a job's recording, if it has one.
func timelineSections(r *review.Job) (sections []doc.Section) {
	const mostSlots, leastTraffic = 120, 10 * units.MiB
	if r.Recorded == nil {
		return nil
	}
	recorded, whole := r.Recorded, &r.Recorded.Whole
	slots := recorded.Slots(min(len(recorded.Timeline), mostSlots))
	draw := func(topic, unit string, curves ...curve) {
		chart := timelineChart(r.Start, slots, unit, curves)
		sections = append(sections, doc.Section{Topic: topic, IsHalf: true, Blocks: blocks(chart)})
	}
	hasAllNodes := len(recorded.Nodes) == r.Nodes().Or(0)
	draw("Busy cores over time", "cores", measuredCurve("Busy", func(s *recording.Sample) units.Maybe[float64] {
		return units.Known(s.BusyCPUs())
	}), allocatedCurve(units.KnownIf(float64(r.CPUs().Or(0)), hasAllNodes && r.CPUs().IsKnown())))
	if peak, known := whole.Memory.Get(); known {
		size, unit := float64(units.GiB), "GiB of memory"
		if max(peak, r.Memory().Or(0)) < units.GiB {
			size, unit = float64(units.MiB), "MiB of memory"
		}
		draw("Memory over time", unit, measuredCurve("Used", func(s *recording.Sample) units.Maybe[float64] {
			return scaled(s.Memory, size)
		}), allocatedCurve(scaled(units.KnownIf(r.Memory().Or(0), hasAllNodes && r.Memory().IsKnown()), size)))
	}
	if whole.GPUUse.IsKnown() {
		draw("GPU use over time", "% GPU use", measuredCurve("Busy", func(s *recording.Sample) units.Maybe[float64] {
			return scaled(s.GPUUse, 0.01)
		}), allocatedCurve(units.Known(100.0)))
	}
	if units.Sum(whole.Read, whole.Written).Or(0) >= leastTraffic {
		rate := func(s *recording.Sample) units.Maybe[float64] {
			return scaled(units.Sum(s.Read, s.Written), float64(units.MiB)*s.Span.Seconds())
		}
		draw("Disk over time", "MiB/s of disk", measuredCurve("Read and written", rate))
		sections[len(sections)-1].IsDetail = true
	}
	facts := doc.Section{Topic: "Recording", IsHalf: true, Blocks: blocks(recordingFacts(r))}
	if len(recorded.Nodes) > 1 {
		facts.Blocks = append(facts.Blocks, nodeFields.Of(nodeRows(recorded)))
	}
	return append(sections, facts)
}

func timelineChart(start time.Time, slots []recording.Sample, unit string, curves []curve) *doc.Chart {
	chart := &doc.Chart{Unit: unit, Across: "time since the start"}
	for _, c := range curves {
		chart.Series = append(chart.Series, c.Series)
	}
	for i := range slots {
		values := make([]units.Maybe[float64], len(curves))
		for at, c := range curves {
			if slots[i].Span > 0 {
				values[at] = c.value(&slots[i])
			}
		}
		chart.Add(doc.Slot{Label: units.FormatDuration(max(slots[i].At.Sub(start), 0).Round(time.Second))}, values...)
	}
	return chart
}

func recordingFacts(r *review.Job) (facts doc.Facts) {
	recorded, whole := r.Recorded, &r.Recorded.Whole
	from := "the job's cgroup"
	if recorded.Nodes[0].Method == recording.Proc {
		from = "the job's processes"
	}
	every := recorded.Nodes[0].Interval.String()
	if recorded.Nodes[0].Interval >= time.Minute {
		every = units.FormatDuration(recorded.Nodes[0].Interval)
	}
	extent := fmt.Sprintf("every %s for %s, from %s", every, units.FormatDuration(whole.Span.Round(time.Second)), from)
	if nodes := r.Nodes().Or(1); len(recorded.Nodes) < nodes {
		extent += fmt.Sprintf(", on %d of %d nodes", len(recorded.Nodes), nodes)
	}
	if !recorded.IsWhole {
		extent += "; that is only a part of the job, so no finding or advice rests on it"
	}
	isComplete := recorded.IsWhole && len(recorded.Nodes) >= r.Nodes().Or(1)
	facts = append(facts, doc.Fact{Label: "Samples", Text: extent, IsDetail: isComplete})
	if peak, known := whole.Memory.Get(); known && 2*whole.Guessed >= whole.Span {
		facts.Add("Peak", "about "+peak.String()+" without page cache; shared pages could be counted only now and then")
	} else if known {
		facts.AddDetail("Peak", peak.String()+" without page cache, and with shared pages counted once")
	}
	var programs []string
	for _, p := range whole.Programs {
		programs = append(programs, fmt.Sprintf("%s (%s)", p.Name, p.CPU.InHours()))
	}
	facts.Add("Busiest", strings.Join(programs, ", "))
	if read, known := whole.Read.Get(); known {
		facts.Add("Disk", fmt.Sprintf("%s read, %s written", read, whole.Written.Or(0)))
	}
	if r.GPUs().Or(0) > 0 && !whole.GPUUse.IsKnown() {
		facts.Add("GPU", "not known: nvidia-smi gave no figure, as for a MIG slice")
	}
	return facts
}

var sourceNames = map[job.Source]string{
	job.FromSlurm: "Slurm", job.FromJobstats: "jobstats", job.FromRecording: "the recording",
}

// sources says where the meters' figures come from, unless Slurm is the only source.
func sources(r *review.Job) doc.Paragraph {
	if r.Recorded == nil && r.Jobstats == nil {
		return doc.Paragraph{}
	}
	sentences := []string{"CPU and time are from Slurm."}
	if name := sourceNames[r.Use.MemorySource]; name != "" {
		sentences = append(sentences, fmt.Sprintf("Memory is from %s.", name))
	}
	if slurms, known := r.SlurmsPeak().Get(); known && slurms.String() != r.Use.MemoryPeak.Or(0).String() {
		sentences = append(sentences, fmt.Sprintf("Slurm's own peak is %s.", slurms))
	}
	if name := sourceNames[r.Use.GPUSource]; name != "" {
		sentences = append(sentences, fmt.Sprintf("GPU use is from %s.", name))
	}
	return doc.Aside(sentences...)
}
