package demo

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

func init() {
	programs["sacct"] = (*Cluster).sacct
	programs["sstat"] = (*Cluster).sstat
}

func (c *Cluster) sacct(call call, out *strings.Builder) error {
	if call.has("batch-script") {
		return batchScript(call, out)
	}
	filter := job.Filter{
		Users: call.list("user"), Accounts: call.list("accounts"), Partitions: call.list("partition"), QOSs: call.list("qos"),
	}
	since := units.ParseEpoch(strings.TrimPrefix(call.options["starttime"], "uts"))
	filter.Window = units.Window{Since: since, Until: units.ParseEpoch(strings.TrimPrefix(call.options["endtime"], "uts"))}
	ids := call.list("jobs")
	now := c.Now()
	wanted := func(r *run) bool {
		if len(ids) > 0 {
			return slices.Contains(ids, r.id.Number.String()) || slices.Contains(ids, r.raw.String()) ||
				slices.Contains(ids, r.id.String())
		}
		return !r.hasEnded(now) || !r.end().Before(since)
	}
	table := printer{out, call.list("format"), call.options["delimiter"]}
	table.header()
	runs := allRuns()
	for at := range runs {
		if !wanted(&runs[at]) {
			continue
		}
		j := runs[at].queuedAt(now).Job
		// Only an id finds a job that has not been eligible.
		if len(ids) == 0 && (j.Eligible.IsZero() || j.Eligible.After(now)) || !filter.Matches(j) {
			continue
		}
		table.row(func(column string) string { return jobCell(j, column) })
		for i := 0; i < len(j.Steps) && !call.has("allocations"); i++ {
			step := j.Steps[i]
			if step.State.IsActive() { // accounting learns of a step's use only when it ends
				step = job.Step{
					ID: step.ID, Name: step.Name, NodeList: step.NodeList, State: step.State, Start: step.Start, Elapsed: step.Elapsed,
					Allocated: step.Allocated, Tasks: step.Tasks,
				}
			}
			table.row(func(column string) string { return stepCell(j.ID.String(), &step, column) })
		}
	}
	return nil
}

func (c *Cluster) sstat(call call, out *strings.Builder) error {
	table := printer{out, call.list("format"), "|"}
	table.header()
	for _, j := range c.Unfinished() {
		for i := 0; i < len(j.Steps) && j.User == User && slices.Contains(call.list("jobs"), j.Raw.String()); i++ {
			table.row(func(column string) string { return stepCell(j.Raw.String(), &j.Steps[i], column) })
		}
	}
	return nil
}

// printer writes sacct's --parsable table.
type printer struct {
	out       *strings.Builder
	columns   []string
	delimiter string
}

func (p printer) header() { p.row(func(column string) string { return column }) }

func (p printer) row(cell func(column string) string) {
	for _, column := range p.columns {
		p.out.WriteString(cell(column))
		p.out.WriteString(p.delimiter)
	}
	p.out.WriteByte('\n')
}

func jobCell(j *job.Job, column string) string {
	switch column {
	case "JobID":
		return j.ID.String()
	case "JobIDRaw":
		return j.Raw.String()
	case "Cluster":
		return j.Cluster
	case "User":
		return j.User
	case "GID":
		return strconv.Itoa(firstGID + slices.Index(logins(), j.User))
	case "Account":
		return j.Account
	case "Partition":
		return j.Partition
	case "QOS":
		return j.QOS
	case "Submit":
		return epoch(j.Submit)
	case "Eligible":
		return epoch(j.Eligible)
	case "Timelimit":
		return units.FormatClock(j.TimeLimit.Or(0))
	case "Priority":
		return whole(j.Priority)
	case "ReqTRES":
		return tres(j.Requested)
	case "WorkDir":
		return j.WorkDir
	case "SubmitLine":
		return j.SubmitLine
	case "StdOut":
		return j.StdOut
	}
	return stepCell("", &job.Step{
		Name: j.Name, NodeList: j.NodeList, State: j.State, Exit: j.Exit, Start: j.Start, End: j.End, Elapsed: j.Elapsed,
		Allocated: j.Allocated,
	}, column)
}

func stepCell(owner string, s *job.Step, column string) string {
	switch column {
	case "JobID":
		return owner + "." + s.ID
	case "JobName":
		return s.Name
	case "State":
		return string(s.State)
	case "ExitCode":
		return s.Exit.Or(job.Exit{}).String()
	case "Start":
		return epoch(s.Start)
	case "End":
		return epoch(s.End)
	case "Elapsed":
		return units.FormatClock(s.Elapsed.Or(0))
	case "NodeList":
		return cmp.Or(s.NodeList, "None assigned")
	case "AllocTRES":
		return tres(s.Allocated)
	case "NTasks":
		return whole(s.Tasks)
	case "TotalCPU":
		return s.TotalCPU.Or(0).Clock()
	case "MaxRSS":
		return whole(s.MaxRSS)
	case "AveRSS":
		return whole(s.AveRSS)
	case "TRESUsageInTot":
		return used(s, s.SampledCPU, s.TotalRSS)
	case "TRESUsageInMax":
		return used(s, s.BusiestTaskCPU, s.MaxRSS)
	}
	return ""
}

func epoch(t time.Time) string {
	if t.IsZero() {
		return "Unknown"
	}
	return strconv.FormatInt(t.Unix(), 10)
}

func whole[T ~int | ~int64](value units.Maybe[T]) string {
	if !value.IsKnown() {
		return ""
	}
	return strconv.FormatInt(int64(value.Or(0)), 10)
}

// tres writes resources as Slurm lists them.
func tres(r job.Resources) string {
	if !r.CPUs.IsKnown() {
		return ""
	}
	gpus := ""
	if count := r.GPUs.Or(0); count > 0 {
		gpus = fmt.Sprintf("gres/gpu:%s=%d,gres/gpu=%d,", gpuType, count, count)
	}
	return fmt.Sprintf("billing=%d,cpu=%d,%smem=%s,node=%d", r.Billing.Or(0), r.CPUs.Or(0), gpus, r.Memory.Or(0).Slurm(),
		r.Nodes.Or(1))
}

func used(s *job.Step, cpu units.Maybe[units.Seconds], memory units.Maybe[units.Bytes]) string {
	if !s.IsSampled() {
		return ""
	}
	gpus := ""
	if use, known := s.GPUUse.Get(); known {
		gpus = fmt.Sprintf("gres/gpumem=%d,gres/gpuutil=%.0f,", s.GPUMemory.Or(0), use*100)
	}
	return fmt.Sprintf("cpu=%s,%smem=%d", cpu.Or(0).Clock(), gpus, memory.Or(0))
}
