package cli

import (
	"github.com/spf13/cobra"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/ui/catalog"
)

// format is the choice of --json or --csv. With neither, the output is for people.
type format struct{ json, csv bool }

func (f *format) addJSON(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.json, "json", false, "print JSON")
}

// add offers both --json and --csv.
func (f *format) add(cmd *cobra.Command) {
	f.addJSON(cmd)
	cmd.Flags().BoolVar(&f.csv, "csv", false, "print CSV, with the same names as the JSON")
	catalog.Exclusive(cmd.Flags(), "json", "csv")
}

// layout is the choice of --columns and --sort.
type layout struct{ columns, sort []string }

func (l *layout) add(cmd *cobra.Command) {
	cmd.Flags().StringSliceVarP(&l.columns, "columns", "o", nil, "the `columns` to show, in order")
	cmd.Flags().StringSliceVar(&l.sort, "sort", nil, "sort by `columns`; -name puts the highest first")
}

// arrange sorts the rows, and returns the fields that --columns names, or else the given ones.
// Called with no rows, it checks the flags before any slow work.
func arrange[T any](l layout, all, otherwise field.Table[T], rows []T) (field.Table[T], error) {
	if err := all.Sort(rows, l.sort); err != nil {
		return nil, app.BadOptionf("sort", "%w", err)
	}
	if len(l.columns) == 0 {
		return otherwise, nil
	}
	picked, err := all.Pick(l.columns)
	if err != nil {
		return nil, app.BadOptionf("columns", "%w", err)
	}
	return picked, nil
}

// writeJSON writes the command's one JSON object. The demo's is marked, so that it is never taken for real.
func (a *program) writeJSON(members ...field.Member) error {
	if a.choice.Demo {
		members = append([]field.Member{field.Named("demo", field.Bool(true))}, members...)
	}
	return field.WriteJSON(a.out, members...)
}
