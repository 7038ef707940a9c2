package adminview

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/app/admin"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
	"github.com/sfit-hpc/sfit/internal/view"
	"github.com/sfit-hpc/sfit/internal/view/why"
)

type entry = *sched.Entry

var jobFields = field.Table[entry]{
	{Name: "id", Title: "Job", Value: func(e entry) field.Value { return field.Text(e.ID.String()) }},
	{Name: "user", Title: "User", Value: func(e entry) field.Value { return field.Text(e.User) }},
	{Name: "name", Title: "Name", Shrinks: true, Value: func(e entry) field.Value { return field.Text(e.Name) }},
	{Name: "nodes", Title: "Nodes", Shrinks: true, Value: func(e entry) field.Value { return field.Text(e.NodeList) }},
	{Name: "state", Title: "State", Spare: 1, Value: func(e entry) field.Value { return field.Text(e.State) }},
	{Name: "left", Title: "Time left", Value: func(e entry) field.Value { return field.Duration(e.TimeLeft()) }},
	{Title: "Partition", Shrinks: true, Value: func(e entry) field.Value { return field.Text(e.Partition) }},
	{Title: "Asks for", Value: func(e entry) field.Value { return field.Text(cmp.Or(why.TimeLimit(e), "no limit")) }},
}

func limitInWords(limit admin.Limit) string {
	if length, isSet := limit.Get(); isSet {
		return units.FormatDuration(length)
	}
	return "no limit"
}

// jobList has a title with a %s for the number of jobs. A terminal gets only the first of a long list.
func jobList(layout view.Layout, jobs []entry, title, noun string, columns ...string) doc.Section {
	const mostOnATerminal = 20
	count := 0
	for _, e := range jobs {
		count += e.ID.Count()
	}
	table := jobFields.Only(append([]string{"id", "user", "name"}, columns...)...).Of(jobs)
	if more := len(jobs) - mostOnATerminal; more > 0 && layout.OnTerminal {
		table.Count = mostOnATerminal
		rest := "and " + units.Plural(more, "more row") + "; `--dry-run | less` shows all"
		table.EndWith(doc.Span{Text: rest, Tone: doc.Faint})
	}
	return doc.Section{Title: fmt.Sprintf(title, units.Plural(count, noun)), Blocks: []doc.Block{table}}
}

// warnings are effects that are easily overlooked.
type warnings doc.Facts

func (w *warnings) addIf(applies bool, format string, args ...any) {
	if applies {
		*w = append(*w, doc.Fact{Label: "Warning:", Text: fmt.Sprintf(format, args...), Tone: doc.Warning})
	}
}

// endPlan adds the warnings and the commands, or else what says that there are none.
func endPlan(d *doc.Document, w warnings, change *admin.Change, already string) *doc.Document {
	d.Say(doc.Facts(w))
	switch len(change.Commands) {
	case 0:
		d.Say(doc.Text(already))
	case 1:
		d.Say(commands("Slurm's command:", change.Commands))
	default:
		d.Say(commands("Slurm's commands:", change.Commands))
	}
	return d
}

func commands(lead string, list []slurm.Command) doc.Code {
	code := doc.Code{Lead: lead}
	for _, command := range list {
		code.Lines = append(code.Lines, command.Line())
	}
	return code
}

// What is said while a drain is waited for, and in place of a change.
const (
	Waiting = "Waiting for the last job to end. Ctrl-C stops the wait, and not the drain."
	DryRun  = "This was a dry run: nothing was changed."
)

// Emptied ends that wait.
func Emptied(plan *admin.Drain) string { return "Empty: " + plan.Nodes.List() + "." }

// Drain shows the effect of a drain.
func Drain(plan *admin.Drain, layout view.Layout) *doc.Document {
	d := view.Titled("Drain "+plan.Nodes.List()+": no new job starts there, and running jobs finish.", "")
	d.Say(nodeTable(plan.Nodes, layout))
	d.Add(jobList(layout, plan.Jobs, "%s still there:", "job", "nodes", "state", "left"))
	switch {
	case len(plan.Jobs) == 0 && slices.ContainsFunc(plan.Nodes, func(n node) bool { return n.IsBusy() }):
		d.Say(doc.Text("Jobs that you may not see are running there, so it is unknown when they end."))
	case len(plan.Jobs) == 0:
		d.Say(doc.Text("No job is running there."))
	case plan.EmptyBy.IsZero():
		d.Say(doc.Text("It is unknown when the last job ends: one is suspended, or has no time limit within a year."))
	default:
		d.Say(doc.Text(fmt.Sprintf("Empty by %s (in %s), when the last time limit is reached.",
			units.FormatTime(plan.EmptyBy), units.FormatDuration(max(plan.EmptyBy.Sub(plan.Now), 0)))))
	}
	var w warnings
	w.addIf(len(plan.Relabelled) > 0, "This replaces the reason that %s has now.", plan.Relabelled.List())
	w.addIf(len(plan.PoweringUp) > 0,
		"%s is still powering up, so Slurm will requeue the jobs that wait for it.", plan.PoweringUp.List())
	return endPlan(d, w, &plan.Change, "Nothing to change: already drained, with this reason.")
}

// Resume shows the effect of a resume.
func Resume(plan *admin.Resume, layout view.Layout) *doc.Document {
	d := view.Titled("Resume "+plan.Nodes.List()+": new jobs may start there, and running jobs go on.", "")
	d.Say(nodeTable(plan.Nodes, layout))
	var w warnings
	w.addIf(len(plan.Silent) > 0,
		"%s is not responding. Unless its slurmd answers, Slurm will set it down.", plan.Silent.List())
	w.addIf(len(plan.Rebooting) > 0, "This cancels the reboot that %s waits for.", plan.Rebooting.List())
	return endPlan(d, w, &plan.Change, "Nothing to change: already in service.")
}

// MaxTime shows the effect of a new time limit.
func MaxTime(plan *admin.MaxTime, layout view.Layout) *doc.Document {
	d := view.Titled(fmt.Sprintf("The time limit of partition %s is %s.", plan.Partition, limitInWords(plan.New)), "")
	if plan.Old != plan.New {
		d.Title = fmt.Sprintf("Change the time limit of partition %s from %s to %s. Running jobs keep their limits.",
			plan.Partition, limitInWords(plan.Old), limitInWords(plan.New))
		list := func(jobs []entry, title string) {
			d.Add(jobList(layout, jobs, title, "pending job", "partition", "asks for"))
		}
		list(plan.Blocked, "%s would be blocked in this partition:")
		list(plan.AtLimit, "%s at the old limit would be blocked, unless submitted with no --time:")
		list(plan.Freed, "%s would be freed:")
		if len(d.Sections) == 0 {
			d.Say(doc.Text("No pending job would be blocked or freed."))
		}
	}
	until := "slurmctld restarts, or `scontrol reconfigure` is run"
	if plan.OutlastsReconfigure {
		until = "slurmctld restarts (KeepPartInfo keeps it through a reconfigure)"
	}
	lead := fmt.Sprintf("Warning: A change made here lasts only until %s. To make it stay, "+
		"set this on the line PartitionName=%s of %s:", until, plan.Partition, cmp.Or(plan.ConfPath, "slurm.conf"))
	d.Say(doc.Paste(lead, plan.Setting))
	var w warnings
	w.addIf(plan.LongerDefault.IsKnown(), "The partition's DefaultTime, %s, is longer than this. "+
		"Lower it too, for the jobs that name no time.", admin.FormatLimit(plan.LongerDefault))
	w.addIf(plan.LacksQOS,
		"The QOS could not be read, so the lists may include jobs whose QOS overrides the partition's limit.")
	return endPlan(d, w, &plan.Change, "Nothing to change: the partition already has this limit.")
}

// AddAdmin shows the effect of making an administrator.
func AddAdmin(plan *admin.AddAdmin) *doc.Document {
	d := view.Titled(fmt.Sprintf("Make %s an administrator, with the default account %s on cluster %s.",
		plan.User, plan.Account, plan.Cluster), "")
	before := plan.Before
	if before.Exists {
		d.Say(doc.Text(fmt.Sprintf("Now: level %s, default account %s, accounts %s.", before.Level,
			field.Text(before.DefaultAccount), field.Text(strings.Join(before.Accounts, ", ")))))
	} else {
		d.Say(doc.Text("Now: not in the accounting database, so the user will be created."))
	}
	var w warnings
	w.addIf(true, "The level spans all clusters in the accounting database (%s). "+
		"An administrator can change any job, node, account or limit on them.", strings.Join(plan.Clusters, ", "))
	w.addIf(before.DefaultAccount != "" && before.DefaultAccount != plan.Account,
		"Jobs of %s that name no account will be charged to %s, in place of %s.",
		plan.User, plan.Account, before.DefaultAccount)
	return endPlan(d, w, &plan.Change, "Nothing to change: already an administrator, with this default account.")
}

// Result shows what was read back, and how to undo the change.
func Result(result *admin.Result) *doc.Document {
	var state doc.Paragraph
	if result.IsDone {
		state = doc.Paragraph{Text: "Done: " + result.State + ".", Tone: doc.Good}
	} else if result.State != "" {
		state = doc.Paragraph{Text: "Now: " + result.State + ".", Tone: doc.Bad}
	}
	return doc.Of(state, commands("To undo:", result.Undo))
}
