package adminview

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/app/admin"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/output/screen"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
	"github.com/sfit-hpc/sfit/internal/view/why"
)

var jobFields = field.Table[*sched.Entry]{
	{Name: "id", Title: "Job", Value: func(e *sched.Entry) field.Value { return field.Text(e.ID.String()) }},
	{Name: "user", Title: "User", Value: func(e *sched.Entry) field.Value { return field.Text(e.User) }},
	{Name: "name", Title: "Name", Shrinks: true, Value: func(e *sched.Entry) field.Value { return field.Text(e.Name) }},
	{Name: "nodes", Title: "Nodes", Shrinks: true, Value: func(e *sched.Entry) field.Value { return field.Text(e.NodeList) }},
	{Name: "state", Title: "State", Spare: 1, Value: func(e *sched.Entry) field.Value { return field.Text(e.State) }},
	{Name: "left", Title: "Time left", Value: func(e *sched.Entry) field.Value { return field.Duration(e.TimeLeft()) }},
	{Name: "partition", Title: "Partition", Shrinks: true, Value: func(e *sched.Entry) field.Value { return field.Text(e.Partition) }},
	{Name: "limit", Title: "Asks for", Value: func(e *sched.Entry) field.Value { return field.Text(cmp.Or(why.TimeLimit(e), "no limit")) }},
}

func limitInWords(limit admin.Limit) string {
	if length, isSet := limit.Get(); isSet {
		return units.FormatDuration(length)
	}
	return "no limit"
}

// listJobs prints a heading that starts with the number of jobs. A terminal gets only the first of a long list.
func listJobs(s *screen.Screen, jobs []*sched.Entry, noun, heading string, columns ...string) {
	const mostOnATerminal = 20
	count := 0
	for _, e := range jobs {
		count += e.ID.Count()
	}
	if count == 0 {
		return
	}
	s.Line()
	s.Paragraph(screen.Textf("%s %s", units.Plural(count, noun), heading))
	shown := jobs
	if s.Width > 0 {
		shown = jobs[:min(len(jobs), mostOnATerminal)]
	}
	jobFields.Only(append([]string{"id", "user", "name"}, columns...)...).Print(s, shown)
	if more := len(jobs) - len(shown); more > 0 {
		s.Line(s.Paint(doc.Faint, "and "+units.Plural(more, "more row")+"; `--dry-run | less` shows all"))
	}
}

// Drain prints the effect of a drain.
func Drain(s *screen.Screen, plan *admin.Drain, now time.Time) {
	s.Paragraph(s.Paint(doc.Strong, "Drain "+plan.Nodes.List()+": no new job starts there, and running jobs finish."))
	s.Line()
	Nodes(s, plan.Nodes)
	listJobs(s, plan.Jobs, "job", "still there:", "nodes", "state", "left")
	s.Line()
	switch {
	case len(plan.Jobs) == 0 && slices.ContainsFunc(plan.Nodes, func(n node) bool { return n.IsBusy() }):
		s.Paragraph("Jobs that you may not see are running there, so it is unknown when they end.")
	case len(plan.Jobs) == 0:
		s.Paragraph("No job is running there.")
	case plan.EmptyBy.IsZero():
		s.Paragraph("It is unknown when the last job ends: one is suspended, or has no time limit within a year.")
	default:
		s.Paragraph(screen.Textf("Empty by %s (in %s), when the last time limit is reached.",
			units.FormatTime(plan.EmptyBy), units.FormatDuration(max(plan.EmptyBy.Sub(now), 0))))
	}
}

// Resume prints the effect of a resume.
func Resume(s *screen.Screen, plan *admin.Resume) {
	s.Paragraph(s.Paint(doc.Strong, "Resume "+plan.Nodes.List()+": new jobs may start there, and running jobs go on."))
	s.Line()
	Nodes(s, plan.Nodes)
}

// MaxTime prints the effect of a new time limit.
func MaxTime(s *screen.Screen, plan *admin.MaxTime) {
	if plan.Old == plan.New {
		s.Paragraph(s.Tint(doc.Strong, screen.Textf("The time limit of partition %s is %s.", plan.Partition, limitInWords(plan.New))))
	} else {
		s.Paragraph(s.Tint(doc.Strong, screen.Textf("Change the time limit of partition %s from %s to %s.",
			plan.Partition, limitInWords(plan.Old), limitInWords(plan.New))) + " Running jobs keep their limits.")
		listJobs(s, plan.Blocked, "pending job", "would be blocked in this partition:", "partition", "limit")
		listJobs(s, plan.AtLimit, "pending job", "at the old limit would be blocked, unless submitted with no --time:", "partition", "limit")
		listJobs(s, plan.Freed, "pending job", "would be freed:", "partition", "limit")
		if len(plan.Blocked)+len(plan.AtLimit)+len(plan.Freed) == 0 {
			s.Line()
			s.Paragraph("No pending job would be blocked or freed.")
		}
	}
	s.Line()
	s.Item(s.Paint(doc.Warning, "Warning: "), screen.Textf(
		"A change made here lasts only until %s. To make it stay, set this on the line PartitionName=%s of %s:",
		plan.Lasts, plan.Partition, cmp.Or(plan.ConfPath, "slurm.conf")))
	s.Line("  ", s.Paint(doc.Command, plan.Setting))
}

// AddAdmin prints the effect of making an administrator.
func AddAdmin(s *screen.Screen, plan *admin.AddAdmin) {
	s.Paragraph(s.Tint(doc.Strong, screen.Textf("Make %s an administrator, with the default account %s on cluster %s.",
		plan.User, plan.Account, plan.Cluster)))
	if before := plan.Before; before.Exists {
		s.Paragraph(screen.Textf("Now: level %s, default account %s, accounts %s.", before.Level,
			field.Text(before.DefaultAccount), field.Text(strings.Join(before.Accounts, ", "))))
	} else {
		s.Paragraph("Now: not in the accounting database, so the user will be created.")
	}
	s.Line()
	s.Item(s.Paint(doc.Warning, "Warning: "), screen.Textf("The level spans all clusters in the accounting database (%s). "+
		"An administrator can change any job, node, account or limit on them.", strings.Join(plan.Clusters, ", ")))
}

// Change prints a plan's warnings and commands.
func Change(s *screen.Screen, change *admin.Change) {
	for _, warning := range change.Warnings {
		s.Item(s.Paint(doc.Warning, "Warning: "), screen.Plain(warning))
	}
	if s.Line(); len(change.Commands) == 0 {
		s.Linef("Nothing to change: %s.", change.Already)
		return
	}
	commands(s, "Slurm's command", change.Commands)
}

// Result prints what was read back, and how to undo the change.
func Result(s *screen.Screen, change *admin.Change, result admin.Result, isDone bool) {
	s.Line()
	if isDone {
		s.Item(s.Paint(doc.Good, "Done: "), screen.Plain(result.State+"."))
	} else if result.State != "" {
		s.Item(s.Paint(doc.Bad, "Now: "), screen.Plain(result.State+"."))
	}
	s.Line("To undo:")
	commandLines(s, change.Undo)
}

func commands(s *screen.Screen, noun string, list []slurm.Command) {
	if len(list) > 1 {
		noun += "s"
	}
	s.Linef("%s:", noun)
	commandLines(s, list)
}

func commandLines(s *screen.Screen, list []slurm.Command) {
	for _, command := range list {
		s.Line("  ", s.Paint(doc.Command, command.Line()))
	}
}
