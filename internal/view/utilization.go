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

type (
	maybeSeconds = units.Maybe[units.Seconds]
	resourceTime = *report.ResourceTime
)

// TimePart is one line of the division of a resource's time.
type TimePart struct {
	// Name is its JSON name, without the unit. IsWithin marks the parts of the allocated time.
	Name, Label, Meaning string
	IsWithin             bool
	Of                   func(*report.ResourceTime) maybeSeconds
}

// TimeParts explains each part, in the order in which they are shown.
var TimeParts = []TimePart{
	{"allocated", "Allocated", "given to jobs or reservations", false,
		func(r resourceTime) maybeSeconds { return r.Allocated }},
	{"used", "used", "really at work", true, func(r resourceTime) maybeSeconds { return r.Used }},
	{"unused", "unused", "held, and idle", true, resourceTime.Unused},
	{"unmeasured", "unknown", "still running, or not measured", true, resourceTime.Unmeasured},
	{"down", "Down", "nodes broken or drained", false, func(r resourceTime) maybeSeconds { return r.Down }},
	{"planned_down", "Planned down", "maintenance, or powered off", false,
		func(r resourceTime) maybeSeconds { return r.PlannedDown }},
	{"planned", "Planned", "free while jobs waited", false, func(r resourceTime) maybeSeconds { return r.Planned }},
	{"idle", "Idle", "free, and no job wanted it", false, func(r resourceTime) maybeSeconds { return r.Idle }},
	{"reported", "Reported", "all the time there was", false, func(r resourceTime) maybeSeconds { return r.Reported }},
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
		allocated, inJobs := r.Allocated.Or(0), r.InJobs.Or(0)
		if math.Abs(float64(allocated-inJobs)) > minute {
			remarks = append(remarks, "sreport has "+allocated.Of("core")+" allocated, and the job records "+inJobs.Of("core")+
				". It also counts idle reservations and jobs that are purged or hidden, "+
				"and learns of each hour only after its end.")
		}
	}
	return remarks
}

func utilizationDetails(u *report.Utilization) []string {
	if u == nil {
		return nil
	}
	return []string{`Older releases of sreport call planned time "Reserved".`}
}

// Utilization shows each resource's time: part by part, or by month or partition. It adds who held the jobs' part,
// if that was asked.
func Utilization(answer report.Answer[*report.Utilization], layout Layout) (Forms, error) {
	u, divided := answer.Figures, divisionOf(answer.Figures)
	forms := reported(answer, "Utilization", Forms{
		CSV:     CSVOf(divided.fields, divided.rows),
		Remarks: slices.Concat(divisionRemarks(u), utilizationRemarks(u), purgedUse(answer.Caveats)),
		Details: utilizationDetails(u),
		JSON: func() []field.Member {
			members := []field.Member{field.Named("rows", UtilizationFields().List(u.Rows))}
			if u.Months != nil {
				members = append(members, field.Named("periods", byMonth(UtilizationFields()).List(u.Months)))
			}
			if u.Partitions != nil {
				members = append(members, field.Named("partitions", divided.fields.List(divided.rows)))
			}
			if c := u.Consumers; c != nil {
				members = append(members, field.Named("consumers", ConsumerFields(c.Grouping, false).List(c.ByPeriod())))
			}
			return members
		},
	}, nil)
	if layout.AsCSV && addsToTime(u.Consumers, answer.Scope) {
		forms.Note = "CSV holds one table, so it lacks who held the time: take that from `sfit report users`."
	}
	forms.Document = func() *doc.Document {
		d := Titled("Utilization", window(u.Window))
		if isOneCluster(u) {
			d.Scope = "of cluster " + u.Rows[0].Cluster + ", " + d.Scope
		}
		d.Add(divisionSections(u)...)
		for _, section := range timeSections(u) {
			section.IsExtra = u.Months != nil || u.Partitions != nil
			d.Add(section)
		}
		if addsToTime(u.Consumers, answer.Scope) {
			d.Add(holderSections(u, answer.Scope, layout)...)
		}
		return d
	}
	return forms, nil
}

// addsToTime reports whether the jobs' hours tell more than the tables by month and partition do.
func addsToTime(c *report.Consumers, scope app.Scope) bool {
	if c == nil {
		return false
	}
	if c.By.Has(usage.Partition) {
		scope.Partitions = nil
	}
	hasOtherKeys := !(usage.Cluster | usage.Partition).Has(c.By) || c.Period != "" && c.Period != usage.Month
	return hasOtherKeys || len(scope.Users)+len(filters(scope)) > 0
}

func holderSections(u *report.Utilization, whose app.Scope, layout Layout) []doc.Section {
	c := u.Consumers.Top(layout.top())
	if isOneCluster(u) && c.By != usage.Cluster {
		c.By &^= usage.Cluster
	}
	whose.Window, whose.Origin = units.Window{}, app.Origin{}
	section := ranking("", c, consumerColumns(c))
	section.Title = "The hours of the jobs " + Scope(whose)
	return []doc.Section{overTime(c), section}
}

func isOneCluster(u *report.Utilization) bool {
	return u.Rows[0].Cluster == u.Rows[len(u.Rows)-1].Cluster
}

func resourceWords(kind report.Resource) (name string, unit doc.Column) {
	if kind == report.GPU {
		return "GPUs", doc.Column{Title: "GPU-hours", Header: "GPU-H"}
	}
	return "CPUs", doc.Column{Title: "Core-hours", Header: "CORE-H"}
}

func timeSections(u *report.Utilization) (sections []doc.Section) {
	for _, r := range cmp.Or(u, &report.Utilization{}).Rows {
		name, unit := resourceWords(r.Kind)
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
