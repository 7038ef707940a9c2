package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/keep"
	"github.com/sfit-hpc/sfit/internal/output/export"
	"github.com/sfit-hpc/sfit/internal/ui/catalog"
	"github.com/sfit-hpc/sfit/internal/view"
)

func init() { register(newExportCommand) }

type exportOptions struct {
	selection           app.Selection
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
the last 30 days, unless told otherwise. Each attempt of a job is one row.

A job that overlaps the period is written whole, and rows come in no fixed
order. A pseudonym is an HMAC-SHA-256 of the name, under a random key or --key.`,
		Example: `  sfit export --demo --all --output jobs.parquet
  sfit export --all -S 2026-01-01 --steps --output steps.parquet
  sfit export -A bio --anonymize --format jsonl | gzip > bio.jsonl.gz`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return app.Invalidf("`sfit export` takes no arguments: to name the file, write `--output %s`", args[0])
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error { return options.run(cmd.Context(), a) },
	}
	form := catalog.NewForm()
	form.Selection(&options.selection)
	a.addFrom(cmd)
	form.StringVar(&options.format, "format", "", "the `kind`: parquet, csv or jsonl (default: by --output, else csv)")
	form.StringVar(&options.output, "output", "-", "write to this `file`")
	form.BoolVar(&options.steps, "steps", false, "write the steps, not the jobs")
	form.BoolVar(&options.anonymize, "anonymize", false, "replace every name with a pseudonym")
	form.StringVar(&options.key, "key", "", "a secret `file`, to get the same pseudonyms each time")
	addForm(cmd, form)
	return cmd
}

func (o *exportOptions) run(ctx context.Context, a *program) error {
	options, err := o.check(a)
	if err != nil {
		return err
	}
	if o.output != "-" || a.out.Width == 0 {
		defer a.Working("Writing")()
	}
	stream, err := keep.Export(ctx, a.Session, o.selection)
	if err != nil {
		return err
	}
	var note string
	err = a.writeFile(o.output, func(out io.Writer) (err error) {
		note, err = view.Export(out, stream, o.steps, options)
		return err
	})
	if err == nil {
		a.Notes.Add(note)
	}
	return err
}

func (o *exportOptions) check(a *program) (options export.Options, err error) {
	options.Format, err = export.ChooseFormat(o.format, o.output)
	switch {
	case err != nil:
		return options, app.AsInvalid(err)
	case o.output == "":
		return options, app.BadOptionf("output", "name a file, or - for standard output")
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
