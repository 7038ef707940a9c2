package act

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sbatch"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/config"
	"github.com/sfit-hpc/sfit/internal/source/ledger"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// headStart keeps an array from starting until its tasks are told what to wait for. Unlike a hold, it ends by itself
// if sfit is cut short.
const headStart = "now+120"

// Duty is what a helper is for.
type Duty string

// The duties.
const (
	ToResize Duty = "resize"
	ToRetry  Duty = "retry"
)

// planHelpers adds the actions that follow the submission, with words in the place of the ids to come.
func (p *Submit) planHelpers(ctx context.Context, pilots int) (err error) {
	if err := p.checkHelpable(pilots); err != nil {
		return err
	}
	if pilots > 0 {
		all := slices.Collect(p.Actions[0].Tasks.All())
		p.Pilots, p.Rest = job.TasksOf(all[:pilots]), job.TasksOf(all[pilots:])
	}
	p.program = "sfit"
	if s := p.session; s.Can(app.ReachHosts) {
		facts := s.Accounting.Facts(ctx)
		if p.ledger, err = ledger.Open(config.DataDir(), facts.Name()); err != nil {
			return err
		}
		if p.program, err = os.Executable(); err != nil {
			return err
		}
	}
	if p.helperOptions, err = p.placeHelpers(ctx); err != nil {
		return err
	}
	p.Actions = append(p.Actions, p.helperActions("JOB", "HELPER", "LOG")...)
	return nil
}

func (p *Submit) checkHelpable(pilots int) error {
	tasks, dependency := p.Actions[0].Tasks.Count(), p.value("dependency")
	variable := arrayShapeIn(p.Check.Script.Text)
	switch {
	case p.Check.Script.IsHeterogeneous:
		return app.Invalidf("sfit cannot resize or retry a heterogeneous job: leave out --pilot and --retry")
	case p.has("wait") || p.has("quiet") || p.has("test-only"):
		return app.Invalidf("--pilot and --retry need the job's id at once: leave out --wait, --quiet and --test-only")
	case p.has("clusters") || os.Getenv("SLURM_CLUSTERS") != "":
		return app.Invalidf("--pilot and --retry must know the job's cluster: name it only with sfit's own --cluster")
	case pilots > 0 && tasks == 0:
		return app.BadOptionf("pilot", "only an array has pilots: give --array, or leave it out")
	case pilots > 0 && pilots >= tasks:
		return app.BadOptionf("pilot", "no task would be left to resize: give fewer than the array's %d", tasks)
	case pilots > 0 && (strings.Contains(dependency, "?") || strings.Contains(dependency, "singleton")):
		return app.BadOptionf("pilot", "Slurm cannot add to a dependency with \"?\" or \"singleton\": "+
			"leave out --pilot, and use `sfit resize` once some tasks have ended")
	case p.Retries > 0 && tasks > 0 && variable != "":
		return app.BadOptionf("retry", "the script reads %s, which would differ in a retry of some tasks: "+
			"write the number itself in the script", variable)
	}
	return nil
}

// placeHelpers finds where Slurm would run a helper: beside the job, or in the default partition. That one is tried
// first for a job with GPUs, whose own partition may take nothing without one.
func (p *Submit) placeHelpers(ctx context.Context) ([]sbatch.Option, error) {
	like := func(names ...string) (options []sbatch.Option) {
		for _, name := range names {
			if value := p.value(name); value != "" {
				options = append(options, sbatch.Option{Name: name, Value: value})
			}
		}
		return options
	}
	places := [][]sbatch.Option{like("account", "wckey", "partition", "qos", "reservation"), like("account", "wckey")}
	if p.Check.GPUs.Or(0) > 0 {
		slices.Reverse(places)
	}
	var refusal error
	for _, place := range places {
		if !p.session.Can(app.ReachHosts) {
			return place, nil
		}
		trial := helper{program: p.program, duty: ToRetry, of: "0", log: os.DevNull, place: place}
		_, err := p.session.Slurm.Ask(ctx, trial.command(p.session, os.Environ(), sbatch.Option{Name: "test-only"}))
		if err == nil {
			return place, nil
		}
		refusal = cmp.Or(refusal, err)
	}
	return nil, fmt.Errorf("nothing was submitted, since Slurm would not run a small helper job (%w): "+
		"leave out --pilot and --retry, and use `sfit resize` and `sfit retry` by hand", refusal)
}

// helperActions returns what follows the submission of a job. The pilots are changed first, which splits them off,
// so that the rest stay one record in the controller. The helper gets its dependency last, since Slurm 20.11 would
// otherwise take the array for one that depends on itself.
func (p *Submit) helperActions(id, helperID, log string) (actions []*Action) {
	s, environment := p.session, os.Environ()
	update := func(cause job.Cause, tasks job.Tasks, id string, settings ...string) *Action {
		command := s.Slurm.Update(append([]string{"JobId=" + slurm.Target(id, tasks)}, settings...)...)
		return &Action{Tasks: tasks, Cause: cause, Command: command}
	}
	next := helper{program: p.program, of: id, log: log, place: p.helperOptions}
	if len(p.Pilots) > 0 {
		next.duty = ToResize
		afterPilots := "Dependency=afterany"
		for index := range p.Pilots.All() {
			afterPilots += ":" + id + "_" + strconv.Itoa(int(index))
		}
		afterHelper := "Dependency=" + strings.TrimPrefix(p.value("dependency")+",afterany:"+helperID, ",")
		start := "StartTime=" + cmp.Or(p.value("begin"), "now")
		actions = []*Action{
			update(ByPilots, p.Pilots, id, start),
			{Cause: ForHelper, Command: next.command(s, environment, sbatch.Option{Name: "begin", Value: headStart})},
			update(ForWaiting, p.Rest, id, afterHelper, start),
			update(ForHelper, nil, helperID, afterPilots, "StartTime=now"),
		}
	}
	if p.Retries > 0 {
		next.duty = ToRetry
		actions = append(actions, &Action{Cause: ForHelper, Command: next.command(s, environment, after(id))})
	}
	return actions
}

func after(ids ...string) sbatch.Option {
	return sbatch.Option{Name: "dependency", Value: "afterany:" + strings.Join(ids, ":")}
}

// addHelpers carries those actions out. If one fails, the tasks need not wait out their head start.
func (p *Submit) addHelpers(ctx context.Context) error {
	err := p.runHelperActions(ctx)
	isDelayed := slices.ContainsFunc(p.Actions, func(a *Action) bool { return a.Cause == ForWaiting && !a.IsDone })
	if number := p.Actions[0].Job; isDelayed && number != 0 && !p.has("begin") {
		start := p.session.Slurm.Update("JobId="+number.String(), "StartTime=now")
		p.session.Slurm.Ask(ctx, start) //nolint:errcheck // without it, they start two minutes later
	}
	return err
}

func (p *Submit) runHelperActions(ctx context.Context) error {
	s, number := p.session, p.Actions[0].Job
	if number == 0 {
		return errNoID
	}
	entries, err := queued(ctx, s, number)
	if err != nil || len(entries) == 0 {
		return cmp.Or(err, errors.New("the controller does not list it"))
	}
	page := p.ledger.Page(ledger.Key{Number: number, Submitted: entries[0].Submit.Unix()})
	submission := &ledger.Submission{
		Call: p.call, Script: p.Check.Script.Text, Pilots: p.Pilots.String(), MostRetries: p.Retries,
		HelperOptions: p.helperOptions,
	}
	submission.Variables, submission.Settings = noteEnvironment(os.Environ())
	if err := page.SaveSubmission(submission); err != nil {
		return err
	}
	var helperID job.Number
	for i, action := range p.Actions[1:] {
		action.Command = p.helperActions(number.String(), helperID.String(), page.LogPath())[i].Command
		if action.Command.Name == "sbatch" {
			helperID, err = submitHelper(ctx, s, action.Command)
		} else {
			_, err = s.Slurm.Ask(ctx, action.Command)
		}
		action.Job = units.KnownIf(helperID, action.Cause == ForHelper).Or(number)
		if err != nil {
			return err
		}
		action.IsDone = true
	}
	return nil
}

// helper is a small job that runs `sfit helper` once some jobs have ended, in whatever way.
type helper struct {
	program string
	duty    Duty
	of, log string
	place   []sbatch.Option
}

// command submits it. When is the option that says when it runs.
func (h helper) command(s *app.Session, environment []string, when sbatch.Option) slurm.Command {
	script := slurm.Command{Name: slurm.ShellWord(h.program), Args: []string{"helper", string(h.duty), h.of, "--no-store"}}
	line := sbatch.Line{Options: []sbatch.Option{{Name: sbatch.JobName, Value: job.HelperPrefix + h.of}}}.With(h.place...)
	line = line.With([]sbatch.Option{
		when, {Name: sbatch.Mem, Value: "500M"}, {Name: sbatch.Time, Value: "15"},
		{Name: "output", Value: strings.ReplaceAll(h.log, "%", "%%")}, {Name: "open-mode", Value: "append"},
		{Name: sbatch.Wrap, Value: "exec " + script.Line()},
	}...)
	// These would give it the job's own GPUs or array, and keep the environment from it.
	return s.Slurm.Sbatch(line, "", where(environment, func(setting string) bool {
		return !strings.HasPrefix(setting, "SBATCH_")
	}))
}

func submitHelper(ctx context.Context, s *app.Session, command slurm.Command) (job.Number, error) {
	result, err := s.Slurm.RunSbatch(ctx, command, io.Discard, false)
	if err == nil && result.Number == 0 {
		err = errNoID
	}
	return result.Number, err
}
