package history

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/sacct"
)

// File is the Source that reads saved sacct output.
type File struct {
	// Path is "-" for Stdin.
	Path  string
	Stdin io.Reader
	Notes *Notes
	// WillReadAgain keeps what comes through a pipe.
	WillReadAgain bool

	// piped keeps what came through a pipe, for a command that reads its source twice.
	piped *replay
}

// Name names the file in messages.
func (f *File) Name() string {
	if f.Path == "-" {
		return "standard input"
	}
	return f.Path
}

// Facts implements Source. A file tells nothing of its cluster's settings.
func (f *File) Facts(context.Context) cluster.Facts { return cluster.Facts{} }

// Lookup implements Source.
func (f *File) Lookup(ctx context.Context, refs []job.Ref) ([]*job.Job, error) {
	wanted := map[job.Number]bool{}
	for _, ref := range refs {
		wanted[ref.Number] = true
	}
	var records []*job.Job
	for record, err := range f.read(ctx, Query{}, true) {
		if err != nil {
			return nil, err
		}
		if wanted[record.ID.Number] || wanted[record.Raw] {
			records = append(records, record)
		}
	}
	return records, nil
}

// Records implements Source.
func (f *File) Records(ctx context.Context, query Query) iter.Seq2[*job.Job, error] {
	return f.read(ctx, query, f.WillReadAgain)
}

func (f *File) read(ctx context.Context, query Query, willReadAgain bool) iter.Seq2[*job.Job, error] {
	return func(yield func(*job.Job, error) bool) {
		input, err := f.open(ctx, willReadAgain)
		if err != nil {
			yield(nil, f.explain(err))
			return
		}
		defer input.Close() //nolint:errcheck // it was only read
		var report sacct.Report
		seen, repeats := recordSet{}, 0
		for record, err := range sacct.Read(input, &report) {
			if err == nil && len(seen) == 0 {
				err = checkSelectable(&query.Filter, &report)
			}
			switch {
			case err != nil:
				yield(nil, f.explain(err))
				return
			case len(seen)%1024 == 0 && ctx.Err() != nil:
				yield(nil, ctx.Err())
				return
			case !seen.add(record):
				repeats++
				continue
			case lostEarlySteps(record):
				record.StepsLost = true
				f.Notes.Add(f.Name() + " lacks the first steps of some jobs, so their use is unknown: " +
					"save it with an earlier -S, or with -j.")
			}
			if !yield(record, nil) {
				return
			}
		}
		f.addNotes(&report, repeats, query.AllocationsOnly)
	}
}

func (f *File) open(ctx context.Context, willReadAgain bool) (io.ReadCloser, error) {
	if f.piped != nil {
		text, err := f.piped.again()
		return io.NopCloser(text), err
	}
	input := io.NopCloser(f.Stdin)
	if f.Path != "-" {
		file, err := os.Open(f.Path)
		if err != nil {
			return nil, err
		}
		if info, err := file.Stat(); err != nil || info.Mode().IsRegular() {
			return file, nil //nolint:nilerr // reading it will tell what is wrong
		}
		input = file
	}
	input = interruptible(ctx, input)
	if !willReadAgain {
		return input, nil
	}
	f.piped = &replay{ReadCloser: input}
	return f.piped, nil
}

func (f *File) explain(err error) error {
	if pathErr, isPathErr := errors.AsType[*fs.PathError](err); isPathErr {
		return fmt.Errorf("cannot read %s: %w; give --from a file of sacct's output", f.Name(), pathErr.Err)
	}
	if errors.Is(err, sacct.ErrEmpty) {
		return fmt.Errorf("%s is empty: save jobs with `%s`", f.Name(), saveCommand)
	}
	return fmt.Errorf("%s: %w", f.Name(), err)
}

// checkSelectable refuses to select by a column that the file lacks, which would silently select nothing, or all.
func checkSelectable(filter *job.Filter, report *sacct.Report) error {
	for _, by := range []struct {
		wanted  bool
		columns []string
	}{
		{len(filter.Users) > 0, []string{"User"}},
		{len(filter.Accounts) > 0, []string{"Account"}},
		{len(filter.Partitions) > 0, []string{"Partition"}},
		{len(filter.QOSs) > 0, []string{"QOS"}},
		{len(filter.Clusters) > 0, []string{"Cluster"}},
		{len(filter.States) > 0, []string{"State"}},
		{filter.Name.String() != "", []string{"JobName"}},
		{!filter.Window.Since.IsZero(), []string{"End"}},
		{!filter.Window.Until.IsZero(), []string{"Submit", "Eligible", "Start"}},
	} {
		if by.wanted && !report.Has(by.columns...) {
			names := strings.Join(by.columns, " or ")
			return fmt.Errorf("there is no %s column to select by: save it with `%s`", names, saveCommand)
		}
	}
	return nil
}

func (f *File) addNotes(report *sacct.Report, repeats int, allocationsOnly bool) {
	f.Notes.AddProblems(f.Name(), report)
	if repeats > 0 {
		f.Notes.Add(fmt.Sprintf("%s repeats %s; each is counted once.", f.Name(), units.Plural(repeats, "job")))
	}
	if report.Moved > 0 {
		moved := units.Plural(report.Moved, "step")
		f.Notes.Add(fmt.Sprintf("%s is not in sacct's order; %s matched to their jobs by id.", f.Name(), moved))
	}
	if note := describeGaps(report, allocationsOnly); note != "" {
		f.Notes.Add(f.Name() + " " + note)
	}
}
