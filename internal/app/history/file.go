package history

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"runtime"
	"strings"
	"time"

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

	// Cluster chooses between jobs of one id, where the file has several clusters'.
	Cluster string
	// Opened, if it is set, shows up records that are dated in the future.
	Opened time.Time

	// piped keeps what came through a pipe, and surveyed what the first pass found in it.
	piped    *spool
	surveyed *sacct.Survey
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
	for record, err := range f.Records(ctx, Query{}) {
		if err != nil {
			return nil, err
		}
		isElsewhere := f.Cluster != "" && record.Cluster != "" && !strings.EqualFold(record.Cluster, f.Cluster)
		if (wanted[record.ID.Number] || wanted[record.Raw]) && !isElsewhere {
			records = append(records, record)
		}
	}
	f.noteSharedIDs(records)
	return records, nil
}

func (f *File) noteSharedIDs(records []*job.Job) {
	clusterOf := map[job.Number]string{}
	for _, j := range records {
		first := cmp.Or(clusterOf[j.ID.Number], j.Cluster)
		clusterOf[j.ID.Number] = first
		if j.Cluster != first && j.Cluster != "" && j.State != job.Revoked {
			f.Notes.Add(fmt.Sprintf("%s has a job %s on cluster %s and on %s. This is the later one: choose with --cluster.",
				f.Name(), j.ID.Number, first, j.Cluster))
		}
	}
}

// Records implements Source.
func (f *File) Records(ctx context.Context, query Query) iter.Seq2[*job.Job, error] {
	return func(yield func(*job.Job, error) bool) {
		if err := f.read(ctx, query, yield); err != nil {
			yield(nil, err)
		}
	}
}

func (f *File) read(ctx context.Context, query Query, yield func(*job.Job, error) bool) error {
	// A sum keeps so little that the collector would run all the time, for a third of the work. This is never
	// touched, so it takes no memory itself, and lets as much garbage gather between collections.
	ballast := make([]byte, 32<<20)
	defer runtime.KeepAlive(ballast)
	input, survey, err := f.open(ctx)
	if err != nil {
		return cmp.Or(ctx.Err(), f.explain(err))
	}
	defer input.Close() //nolint:errcheck // it was only read
	if err := checkSelectable(&query.Filter, survey.Headers); err != nil {
		return f.explain(err)
	}
	var report sacct.Report
	var future sacct.Problems
	repeats := 0
	for record, err := range withoutRepeats(sacct.Read(input, &report), survey.Entangled, &repeats) {
		switch {
		case err != nil:
			return f.explain(err)
		case ctx.Err() != nil:
			return ctx.Err()
		case lostEarlySteps(record):
			record.StepsLost = true
			f.Notes.Add(f.Name() + " lacks the first steps of some jobs, so their use is unknown: " +
				"save it with an earlier -S, or with -j.")
		}
		if f.isInTheFuture(record) {
			future.Add(0, fmt.Sprintf("job %s: %s", record.ID, units.FormatTime(cmp.Or(record.End, record.Start))))
		}
		if !yield(record, nil) {
			return nil
		}
	}
	f.Notes.list(f.Name(), future, "the dates of %s lie in the future, so a window may miss them:", "job", false)
	f.addNotes(&report, repeats, query.AllocationsOnly)
	return nil
}

// isInTheFuture allows for this host's own clock being months off.
func (f *File) isInTheFuture(j *job.Job) bool {
	return !f.Opened.IsZero() && cmp.Or(j.End, j.Start).Unix() > f.Opened.Add(366*units.Day).Unix()
}

// open surveys the input, and returns it from its start again.
func (f *File) open(ctx context.Context) (io.ReadCloser, *sacct.Survey, error) {
	if f.piped != nil {
		return io.NopCloser(f.piped.reader()), f.surveyed, nil
	}
	if f.Path == "-" {
		return f.openPipe(ctx, io.NopCloser(f.Stdin))
	}
	file, err := os.Open(f.Path)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return f.openPipe(ctx, file) // reading it will tell what is wrong
	}
	survey, err := sacct.TakeSurvey(io.NewSectionReader(file, 0, info.Size()))
	if err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	return file, survey, nil
}

func (f *File) openPipe(ctx context.Context, pipe io.ReadCloser) (io.ReadCloser, *sacct.Survey, error) {
	input, piped := interruptible(ctx, pipe), &spool{}
	defer input.Close() //nolint:errcheck // it was only read
	survey, err := sacct.TakeSurvey(io.TeeReader(input, piped))
	if err != nil {
		return nil, nil, err
	}
	f.piped, f.surveyed = piped, survey
	return f.open(ctx)
}

func (f *File) explain(err error) error {
	if pathErr, isPathErr := errors.AsType[*fs.PathError](err); isPathErr {
		return fmt.Errorf("cannot read %s: %w; give --from a file of sacct's output", f.Name(), pathErr.Err)
	}
	if errors.Is(err, sacct.ErrEmpty) {
		return fmt.Errorf("%s is empty: save jobs with `%s`", f.Name(), saveCommand)
	}
	if errors.Is(err, sacct.ErrNotSacct) {
		return fmt.Errorf("%s: %w: save jobs with `%s`", f.Name(), err, saveCommand)
	}
	return fmt.Errorf("%s: %w", f.Name(), err)
}

// checkSelectable refuses to select by a column that the file lacks, which would silently select nothing, or all.
func checkSelectable(filter *job.Filter, headers sacct.Headers) error {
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
		{len(filter.Nodes) > 0, []string{"NodeList"}},
		{filter.Name.String() != "", []string{"JobName"}},
		{!filter.Window.Since.IsZero(), []string{"End"}},
		{!filter.Window.Until.IsZero(), []string{"Submit", "Eligible", "Start"}},
	} {
		if by.wanted && !headers.Has(by.columns...) {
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
	if report.OpenEnd != "" {
		f.Notes.Add(fmt.Sprintf("%s has no line end after its last %s. If the file was cut short, save or copy it again.",
			f.Name(), report.OpenEnd))
	}
	if report.Jobs == 0 {
		f.Notes.Add(f.Name() + " has no jobs at all: sacct lists only your own jobs since midnight, without -a and -S.")
	} else if note := describeGaps(report, allocationsOnly, f.Notes); note != "" {
		f.Notes.Add(f.Name() + " " + note)
	}
}
