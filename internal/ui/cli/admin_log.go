package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/admin"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/ctldlog"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
	"github.com/sfit-hpc/sfit/internal/ui/catalog"
	"github.com/sfit-hpc/sfit/internal/view/adminview"
)

func newLogCommand(a *program) *cobra.Command {
	cmd := &cobra.Command{
		Use: "log", Short: "Search, follow or sum up the controller's log", Args: cobra.NoArgs,
		Long: `Search, follow or sum up the controller's log, which SlurmctldLogFile names.

--summary groups the messages that differ only in their numbers, up to 5,000
groups. A line is cut at 256 KiB. With --since or --until, lines without a date
are left out and counted.`,
		Example: `  sfit admin log --job 48020
  sfit admin log --node cn10 --level warning --since 2d
  sfit admin log --summary --since yesterday
  sudo -u slurm cat /var/log/slurm/slurmctld.log | sfit admin log --file -`,
	}
	var r admin.LogRequest
	var output outputFlags
	f := catalog.NewForm()
	f.StringArrayVar(&r.Files, "file", nil, "read this `file`, plain or packed (- for standard input); may be repeated")
	rotated := f.Bool("rotated", false,
		"read the rotated copies too (the default with --job, --since or --month, unless --file is given)")
	f.StringArrayVarP(&r.Jobs, "job", "j", nil, "only lines about these `ids`")
	f.StringArrayVarP(&r.Nodes, "node", "w", nil, "only lines about these `nodes`, such as 'cn[001-004]'")
	f.StringVar(&r.Level, "level", "", "only this `level` and above: debug, info, warning, error, fatal")
	f.Dates(&r.When)
	last := f.IntP("lines", "n", 0, "only the last `count` lines; 0 for all")
	f.BoolVarP(&r.Follow, "follow", "f", false, "go on printing new lines, also after rotation")
	f.BoolVar(&r.Summary, "summary", false, "count repeated warnings and errors")
	addForm(cmd, f)
	output.addData(cmd, true)
	catalog.Exclusive(cmd.Flags(), "summary", "lines")
	for _, ending := range []string{"summary", "json", "csv", "until", "month"} {
		catalog.Exclusive(cmd.Flags(), "follow", ending)
	}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		r.Last, r.Rotated = units.KnownIf(*last, f.Changed("lines")), units.KnownIf(*rotated, f.Changed("rotated"))
		r.Stdin, r.Again, r.OnTerminal = a.process.Stdin, logFromStdin(cmd), a.out.Width > 0 && !output.json
		return a.showLog(cmd.Context(), r, output)
	}
	return cmd
}

func (a *program) showLog(ctx context.Context, request admin.LogRequest, output outputFlags) error {
	if output.csv && !request.Summary {
		return app.Invalidf("--csv needs --summary")
	}
	log, err := admin.OpenLog(ctx, a.Session, request)
	switch {
	case err != nil:
		return err
	case request.Summary:
		groups, err := log.Summarize(ctx)
		if err != nil {
			return err
		}
		return a.show(adminview.LogSummary(groups, a.layout()), output)
	case output.json:
		lines := adminview.LogLines(func(emit func(*ctldlog.Line)) { err = log.Read(ctx, emit, a.out.Flush) })
		writeErr := a.show(lines, output)
		return cmp.Or(err, writeErr)
	}
	emit := func(line *ctldlog.Line) { a.out.RawLine(adminview.LevelTones[line.Level], line.Text) }
	return log.Read(ctx, emit, a.out.Flush)
}

// logFromStdin returns the command line again, with standard input in place of the files.
func logFromStdin(cmd *cobra.Command) string {
	again := slurm.Command{Name: "sfit", Args: []string{"admin", "log", "--file", "-"}}
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		value := flag.Value.String()
		if list, isList := flag.Value.(pflag.SliceValue); isList {
			value = strings.Join(list.GetSlice(), ",")
		}
		switch {
		case flag.Name == "file" || flag.Name == "rotated" || cmd.InheritedFlags().Lookup(flag.Name) != nil:
		case value == "true":
			again.Args = append(again.Args, "--"+flag.Name)
		default:
			again.Args = append(again.Args, "--"+flag.Name+"="+value)
		}
	})
	return again.Line()
}
