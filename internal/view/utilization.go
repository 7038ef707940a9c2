package view

import (
	"cmp"
	"math"
	"slices"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/report"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
)

type maybeSeconds = units.Maybe[units.Seconds]

// TimePart is one line of the division of a resource's time.
type TimePart struct {
	// Name is its JSON name, without the unit. IsWithin marks the parts of the allocated time.
	Name, Label, Meaning string
	IsWithin             bool
	Of                   func(*report.ResourceTime) maybeSeconds
}

// TimeParts explains each part, in the order in which they are shown.
var TimeParts = []TimePart{
	{"allocated", "Allocated", "given to jobs or reservations", false, func(r *report.ResourceTime) maybeSeconds {
		return units.Known(r.Allocated)
	}},
	{"used", "used", "really at work", true, func(r *report.ResourceTime) maybeSeconds { return r.Used }},
	{"unused", "unused", "held, and idle", true, (*report.ResourceTime).Unused},
	{"unmeasured", "unknown", "still running, or not measured", true, func(r *report.ResourceTime) maybeSeconds {
		return units.Known(r.Unmeasured())
	}},
	{"down", "Down", "nodes broken or drained", false, func(r *report.ResourceTime) maybeSeconds {
		return units.Known(r.Down)
	}},
	{"planned_down", "Planned down", "maintenance, or powered off", false, func(r *report.ResourceTime) maybeSeconds {
		return units.Known(r.PlannedDown)
	}},
	{"planned", "Planned", "free while jobs waited", false, func(r *report.ResourceTime) maybeSeconds {
		return units.Known(r.Planned)
	}},
	{"idle", "Idle", "free, and no job wanted it", false, func(r *report.ResourceTime) maybeSeconds {
		return units.Known(r.Idle)
	}},
	{"reported", "Reported", "all the time there was", false, func(r *report.ResourceTime) maybeSeconds {
		return units.Known(r.Reported)
	}},
}

// UtilizationFields returns the fields of one resource's time.
func UtilizationFields() field.Table[*report.ResourceTime] {
	type row = *report.ResourceTime
	fields := field.Table[row]{
		{Name: "cluster", Value: func(r row) field.Value { return field.Text(r.Cluster) }},
		{Name: "resource", Value: func(r row) field.Value { return field.Text(r.Kind) }},
	}
	for _, part := range TimeParts {
		fields = append(fields, field.Field[row]{Name: part.Name + "_seconds", Value: func(r row) field.Value {
			return field.Hours(part.Of(r))
		}})
	}
	return append(fields, field.Field[row]{Name: "efficiency", Value: func(r row) field.Value {
		return field.Ratio(r.Efficiency())
	}})
}

// utilizationRemarks says what the jobs made of their time, and where their records and sreport disagree.
func utilizationRemarks(u *report.Utilization) []string {
	if u == nil {
		return nil
	}
	var remarks []string
	for _, r := range u.Rows {
		if r.Kind != report.CPU {
			continue
		}
		if efficiency, known := r.Efficiency().Get(); known {
			remarks = append(remarks, "Jobs used "+
				efficiency.String()+" of the CPU time that they held, where that was measured.")
		}
		const minute = 60
		if inJobs := r.InJobs.Or(0); math.Abs(float64(r.Allocated-inJobs)) > minute {
			remarks = append(remarks, "sreport has "+r.Allocated.Of("core")+" allocated, and the job records "+inJobs.Of("core")+
				". It also counts idle reservations and jobs that are purged or hidden, "+
				"and learns of each hour only after its end.")
		}
	}
	return append(remarks, `Older releases of sreport call planned time "Reserved".`)
}

// Utilization shows each resource's time, part by part, and who held the jobs' part if that was asked.
func Utilization(answer report.Answer[*report.Utilization], layout Layout) (Forms, error) {
	u, fields := answer.Figures, UtilizationFields()
	forms := reported(answer, "Utilization", Forms{
		CSV: CSVOf(fields, u.Rows), Remarks: slices.Concat(utilizationRemarks(u), purgedUse(answer.Caveats)),
		JSON: func() []field.Member {
			members := []field.Member{field.Named("rows", fields.List(u.Rows))}
			if c := u.Consumers; c != nil {
				members = append(members, field.Named("consumers", ConsumerFields(c.Grouping, false).List(c.ByPeriod())))
			}
			return members
		},
	}, nil)
	forms.Document = func() *doc.Document {
		d := Titled("Utilization", window(u.Window))
		if isOneCluster(u) {
			d.Scope = "of cluster " + u.Rows[0].Cluster + ", " + d.Scope
		}
		d.Add(timeSections(u)...)
		if u.Consumers != nil {
			c, whose := u.Consumers.Top(layout.top()), answer.Scope
			if isOneCluster(u) && c.By != usage.Cluster {
				c.By &^= usage.Cluster
			}
			whose.Window, whose.Origin = units.Window{}, app.Origin{}
			section := ranking("", c, consumerColumns(c))
			section.Title = "The hours of the jobs " + Scope(whose)
			d.Add(overTime(c), section)
		}
		return d
	}
	return forms, nil
}

func isOneCluster(u *report.Utilization) bool {
	return u.Rows[0].Cluster == u.Rows[len(u.Rows)-1].Cluster
}

func timeSections(u *report.Utilization) (sections []doc.Section) {
	for _, r := range cmp.Or(u, &report.Utilization{}).Rows {
		name, unit := "CPUs", doc.Column{Title: "Core-hours", Header: "CORE-H"}
		if r.Kind == report.GPU {
			name, unit = "GPUs", doc.Column{Title: "GPU-hours", Header: "GPU-H"}
		}
		topic := "The " + name + " of " + r.Cluster
		if !isOneCluster(u) {
			name += " of " + r.Cluster
		}
		columns := []doc.Column{{Title: "Time", Header: name}, unit, {Title: "Share"}, {Spare: 1},
			{Title: "Meaning", Shrinks: true}}
		sections = append(sections, doc.Section{Topic: topic, IsHalf: true,
			Blocks: blocks(doc.TableOf(columns, timeRows(r)))})
	}
	return sections
}

func timeRows(r *report.ResourceTime) (rows []doc.Row) {
	tones := map[string]doc.Tone{"used": doc.Good, "unused": doc.Warning, "unmeasured": doc.Faint}
	for _, part := range TimeParts {
		amount, known := part.Of(r).Get()
		if !known || amount == 0 && part.Name == "unmeasured" {
			continue
		}
		if r.Kind == report.GPU {
			part.Meaning += map[string]string{"used": " (at most)", "unused": " (at least)"}[part.Name]
		}
		share, label := r.Share(part.Of(r)), doc.TextCell(part.Label, doc.Normal)
		if part.IsWithin {
			label.Depth = 1
		}
		rows = append(rows, doc.Row{Cells: []doc.Cell{
			label, field.Hours(part.Of(r)).Cell(), doc.NumberCell(share.Or(0).String()),
			doc.BarCell(share, cmp.Or(tones[part.Name], doc.Command)), doc.TextCell(part.Meaning, doc.Faint),
		}})
	}
	return rows
}
