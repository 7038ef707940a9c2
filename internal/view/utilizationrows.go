package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app/report"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
)

type timeField = field.Field[resourceTime]

func timeKey(r resourceTime) *usage.Key { return &r.Key }

// division is the finest rows of a report of utilization, with their fields for programs.
type division struct {
	report.Grouping
	rows   []resourceTime
	fields field.Table[resourceTime]
}

func divisionOf(u *report.Utilization) division {
	d := division{rows: u.Rows, fields: UtilizationFields()}
	if u.Months != nil {
		d.Period, d.rows, d.fields = usage.Month, u.Months, byMonth(d.fields)
	}
	if u.Partitions != nil {
		d.By, d.rows, d.fields = usage.Partition, u.Partitions.Rows, append(d.fields, partitionFields(u.Partitions)...)
	}
	return d
}

func byMonth(fields field.Table[resourceTime]) field.Table[resourceTime] {
	return append(fields, KeyFields(report.Grouping{Period: usage.Month}, timeKey)...)
}

func partitionFields(p *report.PartitionTimes) field.Table[resourceTime] {
	ofToday := func(value func(*report.Members) field.Value) func(resourceTime) field.Value {
		return func(r resourceTime) field.Value {
			if members := p.Today[r.Partition]; members != nil {
				return value(members)
			}
			return field.Value{}
		}
	}
	return append(KeyFields(report.Grouping{By: usage.Partition}, timeKey),
		timeField{Name: "node_count", Title: "Nodes", Spare: 2, Value: ofToday(func(m *report.Members) field.Value {
			return field.Int(len(m.Nodes))
		})},
		timeField{Name: "shares_nodes_with", Value: ofToday(func(m *report.Members) field.Value {
			return field.List(m.SharesWith, field.Text)
		})},
	)
}

// divisionSections has a table for each resource, with a row for each month or partition.
func divisionSections(u *report.Utilization) (sections []doc.Section) {
	d := divisionOf(u)
	if d.By == 0 && d.Period == "" {
		return nil
	}
	for _, whole := range u.Rows {
		columns := d.columns(whole.Kind)
		table := columns.Of(rowsLike(whole, d.rows))
		if d.By == 0 {
			table.Sums = []doc.Row{columns.Sum("All", whole)}
		}
		sections = append(sections, doc.Section{Title: resourceTitle(u, whole), Blocks: blocks(table)})
	}
	return sections
}

func resourceTitle(u *report.Utilization, whole resourceTime) string {
	name, _ := resourceWords(whole.Kind)
	return name + units.KnownIf(" of "+whole.Cluster, !isOneCluster(u)).Or("")
}

// rowsLike keeps the rows of one cluster's resource.
func rowsLike(whole resourceTime, rows []resourceTime) []resourceTime {
	return slices.DeleteFunc(slices.Clone(rows), func(r resourceTime) bool {
		return r.Cluster != whole.Cluster || r.Kind != whole.Kind
	})
}

func allocatedHours(kind report.Resource) timeField {
	_, unit := resourceWords(kind)
	return timeField{Title: unit.Title, Header: unit.Header, IsMinor: true,
		Value: func(r resourceTime) field.Value { return field.Hours(r.Allocated) }}
}

func (d *division) columns(kind report.Resource) field.Table[resourceTime] {
	columns, parts := KeyFields(d.Grouping, timeKey), []string{"allocated", "used", "down"}
	if d.By == 0 {
		parts = append(parts, "planned_down", "planned", "idle")
	} else {
		columns = append(columns, d.fields.Only("node_count")...)
		columns = append(columns, timeField{Title: "Capacity", Spare: 1,
			Value: func(r resourceTime) field.Value { return field.Hours(r.Reported) },
			Adorn: func(_ resourceTime, cell *doc.Cell) { cell.IsNumber = true }})
	}
	columns = append(columns, allocatedHours(kind))
	return append(columns, minor(timeShares().Only(parts...), "down", "planned_down", "planned", "idle")...)
}

// timeShares gives each part as a share of all the time there was.
func timeShares() (fields field.Table[resourceTime]) {
	for _, part := range TimeParts {
		fields = append(fields, timeField{Name: part.Name, Title: Capital(part.Label),
			Value: func(r resourceTime) field.Value { return field.Ratio(r.Share(part.Of(r))) },
			Adorn: func(_ resourceTime, cell *doc.Cell) { cell.IsNumber = true }})
	}
	return fields
}

// divisionRemarks says what the months leave out, and what the partitions' figures rest on.
func divisionRemarks(u *report.Utilization) (remarks []string) {
	if u.EarlierMonths > 0 {
		remarks = append(remarks, fmt.Sprintf("Each month costs a call of sreport, so only the last %d have a row: "+
			"give an earlier --until for the %d before them.", report.MostMonths, u.EarlierMonths))
	}
	if len(u.Months) > 0 && u.Months[0].Start < u.Window.Since.Unix() {
		remarks = append(remarks, "The first month counts only from "+moment(u.Window.Since)+".")
	}
	if slices.ContainsFunc(u.Months, func(r resourceTime) bool { return !r.Reported.IsKnown() }) {
		remarks = append(remarks, "sreport has no figures for some months: the cluster was not there, or they are purged.")
	}
	p := u.Partitions
	if p == nil {
		return remarks
	}
	remarks = append(remarks, "sreport has no partitions, so allocated time is the jobs', and idle time is unknown. "+
		"Capacity and down time are those of the nodes that each partition has today.")
	return slices.Concat(remarks, memberRemarks(p), resizeRemarks(p.Resized))
}

func memberRemarks(p *report.PartitionTimes) (remarks []string) {
	var sharing, gone []string
	for _, r := range p.Rows {
		members := p.Today[r.Partition]
		if members == nil && len(p.Today) > 0 && !slices.Contains(gone, r.Partition) {
			gone = append(gone, r.Partition)
		} else if members != nil && len(members.SharesWith) > 0 && !slices.Contains(sharing, r.Partition) {
			sharing = append(sharing, r.Partition)
		}
	}
	if len(sharing) > 0 {
		remarks = append(remarks, "A node counts in full in each of its partitions, so one may look free while another's "+
			"jobs fill it. These share nodes: "+strings.Join(sharing, ", ")+".")
	}
	if len(gone) > 0 {
		remarks = append(remarks, "These have no nodes today, so their capacity is unknown: "+strings.Join(gone, ", ")+".")
	}
	return remarks
}

// resizeRemarks gives the latest case, which tells from when a report would have the shares.
func resizeRemarks(resized []report.Resize) []string {
	if len(resized) == 0 {
		return nil
	}
	last := slices.MaxFunc(resized, func(a, b report.Resize) int { return cmp.Compare(a.Start, b.Start) })
	unit := map[report.Resource]string{report.CPU: "core", report.GPU: "GPU"}[last.Kind]
	when := units.KnownIf(" in "+PeriodName(usage.Month, last.Start), last.Start != 0).Or("")
	return []string{fmt.Sprintf("Capacity is unknown where the cluster had another size than today: sreport has %s%s, "+
		"and today's nodes would give %s. Try a later --since, or --by partition,month.",
		last.Reported.Or(0).Of(unit), when, last.ByTodaysNodes.Of(unit))}
}
