package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sfit-hpc/sfit/internal/analysis/queue"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/view"
)

func init() { register(newQueueCommand) }

type queueOptions struct {
	selection selection
	layout    layout
	format    format
}

func newQueueCommand(a *program) *cobra.Command {
	var options queueOptions
	cmd := &cobra.Command{
		Use:     "queue",
		GroupID: groupQueue,
		Short:   "Waiting and running jobs, their place in line, and why they wait",
		Long: `Waiting and running jobs, with their place in line and why they wait: yours,
unless told otherwise.

Columns, for --columns and --sort (the longer name is the one in JSON and CSV):
` + view.QueueFields.Help(),
		Example: `  sfit queue --demo
  sfit queue --all -p gpu -s pending
  sfit queue -A bio --sort -wait --columns id,user,wait,estimate,why`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return app.Invalidf("`sfit queue` takes no ids: write `sfit why %s`", strings.Join(args, " "))
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error { return options.run(cmd.Context(), a) },
	}
	options.selection.addOwners(cmd)
	options.selection.addStates(cmd)
	options.layout.add(cmd)
	options.format.add(cmd)
	return cmd
}

func (o *queueOptions) run(ctx context.Context, a *program) error {
	if _, err := arrange(o.layout, view.QueueFields, nil, nil); err != nil {
		return err
	}
	filter, err := a.queueFilter(ctx, &o.selection)
	if err != nil {
		return err
	}
	done := a.Working("Reading the queue")
	situation, err := a.schedulerWithoutBudgets(ctx).Queue(ctx)
	if done(); err != nil {
		return err
	}
	rows, columns := queue.List(situation.Queue, situation.IsWhole, &filter, situation.Now), view.QueueFields
	if !o.format.json && !o.format.csv {
		columns = view.QueueColumns(rows)
	}
	switch columns, err = arrange(o.layout, view.QueueFields, columns, rows); {
	case err != nil:
		return err
	case o.format.csv:
		return columns.WriteCSV(a.out, rows)
	case o.format.json:
		return a.writeJSON(field.Named("time", field.Time(situation.Now)), field.Named("rows", columns.List(rows)), view.ScopeJSON(filter))
	}
	view.Queue(a.out, "Jobs "+a.scope(filter)+", at "+units.FormatTime(situation.Now), columns, rows)
	return nil
}

// queueFilter is the selection's filter, but asks nothing of accounting, which has its own PrivateData and may be down.
func (a *program) queueFilter(ctx context.Context, s *selection) (job.Filter, error) {
	scope, err := a.SelectQueued(ctx, s.asked(), false)
	return scope.Filter, err
}
