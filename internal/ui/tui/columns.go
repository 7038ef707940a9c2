package tui

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/app/live"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/output/screen"
	"github.com/sfit-hpc/sfit/internal/view/now"
)

// column is one column of the list.
type column struct {
	header string
	// order names the order that sorts by it.
	order string
	// width is the least that it takes. A number widens it, and text is cut once it has grown to widest.
	width, widest int
	isNumber      bool
	// A screen that is too narrow drops the column with the highest spare first.
	spare int
	// isUse marks the columns over which a job that does not run writes its note.
	isUse bool
	cell  func(m *Model, r *live.Row) screen.Text
}

const (
	trendWidth = 10
	// roomy is the width from which words are spelt out.
	roomy = 120
)

var columns = []column{
	{header: "JOB", order: "id", width: 5, widest: 16, cell: (*Model).idCell},
	{header: "NAME", order: "name", width: 8, widest: 28, cell: func(_ *Model, r *live.Row) screen.Text {
		return screen.Plain(r.Name)
	}},
	{header: "USER", order: "user", width: 5, widest: 10, spare: 2, cell: func(_ *Model, r *live.Row) screen.Text {
		return screen.Plain(r.User)
	}},
	{header: "PARTITION", width: 9, widest: 12, spare: 10, cell: func(_ *Model, r *live.Row) screen.Text {
		return screen.Plain(r.Partition)
	}},
	{header: "STATE", order: "state", width: 5, widest: 13, spare: 6, cell: (*Model).stateCell},
	{header: "CPUS", width: 4, isNumber: true, spare: 3, cell: func(m *Model, r *live.Row) screen.Text {
		return m.figure(field.Count(r.CPUs))
	}},
	{header: "CPU", order: "cpu", width: 5, isNumber: true, isUse: true, cell: func(m *Model, r *live.Row) screen.Text {
		return m.Look.Paint(m.useStyle(r, live.Idle), now.CPU(r.Use))
	}},
	{header: "CPU TREND", width: trendWidth, spare: 7, isUse: true, cell: func(m *Model, r *live.Row) screen.Text {
		return m.cpuTrend(r, trendWidth)
	}},
	{header: "MEM", order: "memory", width: 4, isNumber: true, isUse: true, cell: func(m *Model, r *live.Row) screen.Text {
		return m.Look.Paint(m.useStyle(r, live.NearMemoryLimit), shortSize(r.Use.Memory))
	}},
	{header: "PEAK", width: 4, isNumber: true, spare: 4, isUse: true, cell: func(m *Model, r *live.Row) screen.Text {
		return m.Look.Paint(m.useStyle(r, ""), shortSize(r.Use.Peak))
	}},
	{header: "LIMIT", width: 5, isNumber: true, isUse: true, cell: func(_ *Model, r *live.Row) screen.Text {
		return screen.Plain(shortSize(r.Memory))
	}},
	{header: "MEM TREND", width: trendWidth, spare: 8, isUse: true, cell: func(m *Model, r *live.Row) screen.Text {
		return m.memoryTrend(r, trendWidth)
	}},
	{header: "GPU", width: 3, isNumber: true, spare: 5, isUse: true, cell: (*Model).gpuCell},
	{header: "LEFT", order: "left", width: 7, isNumber: true, isUse: true, cell: func(m *Model, r *live.Row) screen.Text {
		return m.Look.Paint(flagStyle(r, live.NearTimeLimit), field.Duration(r.TimeLeft()).String())
	}},
	{header: "NODES", width: 7, widest: 16, spare: 9, isUse: true, cell: func(_ *Model, r *live.Row) screen.Text {
		if r.IsArray() {
			return ""
		}
		return screen.Plain(r.NodeList)
	}},
	{header: "AGE", width: 3, isNumber: true, isUse: true, cell: (*Model).ageCell},
}

func (m *Model) figure(value field.Value) screen.Text { return screen.Plain(value.String()) }

// shortSize writes "2.2 GiB" as Slurm's users know it: "2.2G".
func shortSize(size units.Maybe[units.Bytes]) string {
	return strings.Replace(strings.TrimSuffix(field.Size(size).String(), "iB"), " ", "", 1)
}

func (m *Model) idCell(r *live.Row) screen.Text {
	switch isUnfolded := m.unfolded[r.ID.Number]; {
	case r.IsArray() && isUnfolded:
		return screen.Plain(now.ID(r)) + m.Look.Glyph(" ▾", " -")
	case r.IsArray():
		return screen.Plain(now.ID(r)) + m.Look.Glyph(" ▸", " +")
	case isUnfolded:
		return " " + screen.Plain(now.ID(r))
	}
	return screen.Plain(now.ID(r))
}

var shortStates = map[job.State]string{
	job.Running: "run", job.Pending: "wait", job.Completed: "done", job.Suspended: "susp",
	job.Completing: "end", "CONFIGURING": "boot",
}

func (m *Model) stateCell(r *live.Row) screen.Text {
	state := now.State(r)
	style, short := doc.Normal, "ended"
	switch {
	case state == job.Running:
		style = doc.Good
	case state.IsWaiting():
		short = "wait"
	case state.IsFailure():
		style, short = doc.Bad, "fail"
	case state.IsActive():
		short = "other"
	}
	if m.Look.Width >= roomy {
		return m.Look.Paint(style, string(state))
	}
	return m.Look.Paint(style, cmp.Or(shortStates[state], short))
}

// gpuCell has the number of GPUs, and their use where Slurm measures it.
func (m *Model) gpuCell(r *live.Row) screen.Text {
	if r.GPUs.Or(0) == 0 {
		return ""
	}
	if use, known := r.Use.GPU.Get(); known {
		return screen.Textf("%dx%s", r.GPUs.Or(0), use)
	}
	return m.figure(field.Count(r.GPUs))
}

func (m *Model) isStale(r *live.Row) bool {
	return !r.Use.At.IsZero() && (r.Use.Failure != "" || m.snapshot.Failure != nil)
}

func (m *Model) ageCell(r *live.Row) screen.Text {
	switch {
	case r.Use.At.IsZero():
		return ""
	case m.isStale(r):
		return m.Look.Paint(doc.Warning, m.age(r.Use.At))
	}
	return m.Look.Paint(doc.Faint, m.age(r.Use.At))
}

func (m *Model) useStyle(r *live.Row, flag live.Flag) doc.Tone {
	if r.Use.At.IsZero() || m.isStale(r) {
		return doc.Faint
	}
	return flagStyle(r, flag)
}

func flagStyle(r *live.Row, flag live.Flag) doc.Tone {
	switch {
	case !slices.Contains(r.Flags(), flag):
		return doc.Normal
	case flag == live.NearMemoryLimit:
		return doc.Bad
	}
	return doc.Warning
}

// The trends are scaled to the allocation, so that a full block means the same in every row.
func (m *Model) cpuTrend(r *live.Row, width int) screen.Text {
	return m.trend(r.Use.CPUTrend, float64(r.CPUs.Or(0)), width, doc.Good)
}

func (m *Model) memoryTrend(r *live.Row, width int) screen.Text {
	return m.trend(r.Use.MemoryTrend, float64(r.Memory.Or(0)), width, doc.Command)
}

func (m *Model) trend(values []float64, top float64, width int, style doc.Tone) screen.Text {
	return m.Look.Tint(style, m.Look.Spark(values[max(len(values)-width, 0):], top))
}
