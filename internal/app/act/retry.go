package act

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/sfit-hpc/sfit/internal/analysis/review"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/work"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sbatch"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/source/ledger"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// RetryRequest names a job, an array or some of its tasks.
type RetryRequest struct {
	ID string
	// Options are sbatch's, and win over all others. Command is a script and its arguments, in place of the job's.
	Options, Command []string
	// Cancelled adds the tasks that were cancelled, and Again those that have failed twice in the same way.
	Cancelled, Again bool
}

// Retry is the plan to run again what failed.
type Retry struct {
	Work *review.Work
	Name string
	// Groups are submitted, and Left are not.
	Groups, Left []*Group
	// Unfinished are the tasks that wait or run.
	Unfinished job.Tasks
	// Dependants wait for the original, and will not wait for a retry.
	Dependants []job.Number
	// IsHelper limits the plan to what `sfit submit --retry` promises.
	IsHelper bool

	session     *app.Session
	request     RetryRequest
	record      *work.Record
	submission  *ledger.Submission
	keptScript  string
	environment []string
}

// PlanRetry groups what is undone by its cause, and gives each group its request.
func PlanRetry(ctx context.Context, s *app.Session, request RetryRequest) (*Retry, error) {
	ref, err := oneRef(s, request.ID)
	if err != nil {
		return nil, err
	}
	if _, rest := sbatch.Parse(request.Options); len(rest) > 0 {
		return nil, app.Invalidf("%q is no option of sbatch: see `man sbatch`", rest[0])
	}
	r := &Retry{session: s, request: request, environment: os.Environ()}
	if r.own().Has(sbatch.Array, "wait", "test-only", "quiet") {
		return nil, app.Invalidf("a retry cannot take --array, --wait, --test-only or --quiet: "+
			"name tasks as in `sfit retry '%s_[1-5]'`, and try it with --dry-run", ref.Number)
	}
	err = r.plan(ctx, ref)
	if _, lacksScript := errors.AsType[noScriptError](err); lacksScript {
		return nil, fmt.Errorf("job %s cannot be run again as it was: %w. Name the script yourself: "+
			"`sfit retry %[1]s [sbatch options] -- job.sh [arguments]`, or give --wrap again", ref.Number, err)
	}
	return r, err
}

// own returns what the user gave to `sfit retry`.
func (r *Retry) own() sbatch.Line {
	given, _ := sbatch.Parse(r.request.Options)
	return sbatch.Line{Options: sbatch.Plain(given)}
}

func (r *Retry) plan(ctx context.Context, ref job.Ref) error {
	s := r.session
	found, err := s.Find(ctx, []job.Ref{ref})
	if err != nil {
		return err
	}
	if err := mustOwn(s, found[0].Jobs[0]); err != nil {
		return err
	}
	if r.record, err = work.Read(ctx, s, found[0].Jobs); err != nil {
		return err
	}
	first := r.record.Original[0]
	if err := r.resolveDoubts(ctx); err != nil {
		return err
	}
	if r.Work, err = r.record.Work(ctx, s); err != nil {
		return err
	}
	// The controller is asked after accounting, so a task that Slurm has requeued meanwhile is seen to wait.
	queue, err := s.Slurm.Queue(ctx, slurm.QueueQuery{Filter: job.Filter{Users: []string{first.User}}, Ended: true})
	if err != nil {
		return err
	}
	r.Name, r.Dependants = first.Name, dependantsOf(r.Work.Number, queue)
	undone := r.undone(queue)
	if len(undone) == 0 {
		return nil
	}
	if s.Can(app.ReachHosts) {
		if r.submission, err = r.record.Page.Submission(); err != nil {
			return err
		}
	}
	if r.submission != nil {
		r.keptScript = r.submission.Script
	} else {
		r.keptScript = keptScript(ctx, s, first, queue)
	}
	return r.group(ctx, undone)
}

// undone returns the tasks that have ended for some cause, and sets aside those that the controller is not done with.
func (r *Retry) undone(queue []*sched.Entry) (undone []review.Standing) {
	alive := map[job.Number][]job.ID{}
	for _, e := range queue {
		if !e.State.HasEnded() {
			alive[e.ID.Number] = append(alive[e.ID.Number], e.ID)
		}
	}
	isUnfinished := func(task review.Standing) bool {
		return task.IsUnfinished() || task.Cause() != job.NoCause && slices.ContainsFunc(alive[task.Last.ID.Number],
			func(id job.ID) bool { return !id.InArray() || id.Tasks().Contains(task.Index) })
	}
	r.Unfinished = r.Work.Where(isUnfinished)
	return where(r.Work.Tasks, func(task review.Standing) bool {
		return task.Cause() != job.NoCause && !r.Unfinished.Contains(task.Index)
	})
}

func dependantsOf(number job.Number, queue []*sched.Entry) (dependants []job.Number) {
	for _, e := range queue {
		dependencies, _ := e.Dependencies()
		waits := slices.ContainsFunc(dependencies, func(d sched.Dependency) bool { return d.On.Number == number })
		if waits && e.State.IsWaiting() && !e.Job().IsHelper() && e.ID.Number != number {
			dependants = append(dependants, e.ID.Number)
		}
	}
	slices.Sort(dependants)
	return slices.Compact(dependants)
}

// callOf returns how a task's last run was submitted, with what the user has now given in the place of that.
func (r *Retry) callOf(noted *ledger.Retry) (call ledger.Call, err error) {
	switch {
	case noted != nil:
		call = noted.Call
	case r.submission != nil:
		call = r.submission.Call
	default:
		call, err = recordedCall(r.record.Original[0])
	}
	own := r.own()
	if command := r.request.Command; len(command) > 0 {
		call.Line = call.Line.Without(sbatch.Wrap)
		call.Line.Arguments = command[1:]
		call.Line.Script, err = filepath.Abs(command[0])
	} else if own.Has(sbatch.Wrap) {
		call.Line.Script, call.Line.Arguments, err = "", nil, nil
	}
	call.Line = call.Line.With(own.Options...)
	return call, err
}
