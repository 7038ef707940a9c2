package view

import (
	"math"

	"github.com/sfit-hpc/sfit/internal/app/report"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/output/screen"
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
	{"allocated", "Allocated", "given to jobs or reservations", false, func(r *report.ResourceTime) maybeSeconds { return units.Known(r.Allocated) }},
	{"used", "used", "really at work", true, func(r *report.ResourceTime) maybeSeconds { return r.Used }},
	{"unused", "unused", "held, and idle", true, (*report.ResourceTime).Unused},
	{"unmeasured", "unknown", "still running, or not measured", true, func(r *report.ResourceTime) maybeSeconds { return units.Known(r.Unmeasured()) }},
	{"down", "Down", "nodes broken or drained", false, func(r *report.ResourceTime) maybeSeconds { return units.Known(r.Down) }},
	{"planned_down", "Planned down", "maintenance, or powered off", false, func(r *report.ResourceTime) maybeSeconds { return units.Known(r.PlannedDown) }},
	{"planned", "Planned", "free while jobs waited", false, func(r *report.ResourceTime) maybeSeconds { return units.Known(r.Planned) }},
	{"idle", "Idle", "free, and no job wanted it", false, func(r *report.ResourceTime) maybeSeconds { return units.Known(r.Idle) }},
	{"reported", "Reported", "all the time there was", false, func(r *report.ResourceTime) maybeSeconds { return units.Known(r.Reported) }},
}

// UtilizationFields returns the fields of one resource's time.
func UtilizationFields() field.Table[*report.ResourceTime] {
	type row = *report.ResourceTime
	fields := field.Table[row]{
		{Name: "cluster", Value: func(r row) field.Value { return field.Text(r.Cluster) }},
		{Name: "resource", Value: func(r row) field.Value { return field.Text(r.Kind) }},
	}
	for _, part := range TimeParts {
		fields = append(fields, field.Field[row]{Name: part.Name + "_seconds", Value: func(r row) field.Value { return field.Hours(part.Of(r)) }})
	}
	return append(fields, field.Field[row]{Name: "efficiency", Value: func(r row) field.Value { return field.Ratio(r.Efficiency()) }})
}

// Utilization prints each resource's time, part by part.
func Utilization(s *screen.Screen, title string, u *report.Utilization) {
	s.Paragraph(s.Paint(doc.Strong, title))
	for _, r := range u.Rows {
		name, unit := "CPUs", "CORE-H"
		if r.Kind == report.GPU {
			name, unit = "GPUs", "GPU-H"
		}
		if r.Cluster != u.Rows[0].Cluster || r.Cluster != u.Rows[len(u.Rows)-1].Cluster {
			name += " of " + string(screen.Plain(r.Cluster))
		}
		s.Line()
		s.Table([]screen.Column{{Header: name}, {Header: unit, Right: true}, {Header: "SHARE", Right: true}, {Spare: 1}, {Header: "MEANING", Shrinks: true}},
			timePartCells(s, r))
	}
}

func timePartCells(s *screen.Screen, r *report.ResourceTime) [][]screen.Text {
	const roomForText = 66
	var rows [][]screen.Text
	for _, part := range TimeParts {
		amount, known := part.Of(r).Get()
		label, meaning, style := part.Label, part.Meaning, doc.Command
		if part.IsWithin {
			if label = "  " + label; !known || amount == 0 && part.Name == "unmeasured" {
				continue
			}
			style = map[string]doc.Tone{"used": doc.Good, "unused": doc.Warning, "unmeasured": doc.Faint}[part.Name]
			if bound := map[string]string{"used": " (at most)", "unused": " (at least)"}; r.Kind == report.GPU {
				meaning += bound[part.Name]
			}
		}
		share := r.Share(part.Of(r))
		rows = append(rows, []screen.Text{
			screen.Plain(label), screen.Plain(units.FormatNumber(amount.Hours())), screen.Plain(share.Or(0).String()),
			s.Bar(share, chartWidth(s, roomForText), style), s.Paint(doc.Faint, meaning),
		})
	}
	return rows
}

// UtilizationRemarks says what the jobs made of their time, and where their records and sreport disagree.
func UtilizationRemarks(u *report.Utilization) []string {
	var remarks []string
	for _, r := range u.Rows {
		if r.Kind != report.CPU {
			continue
		}
		if efficiency, known := r.Efficiency().Get(); known {
			remarks = append(remarks, "Jobs used "+efficiency.String()+" of the CPU time that they held, where that was measured.")
		}
		const minute = 60
		if inJobs := r.InJobs.Or(0); math.Abs(float64(r.Allocated-inJobs)) > minute {
			remarks = append(remarks, "sreport has "+r.Allocated.Of("core")+" allocated, and the job records "+inJobs.Of("core")+
				". It also counts idle reservations and jobs that are purged or hidden, and learns of each hour only after its end.")
		}
	}
	return append(remarks, `Older releases of sreport call planned time "Reserved".`)
}
