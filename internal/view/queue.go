package view

import (
	"fmt"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/queue"
	"github.com/sfit-hpc/sfit/internal/app/scheduler"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/view/why"
)

// QueueFields is the one table behind the columns, sorting, CSV, JSON and help of `sfit queue`.
var QueueFields = field.Table[*queue.PlacedEntry]{
	{Name: "id", Title: "Job", Header: "ID", Help: "as squeue's JOBID", Value: queueID},
	{Name: "raw_id", Title: "Raw id", Help: "the job's own number",
		Value: func(r *queue.PlacedEntry) field.Value { return field.Text(r.Raw.String()).SortedAs(float64(r.Raw)) }},
	{Name: "job_count", Short: "jobs", Title: "Jobs", Help: "the waiting tasks that the row stands for",
		Value: func(r *queue.PlacedEntry) field.Value { return field.Int(r.ID.Count()) }},
	{Name: "name", Title: "Name", Help: "the job's name", Shrinks: true, Spare: 1,
		Value: func(r *queue.PlacedEntry) field.Value { return field.Text(r.Name) }},
	{Name: "user", Title: "User", Help: "who submitted it",
		Value: func(r *queue.PlacedEntry) field.Value { return field.Text(r.User) }},
	{Name: "account", Title: "Account", Help: "who is charged", Spare: 6,
		Value: func(r *queue.PlacedEntry) field.Value { return field.Text(r.Account) }},
	{Name: "partition", Title: "Partition", Help: "where it runs, or may run", Shrinks: true, Spare: 2,
		Value: func(r *queue.PlacedEntry) field.Value { return field.Text(r.Partition) }},
	{Name: "qos", Title: "QOS", Help: "its QOS",
		Value: func(r *queue.PlacedEntry) field.Value { return field.Text(r.QOS) }},
	{Name: "state", Title: "State", Help: "Slurm's word",
		Value: func(r *queue.PlacedEntry) field.Value { return field.Text(r.State).Styled(StateStyle(r.State)) }},
	{Name: "submit", Title: "Submitted", Help: "when it was submitted", Spare: 7,
		Value: func(r *queue.PlacedEntry) field.Value { return field.Time(r.Submit) }},
	{Name: "wait_seconds", Short: "wait", Title: "Waited", Help: "time in line, so far or until its start",
		Value: func(r *queue.PlacedEntry) field.Value { return roughDuration(r.Waited) }},
	{Name: "held_seconds", Short: "held", Title: "Held", Help: "time before that: on hold, deferred or dependent",
		Value: func(r *queue.PlacedEntry) field.Value { return roughDuration(r.Kept) }},
	{Name: "start", Title: "Start", Help: "when it started",
		Value: func(r *queue.PlacedEntry) field.Value { return timeIf(r.Start, !r.State.IsWaiting()) }},
	{Name: "estimated_start", Short: "estimate", Title: "Estimate", Help: "Slurm's estimate of its start",
		Value: func(r *queue.PlacedEntry) field.Value { return field.Time(r.Estimate()) }},
	{Name: "cpus", Title: "CPUs", Help: "CPUs allocated or requested", Spare: 3,
		Value: func(r *queue.PlacedEntry) field.Value { return field.Count(r.CPUs) }},
	{Name: "gpus", Title: "GPUs", Help: "GPUs, likewise",
		Value: func(r *queue.PlacedEntry) field.Value { return field.Count(r.GPUs) }},
	{Name: "nodes", Title: "Nodes", Help: "nodes, likewise",
		Value: func(r *queue.PlacedEntry) field.Value { return field.Count(r.Nodes) }},
	{Name: "memory_bytes", Short: "mem", Title: "Memory", Help: "total memory, likewise",
		Value: func(r *queue.PlacedEntry) field.Value { return field.Size(r.Memory) }},
	{Name: "time_limit_seconds", Short: "limit", Title: "Limit", Help: "its time limit",
		Value: func(r *queue.PlacedEntry) field.Value {
			if r.IsLimitOverAYear {
				return field.Value{}.ShownAs("over 1y")
			}
			return field.Duration(r.TimeLimit)
		}},
	{Name: "priority", Title: "Priority", Help: "higher goes first", Spare: 5,
		Value: func(r *queue.PlacedEntry) field.Value { return field.Count(r.Priority) }},
	{Name: "place", Title: "Place", Help: "place in its partition's line; 1 is next",
		Value: func(r *queue.PlacedEntry) field.Value {
			return field.Count(units.NonZero(r.Place.Or(queue.Place{}).Position))
		}},
	{Name: "line_length", Short: "of", Title: "Of", Help: "the jobs in that line",
		Value: func(r *queue.PlacedEntry) field.Value {
			return field.Count(units.NonZero(r.Place.Or(queue.Place{}).Of))
		}},
	{Name: "reason", Title: "Reason", Help: "why it waits, as Slurm says it",
		Value: func(r *queue.PlacedEntry) field.Value {
			return field.Text(units.KnownIf(r.Reason, r.State.IsWaiting()).Or(""))
		}},
	{Name: "reason_words", Short: "why", Title: "Why", Help: "the same in plain words", Value: reasonValue},
	{Name: "dependency", Title: "Dependency", Help: "as Slurm says it", Shrinks: true,
		Value: func(r *queue.PlacedEntry) field.Value { return field.Text(r.Dependency) }},
	{Name: "node_list", Title: "Node list", Help: "where it runs", Shrinks: true,
		Value: func(r *queue.PlacedEntry) field.Value { return field.Text(r.NodeList) }},
}

func queueID(r *queue.PlacedEntry) field.Value {
	const indexes = 1 << 22
	return field.Text(r.ID.String()).SortedAs(float64(r.ID.Number) + float64(r.ID.Index)/indexes).ShownAs(r.Label())
}

func reasonValue(r *queue.PlacedEntry) field.Value {
	if r.IsStuck() || r.Reason.Family() == sched.BudgetSpent {
		return field.Text(why.Waits(r.Entry)).Styled(doc.Bad)
	}
	return field.Text(why.Waits(r.Entry))
}

func reasonOrNodes(r *queue.PlacedEntry) field.Value {
	const longestList = 16
	if r.State.IsWaiting() {
		return reasonValue(r)
	}
	nodes := r.NodeList
	if len(nodes) > longestList || nodes == "" {
		nodes = units.Plural(r.Nodes.Or(1), "node")
	}
	return field.Text(stateWord(r.State) + " on " + nodes).Styled(doc.Faint)
}

func timeIf(t time.Time, applies bool) field.Value {
	if !applies {
		return field.Value{}
	}
	return field.Time(t)
}

func roughDuration(d units.Maybe[time.Duration]) field.Value {
	if !d.IsKnown() {
		return field.Value{}
	}
	return field.Duration(d).ShownAs(units.FormatRoughly(d.Or(0)))
}

// QueueColumns is what `sfit queue` shows unless it is told otherwise.
func QueueColumns(rows []*queue.PlacedEntry) field.Table[*queue.PlacedEntry] {
	columns := QueueFields.Only("id", "name", "user", "account", "partition", "state", "submit", "wait", "cpus",
		"priority", "place", "why")
	user, state, why := &columns[2], &columns[5], &columns[len(columns)-1]
	if !slices.ContainsFunc(rows, func(r *queue.PlacedEntry) bool { return r.User != rows[0].User }) {
		user.Spare = len(columns) // the title says whose they are
	}
	// The last column tells of running jobs too, so a narrow terminal can do without the state.
	state.Spare, why.Value = 4, reasonOrNodes
	why.Shrinks = slices.ContainsFunc(rows, func(r *queue.PlacedEntry) bool {
		return r.State.IsWaiting() && r.Reason.Family() == sched.Unknown
	})
	return columns
}

// Queue lists the jobs, and counts them.
func Queue(answer *scheduler.Queue, layout Layout) (Forms, error) {
	columns, rows, err := Arrange(layout, QueueFields, QueueColumns(answer.Entries), answer.Entries)
	return Forms{
		CSV: CSVOf(columns, rows),
		JSON: func() []field.Member {
			return []field.Member{
				field.Named("time", field.Time(answer.At)), field.Named("rows", columns.List(rows)), ScopeJSON(answer.Scope.Filter),
			}
		},
		Document: func() *doc.Document {
			d, counts := Titled("Jobs", Scope(answer.Scope)+", at "+units.FormatTime(answer.At)), queue.Count(rows)
			if len(rows) == 0 {
				d.Say(doc.Text("No jobs."))
				return d
			}
			summary := fmt.Sprintf("%s running, %s waiting", units.FormatCount(counts.Running),
				units.FormatCount(counts.Waiting))
			if counts.Stuck > 0 {
				summary += "; " + units.FormatCount(counts.Stuck) + " cannot start until somebody acts"
			}
			if counts.OverQuota > 0 {
				summary += "; " + units.FormatCount(counts.OverQuota) + " over a quota"
			}
			hint := units.KnownIf("`sfit why ID` explains a job, and says what would help.", counts.Waiting > 0).Or("")
			d.Say(columns.Of(rows), doc.Text(summary+"."), doc.Aside(hint))
			return d
		},
	}, err
}
