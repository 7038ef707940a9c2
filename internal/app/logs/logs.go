// Package logs finds and reads what jobs printed. A job's files are shown only to its owner, whatever else the
// viewer may see, and whatever the process itself may read.
package logs

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/sfit-hpc/sfit/internal/analysis/cause"
	"github.com/sfit-hpc/sfit/internal/analysis/review"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/work"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/logfile"
)

const (
	// UsualLines is the length of a tail.
	UsualLines = 20
	// MostLines is the longest that may be asked for.
	MostLines = 10_000
	// mostJobs is how many tasks of one array are read, the failed ones first.
	mostJobs = 2000
	// A cause is looked for within the last searchedBytes.
	searchedBytes = 32 * units.KiB
)

// Request names jobs, and how many of the last lines of each file are wanted.
type Request struct {
	IDs   []string
	Lines int
}

// File is the end of one of a job's files.
type File struct {
	Path string
	// HasErrors marks the file of -e.
	HasErrors bool
	// IsOfAllTasks says that the whole array has this path, so that nothing tells whose a line is.
	// IsAnothers says that the file's time shows that another job wrote it.
	IsOfAllTasks, IsAnothers bool
	Size                     units.Maybe[units.Bytes]
	Tail                     []string
	// Err says why it could not be read.
	Err error

	part logfile.Part
}

// Log is what one job printed. It has a cause only if it failed.
type Log struct {
	Job   *job.Job
	Files []File
	Cause cause.Cause
}

// Set is the logs of what one id names, and its failures in groups.
type Set struct {
	Jobs     []*job.Job
	Logs     []Log
	Failures []*cause.Group
	// Work is set where there are retries.
	Work *review.Work
}

// Read reads the ends of the asker's own jobs' files.
func Read(ctx context.Context, s *app.Session, request Request) ([]Set, error) {
	found, files, err := request.find(ctx, s)
	if err != nil {
		return nil, err
	}
	defer s.Working("Reading the output")()
	sets := make([]Set, len(found))
	for i, jobs := range found {
		wanted := slices.DeleteFunc(slices.Clone(jobs), func(j *job.Job) bool { return len(jobs) > 1 && !hasScript(j) })
		if len(wanted) > mostJobs {
			s.Notes.AddMissing(fmt.Sprintf("Only %d of the %d tasks were read, the failed ones first: "+
				"name others, as in `sfit logs '%s_[1-100]'`.", mostJobs, len(wanted), jobs[0].ID.Number))
			wanted = slices.Concat(failed(wanted), slices.DeleteFunc(wanted, cause.HasFailed))[:mostJobs]
		}
		if sets[i], err = readSet(ctx, newLocator(ctx, s, files, jobs), wanted, request.Lines); err != nil {
			return nil, err
		}
		sets[i].Jobs, sets[i].Work = jobs, work.Of(ctx, s, jobs)
	}
	return sets, nil
}

// hasScript leaves out the tasks that never ran, and a heterogeneous job's other components.
func hasScript(j *job.Job) bool {
	return j.HasStarted() && (j.ID.Kind != job.Component || j.ID.Index == 0)
}

func failed(jobs []*job.Job) []*job.Job {
	return slices.DeleteFunc(slices.Clone(jobs), func(j *job.Job) bool { return !cause.HasFailed(j) || !hasScript(j) })
}

func (r Request) find(ctx context.Context, s *app.Session) (found [][]*job.Job, _ logfile.Files, _ error) {
	refs, err := app.ParseRefs(r.IDs)
	switch {
	case err != nil:
		return nil, nil, err
	case len(refs) == 0:
		return nil, nil, app.Invalidf("no job id was given: write `sfit logs 123`; `sfit jobs` lists yours")
	case r.Lines < 0 || r.Lines > MostLines:
		return nil, nil, app.BadOptionf("lines", "give a number from 0 to %d, or open the file itself", MostLines)
	}
	all, err := s.Find(ctx, refs)
	if err != nil {
		return nil, nil, err
	}
	reader := readerOf(s)
	for _, f := range all {
		if !isOwner(reader, f.Jobs) {
			return nil, nil, fmt.Errorf("job %s belongs to %s, and sfit shows a job's output only to its owner: "+
				"ask them to run `sfit logs %[1]s`", f.Ref, cmp.Or(f.Jobs[0].User, "an unknown user"))
		}
		found = append(found, f.Jobs)
	}
	files, err := filesOf(ctx, s, reader)
	return found, files, err
}

// readerOf is the login of whoever will see the answer. A server's viewer is never taken for the server's own user.
func readerOf(s *app.Session) string {
	if s.Memory != nil && !s.Viewer.IsCaller {
		return s.Viewer.Login
	}
	me, _ := s.Me() //nolint:errcheck // one with no name owns no job
	return me
}

func isOwner(login string, jobs []*job.Job) bool {
	return login != "" && !slices.ContainsFunc(jobs, func(j *job.Job) bool { return j.User != login })
}

func filesOf(ctx context.Context, s *app.Session, login string) (logfile.Files, error) {
	if s.MadeUpFiles != nil {
		return s.MadeUpFiles, nil
	}
	uid, err := app.Remember(ctx, s.Memory, "uid "+login, func(ctx context.Context) (int, error) {
		return s.Slurm.UIDOf(ctx, login)
	})
	return logfile.OwnedBy(uid), err
}

// readSet reads a few files at once, since each one waits for the file server.
func readSet(ctx context.Context, l *locator, jobs []*job.Job, lines int) (set Set, _ error) {
	const atOnce = 4
	var reading errgroup.Group
	reading.SetLimit(atOnce)
	set.Logs = make([]Log, len(jobs))
	for i := 0; i < len(jobs) && ctx.Err() == nil; i++ {
		reading.Go(func() error {
			set.Logs[i] = readLog(l, jobs[i], lines)
			return nil
		})
	}
	if err := cmp.Or(reading.Wait(), ctx.Err()); err != nil {
		return Set{}, err
	}
	causes := map[*job.Job]cause.Cause{}
	for _, log := range set.Logs {
		causes[log.Job] = log.Cause
	}
	set.Failures = cause.GroupsOf(failed(jobs), causes)
	return set, nil
}

// readLog keeps only each file's tail and cause, so that memory does not grow with what was read.
func readLog(l *locator, j *job.Job, lines int) Log {
	const usualLine = 200
	log := Log{Job: j, Files: l.locate(j, max(searchedBytes, units.Bytes(lines*usualLine)))}
	for i := range log.Files {
		file := &log.Files[i]
		if cause.HasFailed(j) && !file.IsAnothers && !file.IsOfAllTasks {
			log.Cause = log.Cause.Better(cause.Find(j, file.Path, file.part.LastLines))
		}
		file.Tail, file.part = file.part.LastLines(lines), logfile.Part{}
	}
	return log
}
