package job

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Ref is a person's way of naming jobs. A Plain id names a job, or a whole array or heterogeneous job;
// a Remainder names a range of tasks, in whatever state.
type Ref struct {
	ID
	// SLUID is set where the person gave one. ID is then zero until the job has been looked up.
	SLUID SLUID
}

func (r Ref) String() string {
	if r.SLUID != 0 {
		return r.SLUID.String()
	}
	return r.ID.String()
}

var outputFile = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:.*?[-_.])??(\d+(?:[_+]\d+)?)\.(?:out|err|log)$|^.+\.[oe](\d+)$`)
})

// ParseRef reads an id, a SLUID, a range of tasks (123_[1-5] or 123_1-5), a step (which names its job) or the name
// of an output file such as slurm-123_4.out.
func ParseRef(text string) (Ref, error) {
	name := strings.TrimSpace(text)
	var match []string
	if strings.Contains(name, ".") { // a plain id need not wait for the pattern to be compiled
		match = outputFile().FindStringSubmatch(path.Base(name))
	}
	if match != nil {
		name = match[1] + match[2]
	} else if owner, step, isStep := strings.Cut(name, "."); isStep && IsStepID(step) {
		name = owner
	}
	name, _, _ = strings.Cut(name, ";") // sbatch --parsable appends ";cluster"
	if sluid := ParseSLUID(name); sluid != 0 {
		return Ref{SLUID: sluid}, nil
	}
	name = strings.TrimSuffix(name, "_*")
	if array, tasks, _ := strings.Cut(name, "_"); strings.ContainsAny(tasks, "-,") && tasks[0] != '[' {
		name = array + "_[" + tasks + "]"
	}
	id, err := ParseID(name)
	switch {
	case errors.Is(err, ErrTooManyTasks):
		return Ref{}, fmt.Errorf("%q names %w", text, err)
	case err != nil:
		return Ref{}, fmt.Errorf("%q is not a job id: write 123, 123_4, 123_[1-5], 123+0 or slurm-123.out", text)
	}
	return Ref{ID: id}, nil
}

// MayName reports whether a record could belong to the jobs that the reference names.
func (r Ref) MayName(j *Job) bool {
	return j.ID.Number == r.Number || r.Kind == Plain && j.Raw == r.Number
}

// Pick returns the jobs that the reference names, in order of id, from records in any order. Attempts are
// merged. Where Slurm has reused the number, the job submitted last is meant, or the last before the SLUID.
func (r Ref) Pick(records []*Job) []*Job {
	candidates := slices.DeleteFunc(slices.Clone(records), func(j *Job) bool { return !r.MayName(j) })
	jobs := MergeAttempts(candidates)
	if made := r.SLUID.Made(); !made.IsZero() {
		jobs = slices.DeleteFunc(jobs, func(j *Job) bool { return j.FirstSubmit().After(made) })
	}
	if len(jobs) == 0 {
		return nil
	}
	jobs = latestSubmission(jobs)
	slices.SortStableFunc(jobs, func(a, b *Job) int { return a.ID.Compare(b.ID) })
	if r.Kind == Plain {
		return jobs
	}
	var picked []*Job
	wanted := r.Tasks()
	for _, j := range jobs {
		switch {
		case j.ID == r.ID, j.ID.Kind == Task && wanted.Contains(j.ID.Index):
			picked = append(picked, j)
		case j.ID.Kind == Remainder:
			if tasks := j.ID.Tasks().Intersect(wanted); len(tasks) > 0 {
				picked = append(picked, j.narrowedTo(tasks))
			}
		}
	}
	return picked
}

// narrowedTo returns a Remainder's record for some of its tasks.
func (j *Job) narrowedTo(tasks Tasks) *Job {
	part := *j
	part.ID.Range = tasks.String()
	if tasks.Count() == 1 {
		part.ID = ID{Number: j.ID.Number, Kind: Task, Index: tasks[0].first}
	}
	return &part
}

// latestSubmission keeps the job submitted last, with the rest of its array or heterogeneous job.
func latestSubmission(jobs []*Job) []*Job {
	last := jobs[0]
	for _, j := range jobs {
		if !j.FirstSubmit().Before(last.FirstSubmit()) {
			last = j
		}
	}
	byID := map[ID]*Job{}
	for _, j := range jobs {
		if other := byID[j.ID]; SameSubmission(j, last) && (other == nil || !j.Submit.Before(other.Submit)) {
			byID[j.ID] = j
		}
	}
	return slices.DeleteFunc(jobs, func(j *Job) bool { return byID[j.ID] != j })
}
