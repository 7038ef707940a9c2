package act

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/advise"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sbatch"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// Resize is the plan to change the memory and time of what still waits.
type Resize struct {
	Number job.Number
	Name   string
	// Ended counts the array's tasks that the sizes rest on. With none, they rest on past jobs alone.
	Ended int
	// Parts has one for each request among the waiting tasks.
	Parts []*Part
	// IsHeld says that some of them are on hold, which a resize does not change.
	IsHeld bool

	session *app.Session
}

// Part is waiting tasks that have the same request. Its command has no name where nothing would change.
type Part struct {
	Action
	Was    Size
	Advice advice.Advice
	// IsPerGPU says that its memory is kept, since it is asked for per GPU.
	IsPerGPU bool

	settings []string
}

// Changes returns the parts that get another request.
func (r *Resize) Changes() []*Part {
	return where(r.Parts, func(p *Part) bool { return len(p.settings) > 0 })
}

// PlanResize sizes a waiting job, or the waiting tasks of an array.
func PlanResize(ctx context.Context, s *app.Session, id string) (*Resize, error) {
	ref, err := oneRef(s, id)
	if err != nil {
		return nil, err
	}
	entries, err := queued(ctx, s, ref.Number)
	if err != nil {
		return nil, err
	}
	entries = where(entries, func(e *sched.Entry) bool { return e.ID.Number == ref.Number })
	if len(entries) == 0 {
		return nil, app.NotFoundf("job %s is not in the queue, and only a job that waits can be resized: "+
			"`sfit queue` lists yours, and `sfit retry %[1]s` runs again what has failed", ref.Number)
	}
	if err := mustOwn(s, entries[0].Job()); err != nil {
		return nil, err
	}
	whole := job.Ref{ID: job.ID{Number: ref.Number}}
	records, err := s.Lookup(ctx, []job.Ref{whole})
	if err != nil {
		return nil, err
	}
	return planResize(ctx, s, ref, entries, whole.Pick(records))
}

// planResize has what the controller and accounting hold of the whole array.
func planResize(
	ctx context.Context, s *app.Session, ref job.Ref, entries []*sched.Entry, records []*job.Job,
) (*Resize, error) {
	r := &Resize{Number: ref.Number, Name: entries[0].Name, session: s}
	ended := where(records, func(j *job.Job) bool { return j.IsSettled() && j.HasStarted() })
	r.Ended = len(ended)
	waiting := where(entries, func(e *sched.Entry) bool {
		return e.State == job.Pending && (ref.Kind == job.Plain || len(e.ID.Tasks().Intersect(ref.Tasks())) > 0)
	})
	if len(waiting) == 0 {
		return r, nil
	}
	// The queue has the present request, and accounting the clues to the workload.
	like := waiting[0].Job()
	if len(records) > 0 {
		like = records[0]
	}
	call, _ := recordedCall(like) //nolint:errcheck // without it, the script's own options still count
	w := writtenAs(call, keptScript(ctx, s, like, entries))
	for len(waiting) > 0 {
		rest := waiting[0].Job()
		isAlike := func(e *sched.Entry) bool { return sizeOf(e.Job()) == sizeOf(rest) }
		p := &Part{Action: Action{Job: r.Number, Tasks: tasksIn(where(waiting, isAlike))}, Was: sizeOf(rest)}
		if ref.Kind != job.Plain {
			p.Tasks = p.Tasks.Intersect(ref.Tasks())
		}
		r.IsHeld = r.IsHeld || slices.ContainsFunc(waiting, func(e *sched.Entry) bool { return e.Reason == "JobHeldUser" })
		rest.Cluster, rest.Comment, rest.WorkDir, rest.SubmitLine = like.Cluster, like.Comment, like.WorkDir, like.SubmitLine
		var err error
		if p.Advice, err = advise.ForWaiting(ctx, s, w.told(rest), max(p.Tasks.Count(), 1), ended); err != nil {
			return nil, err
		}
		r.follow(p)
		r.Parts, waiting = append(r.Parts, p), slices.DeleteFunc(waiting, isAlike)
	}
	return r, nil
}

// follow turns a part's advice into its command.
func (r *Resize) follow(p *Part) {
	p.Size, p.Cause = p.Was, ByAdvice
	if r.Ended > 0 {
		p.Cause = ByPilots
	}
	for _, option := range p.Advice.Options {
		var asked sbatch.Request
		if asked.Set(option) != nil {
			continue
		}
		mebibytes := strconv.FormatInt(int64(asked.Memory.Or(0)/units.MiB), 10)
		switch option.Name {
		case sbatch.Mem:
			p.settings, p.Size.MemoryPerNode = append(p.settings, "MinMemoryNode="+mebibytes), p.Advice.MemoryPerNode.Advised
		case sbatch.MemPerCPU:
			p.settings, p.Size.MemoryPerNode = append(p.settings, "MinMemoryCPU="+mebibytes), p.Advice.MemoryPerNode.Advised
		case sbatch.MemPerGPU:
			p.IsPerGPU = true
		case sbatch.Time:
			p.settings, p.Size.TimeLimit = append(p.settings, "TimeLimit="+option.Value), p.Advice.Time.Advised
		}
	}
	if len(p.settings) > 0 {
		p.Command = r.update(p)
	}
}

func (r *Resize) update(p *Part) slurm.Command {
	return r.session.Slurm.Update(append([]string{"JobId=" + slurm.Target(r.Number.String(), p.Tasks)}, p.settings...)...)
}

// Make resizes those that still wait. A lower limit could end a task that has started since the plan was shown.
func (r *Resize) Make(ctx context.Context) (failure error) {
	if err := r.session.Need(app.Act); err != nil {
		return err
	}
	for _, p := range r.Changes() {
		waiting, err := r.stillWaiting(ctx, p)
		if err != nil {
			return err
		} else if len(waiting) == 0 {
			continue
		}
		p.Tasks = p.Tasks.Intersect(tasksIn(waiting))
		p.Command = r.update(p)
		_, err = r.session.Slurm.Ask(ctx, p.Command)
		if err != nil {
			// One task that starts at this moment fails the command, though the others have changed.
			waiting, readErr := r.stillWaiting(ctx, p)
			isOld := func(e *sched.Entry) bool { return sizeOf(e.Job()) == p.Was }
			if readErr != nil || len(waiting) == 0 || slices.ContainsFunc(waiting, isOld) {
				failure = cmp.Or(failure, fmt.Errorf("%w: `sfit queue` shows what each task now asks for", err))
				continue
			}
		}
		p.IsDone = true
	}
	return failure
}

func (r *Resize) stillWaiting(ctx context.Context, p *Part) ([]*sched.Entry, error) {
	entries, err := queued(ctx, r.session, r.Number)
	return where(entries, func(e *sched.Entry) bool {
		isNamed := len(p.Tasks) == 0 || len(e.ID.Tasks().Intersect(p.Tasks)) > 0
		return e.ID.Number == r.Number && e.State == job.Pending && isNamed
	}), err
}
