package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/sfit-hpc/sfit/internal/analysis/queue"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/output/screen"
	"github.com/sfit-hpc/sfit/internal/view"
)

func init() { register(newWhyCommand) }

type whyOptions struct {
	selection selection
	format    format
}

func newWhyCommand(a *program) *cobra.Command {
	var options whyOptions
	cmd := &cobra.Command{
		Use:     "why [ID...]",
		GroupID: groupQueue,
		Short:   "Why a job waits, whether it will start, and what would help",
		Long: `Why a job waits, whether it will start on its own, and the command that would
help. With no id, your waiting jobs are explained. sfit changes nothing itself.`,
		Example: `  sfit why 48155 --demo
  sfit why
  sfit why -u bruno --json`,
		RunE: func(cmd *cobra.Command, args []string) error { return options.run(cmd.Context(), a, args) },
	}
	options.selection.addOwners(cmd)
	options.format.add(cmd)
	return cmd
}

func (o *whyOptions) run(ctx context.Context, a *program, args []string) error {
	refs, err := app.ParseRefs(args)
	if err != nil {
		return err
	}
	var explanations []queue.Explanation
	s := &o.selection
	switch {
	case len(refs) == 0:
		explanations, err = o.explainSelected(ctx, a)
	case s.all || s.name != "" || len(slices.Concat(s.users, s.accounts, s.partitions, s.qoss)) > 0:
		return app.Invalidf("ids and a selection are two ways to name jobs: give one")
	default:
		explanations, err = a.explain(ctx, refs)
	}
	switch {
	case err != nil:
		return err
	case o.format.json:
		return a.writeJSON(field.Named("jobs", view.WhyJSON(explanations)))
	case o.format.csv:
		return view.WhyFields.WriteCSV(a.out, explanations)
	case len(explanations) == 0:
		a.out.Line("No job is waiting.")
	}
	printExplanations(a.out, explanations)
	return nil
}

func printExplanations(s *screen.Screen, explanations []queue.Explanation) {
	for i, explanation := range explanations {
		if i > 0 {
			s.Line()
			s.Line()
		}
		view.Why(s, explanation)
	}
}

func (o *whyOptions) explainSelected(ctx context.Context, a *program) ([]queue.Explanation, error) {
	const mostShown, mostExplained = 10, 500
	filter, err := a.queueFilter(ctx, &o.selection)
	if err != nil {
		return nil, err
	}
	defer a.Working("Reading the queue")()
	reader := a.schedulerWithoutBudgets(ctx)
	situation, err := reader.Queue(ctx)
	if err != nil {
		return nil, err
	}
	var waiting []*sched.Entry
	for _, row := range queue.List(situation.Queue, situation.IsWhole, &filter, situation.Now) {
		if row.State.IsWaiting() {
			waiting = append(waiting, row.Entry)
		}
	}
	if !o.format.json && !o.format.csv && len(waiting) > mostShown {
		all := len(waiting)
		waiting = queue.Distinct(waiting)
		waiting = waiting[:min(len(waiting), mostShown)]
		a.Notes.Add(fmt.Sprintf("That is one job for each reason, %d of %s. `sfit queue` lists them all.", len(waiting), units.FormatCount(all)))
	}
	if len(waiting) > mostExplained {
		return nil, fmt.Errorf("%s are waiting, and sfit explains at most %d at once: select fewer, or use `sfit queue`",
			units.Plural(len(waiting), "job"), mostExplained)
	}
	return reader.Why(ctx, situation, waiting), ctx.Err()
}

// explain says why the named jobs wait, or that they do not. Ids that name nothing are noted; if all do, that is the error.
func (a *program) explain(ctx context.Context, refs []job.Ref) ([]queue.Explanation, error) {
	defer a.Working("Reading the queue")()
	reader := a.schedulerWithoutBudgets(ctx)
	situation, err := reader.Queue(ctx)
	if err != nil {
		return nil, err
	}
	var entries []*sched.Entry
	var gone []job.Ref
	for i, ref := range refs {
		if named := queue.ToExplain(situation.Queue, ref); len(named) == 0 {
			gone = append(gone, ref)
		} else if !slices.Contains(refs[:i], ref) {
			entries = append(entries, named...)
		}
	}
	ended, missing := a.leftTheQueue(ctx, gone)
	entries = append(entries, ended...)
	if err := a.ReportMissing(ctx, missing, len(entries) > 0); err != nil {
		return nil, err
	}
	return reader.Why(ctx, situation, entries), ctx.Err()
}

// leftTheQueue finds in accounting the jobs that have ended.
func (a *program) leftTheQueue(ctx context.Context, refs []job.Ref) (ended []*sched.Entry, missing []string) {
	if len(refs) == 0 {
		return nil, nil
	}
	found, err := history.Find(ctx, a.Jobs(), refs)
	if err != nil {
		a.Notes.Add("Jobs that have ended could not be looked up: " + err.Error())
	}
	for _, ref := range refs {
		at := slices.IndexFunc(found, func(f history.Found) bool { return f.Ref == ref && len(f.Jobs) > 0 })
		if at >= 0 && found[at].Jobs[0].State.HasEnded() {
			ended = append(ended, queue.FromRecord(found[at].Jobs[0]))
		} else {
			missing = append(missing, ref.String())
		}
	}
	return ended, missing
}
