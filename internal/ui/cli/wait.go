package cli

import (
	"context"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/report"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/output/page"
	"github.com/sfit-hpc/sfit/internal/ui/catalog"
	"github.com/sfit-hpc/sfit/internal/ui/web/webview"
	"github.com/sfit-hpc/sfit/internal/view"
)

func init() { register(newWaitCommand) }

type waitOptions struct {
	reportOptions
	layout layout
	jobs   bool
}

func newWaitCommand(a *program) *cobra.Command {
	var options waitOptions
	cmd := &cobra.Command{
		Use:     "wait",
		GroupID: groupQueue,
		Short:   "How long jobs wait before they start",
		Long: `How long jobs waited before they started: everyone's of the last 30 days, by
partition, unless told otherwise. Jobs that still wait are counted apart.

Columns, for --columns and --sort (the longer name is the one in JSON and CSV):
` + view.WaitFigures.Help(),
		Example: `  sfit wait --demo
  sfit wait -p gpu --by size
  sfit wait -u ana -S 7d --jobs --sort -wait`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return app.Invalidf("`sfit wait` takes no ids: `sfit why %s` tells why a job waits, and until when", args[0])
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			if options.jobs {
				return options.listJobs(cmd.Context(), a)
			}
			return options.run(cmd.Context(), a)
		},
	}
	options.add(a, cmd, anyGroupingHelp)
	options.addSizes(cmd)
	options.layout.add(cmd)
	cmd.Flags().BoolVar(&options.jobs, "jobs", false, "list each job, with its submit, start, priority, CPUs and wait")
	catalog.Exclusive(cmd.Flags(), "jobs", "by")
	return cmd
}

// presentOfJobs is zero where the jobs are as old as a file or the last sync, and so their waits until now unknown.
func (a *program) presentOfJobs() time.Time {
	if a.choice.File != "" || a.choice.Offline {
		return time.Time{}
	}
	return a.Now()
}

func (o *waitOptions) run(ctx context.Context, a *program) error {
	g, err := o.grouping(usage.Partition)
	if err != nil {
		return err
	}
	all := view.WaitFields(g)
	if _, err := arrange(o.layout, all, nil, nil); err != nil {
		return err
	}
	filter, scope, err := o.filter(ctx, a)
	if err != nil {
		return err
	}
	caveats, done := a.askCaveats(ctx, filter.Window), a.summing(ctx, filter)
	waits, err := report.WaitsOf(ctx, a.Jobs(), filter, g, a.presentOfJobs())
	if done(err); err != nil {
		return err
	}
	columns := view.WaitColumns(waits)
	if o.isForPrograms() {
		columns = all
	}
	if columns, err = arrange(o.layout, all, columns, waits.Rows); err != nil {
		return err
	}
	return o.print(a, printedReport{
		csv:   func() error { return columns.WriteCSV(a.out, waits.Rows) },
		json:  func() []field.Member { return view.WaitsJSON(waits, columns) },
		show:  func() { view.Waits(a.out, "Waits "+scope, waits, columns) },
		title: "Waits " + scope,
		cards: func() []page.Card {
			return append([]page.Card{webview.WaitHeadline(waits)}, webview.Waits(waits, columns)...)
		},
		filter:  filter,
		remarks: slices.Concat(view.WaitRemarks(waits), caveats().Purges(false)),
	})
}

func (o *waitOptions) listJobs(ctx context.Context, a *program) error {
	if _, err := arrange(o.layout, view.WaiterFields, nil, nil); err != nil {
		return err
	}
	filter, scope, err := o.filter(ctx, a)
	if err != nil {
		return err
	}
	done := a.summing(ctx, filter)
	waiters, err := report.Waiters(ctx, a.Jobs(), filter, a.presentOfJobs())
	if done(err); err != nil {
		return err
	}
	columns := view.WaiterColumns()
	if o.isForPrograms() {
		columns = view.WaiterFields
	}
	if columns, err = arrange(o.layout, view.WaiterFields, columns, waiters); err != nil {
		return err
	}
	return o.print(a, printedReport{
		csv:    func() error { return columns.WriteCSV(a.out, waiters) },
		json:   func() []field.Member { return []field.Member{field.Named("rows", columns.List(waiters))} },
		show:   func() { view.Waiters(a.out, "Waits "+scope, waiters, columns) },
		title:  "Waits " + scope,
		cards:  func() []page.Card { return []page.Card{webview.Waiters(waiters, columns)} },
		filter: filter,
	})
}
