package advise

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/analysis/scaling"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/script"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// ScalingRequest names runs of the same work: by their ids, or by one name.
type ScalingRequest struct {
	app.Selection
	Runs       []string
	Efficiency units.Ratio
}

// Scaling is a study. It has a Scope where the runs were found by name.
type Scaling struct {
	scaling.Study
	Runs  []string
	Scope *app.Scope
}

// ScalingOf fits the runs.
func ScalingOf(ctx context.Context, s *app.Session, request ScalingRequest) (*Scaling, error) {
	answer := &Scaling{Runs: request.Runs}
	var jobs []*job.Job
	refs, err := app.ParseRefs(request.Runs)
	switch {
	case len(request.Runs) == 0:
		err = app.Invalidf(
			"name the runs: `sfit scaling NAME`, or `sfit scaling ID ID...`; `sfit scaling --plan job.sh` makes some")
	case request.Efficiency <= 0 || request.Efficiency > 1:
		err = app.Invalidf("--efficiency must be above 0%% and at most 100%%")
	case err == nil:
		jobs, err = findDistinct(ctx, s, refs)
	case len(request.Runs) == 1:
		answer.Scope, jobs, err = findNamed(ctx, s, request)
	}
	if err != nil {
		return nil, err
	}
	answer.Study, err = scaling.Of(jobs, request.Efficiency)
	if errors.Is(err, scaling.ErrNoRuns) {
		err = fmt.Errorf("%w among %s: only a run that completed shows how long the work takes",
			err, units.Plural(len(jobs), "job"))
	}
	return answer, err
}

// findDistinct returns each job once, even where several references name it.
func findDistinct(ctx context.Context, s *app.Session, refs []job.Ref) (jobs []*job.Job, _ error) {
	found, err := s.Find(ctx, refs)
	seen := map[job.Key]bool{}
	for _, f := range found {
		for _, j := range f.Jobs {
			if !seen[j.Key()] {
				jobs, seen[j.Key()] = append(jobs, j), true
			}
		}
	}
	return jobs, err
}

func findNamed(ctx context.Context, s *app.Session, request ScalingRequest) (*app.Scope, []*job.Job, error) {
	p, err := (&Request{Selection: request.Selection}).read(ctx, s)
	jobs := advice.JobsNamed(p.jobs, request.Runs[0])
	if err == nil && len(jobs) == 0 {
		err = app.NotFoundf("no job %s is named %q: `sfit advise` lists the workloads", p.scope.Window, request.Runs[0])
	}
	if slices.ContainsFunc(jobs, func(j *job.Job) bool { return j.User != jobs[0].User }) {
		s.Notes.Add("The runs are several users', and may not be the same work: choose one with --user.")
	}
	return &p.scope, jobs, err
}

// PlanRequest asks for runs of a script on 1, 2, 4... CPUs.
type PlanRequest struct {
	Script  string
	MaxCPUs int
	Submit  bool
}

// Plan is those runs. Name is their job's.
type Plan struct {
	Name string
	Runs []PlannedRun
}

// PlannedRun is a trial with its command, and its job's id once it has been submitted.
type PlannedRun struct {
	scaling.Trial
	Command slurm.Command
	ID      string
}

// PlanOf plans a study, and submits it if that is asked.
func PlanOf(ctx context.Context, s *app.Session, request PlanRequest) (*Plan, error) {
	const mostCPUs = 1 << 20
	if request.MaxCPUs < 0 || request.MaxCPUs > mostCPUs {
		return nil, app.Invalidf("--max-cpus must be from 2 to %d", mostCPUs)
	}
	if err := s.Need(app.Act); err != nil && request.Submit {
		return nil, err
	}
	text, err := script.Read(request.Script)
	if err != nil {
		return nil, fmt.Errorf("cannot use the script: %w", err)
	}
	trials, err := scaling.Plan(text.Request, s.Facts(ctx), request.MaxCPUs)
	if err != nil {
		return nil, fmt.Errorf("cannot plan a study of %s: %w", request.Script, err)
	}
	plan := &Plan{Name: text.Request.Name}
	for _, trial := range trials {
		var words []string
		for _, option := range trial.Options {
			words = append(words, option.String())
		}
		plan.Runs = append(plan.Runs, PlannedRun{Trial: trial, Command: s.Slurm.SbatchCommand(words, request.Script)})
	}
	if request.Submit {
		err = plan.submit(ctx, s.Slurm)
	}
	return plan, err
}

// submit stops at the first refusal, and names the jobs that are already in the queue.
func (p *Plan) submit(ctx context.Context, client *slurm.Client) error {
	var ids []string
	for i, run := range p.Runs {
		number, err := client.Submit(ctx, run.Command)
		if err != nil && len(ids) == 0 {
			return err
		} else if err != nil {
			return fmt.Errorf("the run on %s was refused: %w\n  The smaller runs were submitted. To withdraw them: scancel %s",
				units.Plural(run.CPUs, "CPU"), err, strings.Join(ids, " "))
		}
		p.Runs[i].ID, ids = number.String(), append(ids, number.String())
	}
	return nil
}
