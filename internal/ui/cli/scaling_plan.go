package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/sfit-hpc/sfit/internal/analysis/scaling"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/output/screen"
	"github.com/sfit-hpc/sfit/internal/source/script"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// plannedRun is a trial with its command, and its job's id once it has been submitted.
type plannedRun struct {
	scaling.Trial
	command slurm.Command
	id      string
}

var plannedRunFields = field.Table[plannedRun]{
	{Name: "cpus", Value: func(r plannedRun) field.Value { return field.Int(r.CPUs) }},
	{Name: "command", Value: func(r plannedRun) field.Value { return field.Text(r.command.Line()) }},
	{Name: "max_cpu_seconds", Value: func(r plannedRun) field.Value { return field.Hours(r.MostCost) }},
	{Name: "job_id", Value: func(r plannedRun) field.Value { return field.Text(r.id) }},
}

func (o *scalingOptions) runPlan(ctx context.Context, a *program) error {
	const mostCPUs = 1 << 20
	switch {
	case o.maxCPUs < 0 || o.maxCPUs > mostCPUs:
		return app.Invalidf("--max-cpus must be from 2 to %d", mostCPUs)
	case o.submit && a.choice.Demo:
		return app.Invalidf("the demo cannot run jobs: leave out --submit")
	}
	text, err := script.Read(o.plan)
	if err != nil {
		return fmt.Errorf("cannot use the script: %w", err)
	}
	facts := a.Jobs().Facts(ctx)
	trials, err := scaling.Plan(text.Request, &facts, o.maxCPUs)
	if err != nil {
		return fmt.Errorf("cannot plan a study of %s: %w", o.plan, err)
	}
	runs := make([]plannedRun, len(trials))
	for i, trial := range trials {
		var words []string
		for _, option := range trial.Options {
			words = append(words, option.String())
		}
		runs[i] = plannedRun{Trial: trial, command: a.Slurm.SbatchCommand(words, o.plan)}
	}
	if o.submit {
		err = submitRuns(ctx, a, runs)
	} else {
		notePlan(a, runs, text.Request.Name)
	}
	if err != nil {
		return err
	}
	return o.printPlan(a, runs)
}

func (o *scalingOptions) printPlan(a *program, runs []plannedRun) error {
	switch {
	case o.format.json:
		return a.writeJSON(field.Named("plan", plannedRunFields.List(runs)))
	case o.format.csv:
		return plannedRunFields.WriteCSV(a.out, runs)
	}
	for _, run := range runs {
		line := a.out.Paint(doc.Command, run.command.Line())
		if run.id != "" {
			line += screen.Textf("  # submitted as job %s", run.id)
		}
		a.out.Line(line)
	}
	return nil
}

func notePlan(a *program, runs []plannedRun, name string) {
	var cost units.Maybe[units.Seconds]
	for _, run := range runs {
		cost = units.Sum(cost, run.MostCost)
	}
	note := "Nothing was submitted: add --submit, or run these commands. The runs go one at a time"
	if most, known := cost.Get(); known {
		note += ", and use at most " + most.Of("core")
	}
	a.Notes.Add(note + ". The program must take its count from $SLURM_CPUS_PER_TASK or $SLURM_NTASKS. When they have ended:\n  sfit scaling " +
		slurm.ShellWord(name))
}

// submitRuns stops at the first refusal, and names the jobs that are already in the queue.
func submitRuns(ctx context.Context, a *program, runs []plannedRun) error {
	var ids []string
	for i := range runs {
		number, err := a.Slurm.Submit(ctx, runs[i].command)
		if err != nil && len(ids) == 0 {
			return err
		} else if err != nil {
			return fmt.Errorf("the run on %s was refused: %w\n  The smaller runs were submitted. To withdraw them: scancel %s",
				units.Plural(runs[i].CPUs, "CPU"), err, strings.Join(ids, " "))
		}
		runs[i].id = number.String()
		ids = append(ids, runs[i].id)
	}
	a.Notes.Add("The runs go one at a time. When they have ended:\n  sfit scaling " + strings.Join(ids, " "))
	return nil
}
