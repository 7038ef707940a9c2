package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/export"
)

func init() { register(newExportCommand) }

const defaultExportWindow = 30 * units.Day

type exportOptions struct {
	selection           selection
	format, output, key string
	steps, anonymize    bool
}

func newExportCommand(a *program) *cobra.Command {
	var options exportOptions
	cmd := &cobra.Command{
		Use:     "export",
		GroupID: groupSite,
		Short:   "Write jobs or steps as Parquet, CSV or JSON Lines",
		Long: `Write jobs or steps as a typed table, for DuckDB, pandas or Spark: your jobs of
the last 30 days, unless told otherwise. Each attempt of a job is one row.`,
		Example: `  sfit export --demo --all --output jobs.parquet
  sfit export --all -S 2026-01-01 --steps --output steps.parquet
  sfit export -A bio --anonymize --format jsonl | gzip > bio.jsonl.gz`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return app.Invalidf("`sfit export` takes no arguments: to name the file, write `sfit export --output %s`", args[0])
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error { return options.run(cmd.Context(), a) },
	}
	options.selection.add(cmd)
	a.addFrom(cmd)
	flags := cmd.Flags()
	flags.StringVar(&options.format, "format", "", "the `kind`: parquet, csv or jsonl (default: by the file's name, else csv)")
	flags.StringVar(&options.output, "output", "-", "write to this `file`")
	flags.BoolVar(&options.steps, "steps", false, "write the steps, not the jobs")
	flags.BoolVar(&options.anonymize, "anonymize", false, "replace every name with a pseudonym")
	flags.StringVar(&options.key, "key", "", "a secret `file`, to get the same pseudonyms each time")
	return cmd
}

func (o *exportOptions) run(ctx context.Context, a *program) error {
	options, err := o.check(a)
	if err != nil {
		return err
	}
	filter, err := o.selection.filter(ctx, a, defaults{window: defaultExportWindow})
	if err != nil {
		return err
	}
	if o.output != "-" || a.out.Width == 0 {
		defer a.Working("Writing")()
	}
	facts := a.Jobs().Facts(ctx)
	options.Facts = &facts
	rows := 0
	err = a.writeFile(o.output, func(out io.Writer) (err error) {
		rows, err = export.Write(out, history.Jobs(ctx, a.Jobs(), history.Query{Filter: filter}), options)
		return err
	})
	if err == nil {
		a.Notes.Add(fmt.Sprintf("Wrote %s for the jobs %s.", units.Plural(rows, "row"), a.scope(filter)))
	}
	return err
}

func (o *exportOptions) check(a *program) (options export.Options, err error) {
	named := export.FormatOf(o.output)
	options = export.Options{Format: cmp.Or(named, export.CSV), Steps: o.steps}
	if o.format != "" {
		if options.Format, err = export.ParseFormat(o.format); err != nil {
			return options, app.BadOptionf("format", "%w", err)
		}
	}
	switch {
	case o.output == "":
		return options, app.BadOptionf("output", "name a file, or - for standard output")
	case namesOtherFormat(o.output):
		return options, app.Invalidf("%s names a format that sfit does not write: name the file *.parquet, *.csv or *.jsonl, and pipe to compress", o.output)
	case named != "" && named != options.Format:
		return options, app.Invalidf("%s would not hold %s: leave out --format, or name the file *.%s", o.output, named, options.Format)
	case options.Format == export.Parquet && o.output == "-" && a.out.Width > 0:
		return options, app.Invalidf("Parquet is not text: add `--output jobs.parquet`")
	case o.key != "" && !o.anonymize:
		return options, app.Invalidf("--key is for pseudonyms: add --anonymize")
	case o.key != "":
		if options.Disguise, err = readDisguise(o.key); err != nil {
			return options, app.BadOptionf("key", "%w", err)
		}
	case o.anonymize:
		options.Disguise = export.RandomDisguise()
	}
	return options, a.checkOutput(o.output)
}

func namesOtherFormat(path string) bool {
	others := []string{".xlsx", ".xls", ".ods", ".tsv", ".json", ".html", ".db", ".sqlite", ".feather", ".arrow", ".gz", ".zst", ".bz2", ".xz", ".zip"}
	return slices.Contains(others, strings.ToLower(filepath.Ext(path)))
}

func readDisguise(path string) (*export.Disguise, error) {
	key, err := readSecret(path)
	if err != nil {
		return nil, err
	}
	return export.NewDisguise(key)
}

// readSecret reads a short file.
func readSecret(path string) ([]byte, error) {
	const longest = 4096
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	secret, err := io.ReadAll(io.LimitReader(file, longest+1))
	if len(secret) > longest {
		err = fmt.Errorf("%s has over %d bytes, so it is no secret's file", path, longest)
	}
	return secret, errors.Join(err, file.Close())
}
