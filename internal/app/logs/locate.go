package logs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sbatch"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/logfile"
	"github.com/sfit-hpc/sfit/internal/source/script"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// locator finds the files of one submission: a job, an array or a heterogeneous job.
type locator struct {
	files logfile.Files
	// told is what Slurm says, by raw id. written is what the submit line and the script say, as the script is today.
	told    map[job.Number]job.Streams
	written func() job.Streams

	listing sync.Mutex
	folders map[string][]string
}

func newLocator(ctx context.Context, s *app.Session, files logfile.Files, jobs []*job.Job) *locator {
	l := &locator{files: files, told: askSlurm(ctx, s, jobs), folders: map[string][]string{}}
	l.written = sync.OnceValue(func() job.Streams { return l.readRequest(jobs[0]) })
	return l
}

// askSlurm gives nothing if Slurm does not answer, since the submit line and the script usually tell the same.
func askSlurm(ctx context.Context, s *app.Session, jobs []*job.Job) map[job.Number]job.Streams {
	const remembered = time.Hour // far above the usual MinJobAge
	isRecent := func(j *job.Job) bool { return j.End.IsZero() || s.Now().Sub(j.End) < remembered }
	if !s.Can(app.FollowJobs) {
		return nil
	}
	number, version := jobs[0].ID.Number, s.Accounting.ClientVersion(ctx)
	if version < slurm.RecordsStreams && !slices.ContainsFunc(jobs, isRecent) {
		return nil
	}
	told, _ := app.AskSparingly(ctx, s.Memory, fmt.Sprint("streams ", number), 1, //nolint:errcheck // see above
		func(ctx context.Context) (map[job.Number]job.Streams, error) {
			if version >= slurm.RecordsStreams {
				return s.Slurm.RecordedStreams(ctx, number, version)
			}
			return s.Slurm.QueuedStreams(ctx, number)
		})
	return told
}

// readRequest reads -o and -e from the submit line, and else from the script that it names.
func (l *locator) readRequest(j *job.Job) job.Streams {
	const longestHeader = 64 * units.KiB
	words := sbatch.RecordedWords(j.SubmitLine, j.Name, j.Comment)
	if len(words) == 0 || path.Base(words[0]) != "sbatch" {
		return job.Streams{}
	}
	options, rest := sbatch.Parse(words[1:])
	if _, isWrapped := sbatch.Last(options, sbatch.Wrap); isWrapped {
		// Slurm drops the quotes, so options may follow the wrapped words. A wrong guess names no file of the job's.
		for at := range rest {
			later, _ := sbatch.Parse(rest[at:])
			options = append(later, options...)
		}
	} else if len(rest) > 0 {
		name := rest[0]
		if !path.IsAbs(name) {
			name = path.Join(j.WorkDir, name)
		}
		if part, err := l.files.Read(name, 0, longestHeader); err == nil {
			options = append(script.ParseDraft(name, string(part.Data)).Options, options...)
		}
	}
	return job.Streams{Output: sbatch.ValueOf(options, "output"), Errors: sbatch.ValueOf(options, "error")}
}

// locate returns a job's output file, and its error file if that is another.
func (l *locator) locate(j *job.Job, tail units.Bytes) []File {
	told, isTold := l.told[j.Raw]
	told.Output = cmp.Or(told.Output, j.StdOut)
	// The controller makes up a default name, which is the wrong one for an array's task.
	if told.Output == path.Join(j.WorkDir, "slurm-"+j.Raw.String()+".out") {
		if told.Errors == told.Output {
			told.Errors = ""
		}
		told.Output = j.DefaultOutput()
	}
	outputs, errorsTo := []string{cmp.Or(told.Output, j.DefaultOutput())}, told.Errors
	if !isTold {
		errorsTo = l.written().Errors
	}
	if !isTold && told.Output == "" {
		outputs = slices.Insert(outputs, 0, cmp.Or(l.written().Output, j.DefaultOutput()))
	}
	files := []File{l.firstOf(j, slices.Compact(outputs), told.SLUID, tail)}
	if errorsTo == "" {
		return files
	}
	if other := l.firstOf(j, []string{errorsTo}, told.SLUID, tail); other.Path != files[0].Path {
		other.HasErrors = true
		files = append(files, other)
	}
	return files
}

// firstOf reads the first pattern's file that exists. If none does, it names the first.
func (l *locator) firstOf(j *job.Job, patterns []string, sluid job.SLUID, tail units.Bytes) (file File) {
	for i, pattern := range patterns {
		found := l.read(j.PathOf(pattern, sluid), tail)
		if like := j.PathsLike(pattern); errors.Is(found.Err, fs.ErrNotExist) && strings.Contains(like, job.AnyText) {
			if other := l.read(l.onlyMatch(like), tail); other.Err == nil {
				found = other
			}
		}
		namesJob, namesTask := j.NamedBy(pattern)
		found.IsOfAllTasks = j.ID.InArray() && !namesTask
		found.IsAnothers = !namesJob && !found.IsOfAllTasks && !couldHaveWritten(j, found.part.Modified)
		if i == 0 || found.Err == nil {
			file = found
		}
		if found.Err == nil && !found.IsAnothers {
			break
		}
	}
	return file
}

// couldHaveWritten allows for the clocks of nodes and file servers.
func couldHaveWritten(j *job.Job, modified time.Time) bool {
	const margin = 2 * time.Minute
	isLater := !j.End.IsZero() && modified.After(j.End.Add(margin))
	return modified.IsZero() || j.HasStarted() && !modified.Before(j.Start.Add(-margin)) && !isLater
}

func (l *locator) read(name string, tail units.Bytes) File {
	file := File{Path: name, Err: fs.ErrNotExist}
	if path.IsAbs(name) { // with no working folder on record, it would name a file beside the reader
		file.part, file.Err = l.files.Read(name, logfile.FromEnd, tail)
	}
	file.Size = units.KnownIf(file.part.Size, file.Err == nil)
	return file
}

// onlyMatch returns the one file whose name fits a path with wildcards, or "".
func (l *locator) onlyMatch(like string) (match string) {
	folder, name := path.Split(like)
	l.listing.Lock()
	defer l.listing.Unlock()
	if _, isListed := l.folders[folder]; !isListed {
		l.folders[folder] = l.files.Names(folder)
	}
	parts := strings.Split(name, job.AnyText)
	for _, candidate := range l.folders[folder] {
		switch {
		case !fits(candidate, parts):
		case match != "":
			return ""
		default:
			match = folder + candidate
		}
	}
	return match
}

// fits reports whether a name is the parts in order, with any text between them.
func fits(name string, parts []string) bool {
	rest, isFit := strings.CutPrefix(name, parts[0])
	for i := 1; isFit && i < len(parts)-1; i++ {
		_, rest, isFit = strings.Cut(rest, parts[i])
	}
	return isFit && len(parts) > 1 && strings.HasSuffix(rest, parts[len(parts)-1])
}
