package view

import (
	"cmp"
	"math"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app/report"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
)

// PeriodName writes the day, week or month that starts at a Unix time.
func PeriodName(period usage.Period, start int64) string {
	if period == usage.Month {
		return time.Unix(start, 0).Format("2006-01")
	}
	return time.Unix(start, 0).Format(time.DateOnly)
}

// KeyFields returns the fields that tell a report's rows apart.
func KeyFields[T any](g report.Grouping, key func(T) *usage.Key) field.Table[T] {
	var fields field.Table[T]
	if g.Period != "" {
		fields = append(fields, field.Field[T]{Name: "period_start", Short: "period", Title: keyTitle(string(g.Period)),
			Value: func(r T) field.Value {
				if key(r).Start == 0 {
					return field.Value{}
				}
				return field.Time(time.Unix(key(r).Start, 0)).ShownAs(PeriodName(g.Period, key(r).Start))
			}})
	}
	name := func(dimension usage.Dimensions, name string, of func(*usage.Key) string) {
		if g.By.Has(dimension) {
			value := func(r T) field.Value { return field.Text(of(key(r))) }
			fields = append(fields, field.Field[T]{
				Name: name, Title: keyTitle(name), Shrinks: dimension != usage.User, Value: value,
				Adorn: func(r T, cell *doc.Cell) { cell.To = keyPage(dimension, key(r)) },
			})
		}
	}
	name(usage.Cluster, "cluster", func(k *usage.Key) string { return k.Cluster })
	name(usage.User, "user", func(k *usage.Key) string { return k.User })
	name(usage.Account, "account", func(k *usage.Key) string { return k.Account })
	name(usage.Partition, "partition", func(k *usage.Key) string { return k.Partition })
	name(usage.QOS, "qos", func(k *usage.Key) string { return k.QOS })
	name(usage.Workload, "workload", func(k *usage.Key) string { return k.Workload })
	if g.By.Has(usage.Size) {
		fields = append(fields, field.Field[T]{Name: "size", Title: "CPUs", Value: func(r T) field.Value {
			if least, known := key(r).CPUs.Get(); known {
				return field.Text(g.ClassOf(least).String()).SortedAs(float64(least))
			}
			return field.Value{}
		}})
	}
	return fields
}

type usageField = field.Field[*usage.Tally]

func hoursField(
	name, short, title, header, help string, spare int, of func(*usage.Sums) units.Maybe[units.Seconds],
) usageField {
	return usageField{Name: name, Short: short, Title: title, Header: header, Help: help, Spare: spare,
		Value: func(r *usage.Tally) field.Value {
			return field.Hours(of(&r.Sums))
		}}
}

// UsageFields are the figures of a group of jobs over a window.
var UsageFields = field.Table[*usage.Tally]{
	{Name: "job_count", Short: "jobs", Title: "Jobs", Header: "JOBS", Help: "jobs that ran; a requeued one each time",
		Spare: 1,
		Value: func(r *usage.Tally) field.Value { return field.Int(r.Jobs()) }},
	{Name: "failed_count", Short: "failed", Title: "Failed", Header: "FAILED", Help: "those of them that failed",
		Value: func(r *usage.Tally) field.Value { return field.Int(r.Failures()) }},
	hoursField("cpu_allocated_seconds", "hours", "Core-hours", "CORE-H", "CPUs times run time", 0,
		(*usage.Sums).CPUAllocated),
	hoursField("cpu_measured_seconds", "measured", "Measured core-hours", "MEASURED-H",
		"the part of that whose use is known", 0, (*usage.Sums).CPUMeasured),
	hoursField("cpu_used_seconds", "used", "Used core-hours", "USED-H", "the part of that really used", 0,
		(*usage.Sums).CPUUsed),
	hoursField("cpu_unused_seconds", "unused", "Unused core-hours", "UNUSED CORE-H", "the part of that not used", 0,
		(*usage.Sums).CPUUnused),
	{Name: "cpu_efficiency", Short: "cpu_eff", Title: "CPU used", Header: "CPU%", Help: "used over measured",
		Value: func(r *usage.Tally) field.Value { return efficiency(r.CPUEfficiency()) }},
	{Name: "memory_efficiency", Short: "mem_eff", Title: "Memory used", Header: "MEM%",
		Help: "peak over allocated, weighed by time", Spare: 3,
		Value: func(r *usage.Tally) field.Value { return efficiency(r.MemoryEfficiency()) }},
	{Name: "memory_unused_byte_seconds", Short: "mem_unused", Title: "Unused GiB-hours", Header: "UNUSED GiB-H",
		Help: "memory above the peak, times run time", Value: unusedMemoryValue},
	hoursField("gpu_allocated_seconds", "gpu_hours", "GPU-hours", "GPU-H", "GPUs times run time", 0,
		(*usage.Sums).GPUAllocated),
	hoursField("gpu_unused_seconds", "gpu_unused", "Unused GPU-hours", "UNUSED GPU-H", "at least this was not used", 0,
		(*usage.Sums).GPUUnused),
	hoursField("billing_seconds", "billing", "Billing-hours", "BILLING-H", "billing weight times run time", 2,
		(*usage.Sums).Billing),
	{Name: "energy_joules", Short: "energy", Header: "kWh", Help: "energy, where it is recorded", Spare: 2,
		Value: func(r *usage.Tally) field.Value {
			const perKilowattHour = 3.6e6
			if joules, known := r.Energy().Get(); known {
				return field.Number(r.Energy()).ShownAs(units.FormatNumber(float64(joules) / perKilowattHour))
			}
			return field.Value{}
		}},
}

func unusedMemoryValue(r *usage.Tally) field.Value {
	unused, known := r.MemoryUnused().Get()
	if !known {
		return field.Value{}
	}
	return field.Number(units.Known(byteSeconds(unused))).ShownAs(units.FormatNumber(unused.Hours()))
}

// byteSeconds turns GiB-seconds into the unit of JSON and CSV. Digits below a MiB-second would only be the noise of
// floats.
func byteSeconds(held units.Seconds) units.Seconds {
	return units.Seconds(math.Round(float64(held)*float64(units.GiB/units.MiB)) * float64(units.MiB))
}

func fieldNames[T any](fields field.Table[T]) []string {
	names := make([]string, len(fields))
	for i, f := range fields {
		names[i] = f.Name
	}
	return names
}

// UsageRemarks says how much of a total's use is unknown, and how many jobs are left out for lack of times.
func UsageRemarks(total *usage.Tally, untimed int) []string {
	remarks := untimedRemarks(untimed)
	if unknown := total.CPUAllocated().Or(0) - total.CPUMeasured().Or(0); unknown > 0 {
		remarks = append(remarks, "Figures of use leave out "+unknown.Of("core")+" (still running, or not measured).")
	}
	return remarks
}

func untimedRemarks(untimed int) []string {
	if untimed == 0 {
		return nil
	}
	return []string{"Left out " + units.Plural(untimed, "job") + " with no start or end time."}
}

func keyTitle(key string) string { return cmp.Or(map[string]string{"qos": "QOS"}[key], Capital(key)) }

func keyPage(dimension usage.Dimensions, key *usage.Key) doc.Address {
	switch dimension {
	case usage.User:
		return pageOf("users", key.User)
	case usage.Account:
		return pageOf("accounts", key.Account)
	case usage.Workload:
		return workloadPage(key.User, key.Workload)
	}
	return ""
}
