package logs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/logfile"
)

// Follower passes on what one job prints.
type Follower struct {
	session *app.Session
	files   logfile.Files
	job     *job.Job
	lines   int
	// offsets has how far each file has been shown.
	offsets map[string]units.Bytes
	hasAll  bool
}

// Follow checks a request for one job or task.
func Follow(ctx context.Context, s *app.Session, request Request) (*Follower, error) {
	if err := s.Need(app.FollowJobs); err != nil {
		return nil, err
	}
	found, files, err := request.find(ctx, s)
	if err != nil {
		return nil, err
	}
	first := found[0][0]
	if len(found) > 1 || first.ID.InArray() && (len(found[0]) > 1 || first.ID.Kind == job.Remainder) {
		return nil, app.Invalidf("--follow takes one job or one task: write `sfit logs %s_1 --follow`", first.ID.Number)
	}
	return &Follower{session: s, files: files, job: first, lines: request.Lines, offsets: map[string]units.Bytes{}}, nil
}

// Run shows each file's tail and then each new line, until the job has ended. It waits for a job that has not started.
func (f *Follower) Run(ctx context.Context, show func(lines []string) error) error {
	const readEvery, shortestPause, longestPause = time.Second / 2, 5 * time.Second, time.Minute
	if !f.job.HasStarted() && !f.job.State.HasEnded() {
		f.session.Tell("Job " + f.job.ID.String() + " has not started. Its output will follow when it does.")
	}
	began := time.Now()
	for {
		isOver := f.job.State.HasEnded() && f.job.State != job.Requeued || !f.session.Can(app.ReachHosts)
		if err := f.findFiles(ctx, show); err != nil {
			return err
		}
		nextLook := time.Now().Add(min(max(time.Since(began)/20, shortestPause), longestPause))
		for isFirst := true; isFirst || time.Now().Before(nextLook); isFirst = false {
			if err := f.showNew(ctx, show, isOver); err != nil || isOver {
				return err
			}
			select {
			case <-ctx.Done():
				return ctx.Err()
			case <-time.After(readEvery):
			}
		}
		f.refresh(ctx)
	}
}

// refresh keeps what it knew while accounting is away.
func (f *Follower) refresh(ctx context.Context) {
	found, err := history.Find(ctx, f.session.Accounting, []job.Ref{{ID: f.job.ID}})
	if err != nil || len(found[0].Jobs) == 0 || !isOwner(f.job.User, found[0].Jobs) {
		return
	}
	if !found[0].Jobs[0].Start.Equal(f.job.Start) { // a new attempt may write elsewhere, and all of it is new
		f.hasAll, f.lines = false, MostLines
	}
	f.job = found[0].Jobs[0]
}

// findFiles asks Slurm only until it has found them all.
func (f *Follower) findFiles(ctx context.Context, show func([]string) error) error {
	if f.hasAll || !f.job.HasStarted() {
		return nil
	}
	const longestTail = 2 * units.MiB
	files := newLocator(ctx, f.session, f.files, []*job.Job{f.job}).locate(f.job, longestTail)
	for _, file := range files {
		if file.Err != nil && (f.job.State.HasEnded() || !errors.Is(file.Err, fs.ErrNotExist)) {
			return fmt.Errorf("%s cannot be read: %w", file.Path, file.Err)
		}
		if _, isKnown := f.offsets[file.Path]; isKnown || file.Err != nil {
			continue
		}
		lines, length := file.part.WholeLines()
		f.offsets[file.Path] = file.part.Offset + units.Bytes(length)
		if err := show(lines[max(len(lines)-f.lines, 0):]); err != nil {
			return err
		}
	}
	f.hasAll = !slices.ContainsFunc(files, func(file File) bool { return file.Err != nil })
	return nil
}

// showNew holds back a line that has not ended, until the job has.
func (f *Follower) showNew(ctx context.Context, show func([]string) error, isOver bool) error {
	const chunk = 256 * units.KiB
	for _, path := range slices.Sorted(maps.Keys(f.offsets)) {
		for isFull := true; isFull && ctx.Err() == nil; {
			part, err := f.files.Read(path, f.offsets[path], chunk)
			if err != nil {
				break // it may have been moved away
			}
			lines, length := part.WholeLines()
			isFull = units.Bytes(len(part.Data)) == chunk
			switch {
			case part.Size < part.Offset: // it was emptied, as on a requeue
				f.offsets[path], isFull = 0, true
				continue
			case isFull && length == 0, isOver && !isFull:
				lines, length = logfile.Part{Data: part.Data}.LastLines(len(part.Data)), len(part.Data)
			}
			f.offsets[path] += units.Bytes(length)
			if err := show(lines); err != nil {
				return err
			}
		}
	}
	return nil
}
