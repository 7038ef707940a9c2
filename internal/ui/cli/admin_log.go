package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/source/ctldlog"
	"github.com/sfit-hpc/sfit/internal/ui/catalog"
	"github.com/sfit-hpc/sfit/internal/view/adminview"
)

type logOptions struct {
	files, jobs, nodes       []string
	level                    string
	when                     selection
	last                     int
	rotated, follow, summary bool
	output                   format
}

func newLogCommand(a *program) *cobra.Command {
	var o logOptions
	cmd := &cobra.Command{
		Use: "log", Short: "Search, follow or sum up the controller's log", Args: cobra.NoArgs,
		Example: `  sfit admin log --job 4812
  sfit admin log --node cn002 --level warning --since 2d
  sfit admin log --summary --since yesterday
  sudo -u slurm cat /var/log/slurm/slurmctld.log | sfit admin log --file -`,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd, a) },
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&o.files, "file", nil, "read this `file`, plain or packed (- for standard input); may be repeated")
	flags.BoolVar(&o.rotated, "rotated", false, "read the rotated copies too (the default with --job, --since or --month, unless --file is given)")
	flags.StringArrayVarP(&o.jobs, "job", "j", nil, "only lines about these `ids`")
	flags.StringArrayVarP(&o.nodes, "node", "w", nil, "only lines about these `nodes`, such as 'cn[001-004]'")
	flags.StringVar(&o.level, "level", "", "only this `level` and above: debug, info, warning, error, fatal")
	o.when.addWindow(cmd)
	flags.IntVarP(&o.last, "lines", "n", 0, "only the last `count` lines; 0 for all")
	flags.BoolVarP(&o.follow, "follow", "f", false, "go on printing new lines, also after rotation")
	flags.BoolVar(&o.summary, "summary", false, "count repeated warnings and errors")
	o.output.add(cmd)
	catalog.Exclusive(cmd.Flags(), "summary", "lines")
	for _, ending := range []string{"summary", "json", "csv", "until", "month"} {
		catalog.Exclusive(cmd.Flags(), "follow", ending)
	}
	return cmd
}

func (o *logOptions) query(a *program) (query ctldlog.Query, err error) {
	if o.last < 0 || o.output.csv && !o.summary {
		return query, app.Invalidf("--lines cannot be negative, and --csv needs --summary")
	}
	if query.Jobs, err = app.ParseRefs(o.jobs); err != nil {
		return query, err
	}
	if query.Nodes, err = parseNodeNames(o.nodes); err != nil {
		return query, err
	}
	if o.summary {
		query.Level = ctldlog.Warning
	}
	if o.level != "" {
		if query.Level, err = ctldlog.ParseLevel(o.level); err != nil {
			return query, app.BadOptionf("level", "%w", err)
		}
	}
	query.Window, err = a.Window(o.when.asked().When, app.Defaults{})
	return query, err
}

func (o *logOptions) run(cmd *cobra.Command, a *program) error {
	ctx := cmd.Context()
	query, err := o.query(a)
	if err != nil {
		return err
	}
	log, err := o.open(cmd, a, query)
	if err != nil {
		return err
	}
	if !cmd.Flags().Changed("lines") {
		o.last = o.usualLast(a)
	}
	switch {
	case o.summary:
		err = o.printSummary(ctx, a, log, query.Level)
	case o.output.json:
		lines := field.Stream(func(add func(field.Value)) {
			err = log.read(ctx, o.last, func(line *ctldlog.Line) { add(adminview.LineFields.Object(line)) })
		})
		if writeErr := a.writeJSON(field.Named("lines", lines)); err == nil {
			err = writeErr
		}
	default:
		found := false
		err = log.read(ctx, o.last, func(line *ctldlog.Line) {
			found = true
			adminview.LogLine(a.out, line)
		})
		if !found && err == nil {
			a.Notes.Add("No line of " + log.name() + " matches.")
		}
	}
	log.addNotes(cmd.Flags().Changed("lines") || o.follow)
	return err
}

// usualLast keeps a whole log from flooding a terminal, or from coming before the lines that are followed.
func (o *logOptions) usualLast(a *program) int {
	const beforeFollowing, onATerminal = 10, 40
	switch {
	case o.when.hasWindow() || len(o.jobs) > 0:
		return 0
	case o.follow && (len(o.files) == 0 || o.files[len(o.files)-1] != "-"):
		return beforeFollowing
	case a.out.Width > 0 && !o.output.json && len(o.files) == 0:
		return onATerminal
	}
	return 0
}

func (o *logOptions) printSummary(ctx context.Context, a *program, log *logReader, level ctldlog.Level) error {
	var summary ctldlog.Summary
	if err := log.read(ctx, 0, summary.Add); err != nil {
		return err
	}
	if summary.Ungrouped > 0 {
		a.Notes.AddMissing(fmt.Sprintf("The summary holds %s of message, so it leaves out %s: narrow it with --since or --level.",
			units.Plural(ctldlog.MostGroups, "kind"), units.Plural(summary.Ungrouped, "line")))
	}
	switch groups := summary.Groups(); {
	case o.output.json:
		return a.writeJSON(field.Named("groups", adminview.GroupFields.List(groups)))
	case o.output.csv:
		return adminview.GroupFields.WriteCSV(a.out, groups)
	case len(groups) == 0:
		a.Notes.Add(fmt.Sprintf("No line of %s at level %s or above matches.", log.name(), level))
	default:
		adminview.LogSummary(a.out, groups)
	}
	return nil
}
