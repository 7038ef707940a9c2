package act

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/check"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sbatch"
	"github.com/sfit-hpc/sfit/internal/source/ledger"
	"github.com/sfit-hpc/sfit/internal/source/recordings"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// SubmitRequest is a script as it would be given to sbatch.
type SubmitRequest struct {
	Script             string
	Options, Arguments []string
	// AsWritten takes no advice. Pilots and Retries are zero for none.
	AsWritten       bool
	Pilots, Retries int
	// Record has the job start `sfit record`.
	Record bool
}

// Submit is the plan to submit a script. It has no actions if the check has stopped the script.
type Submit struct {
	Check *check.Answer
	// Applied are the advice's options that are added, and Overruled those for which the user's own stand.
	Applied, Overruled []sbatch.Option
	Pilots, Rest       job.Tasks
	Retries            int
	// RecordedCopy, if it is set, is the file that is submitted in place of the script.
	RecordedCopy string
	// Actions starts with the submission itself.
	Actions []*Action

	session *app.Session
	ledger  ledger.Ledger
	// call is as the user wrote it.
	call                            ledger.Call
	program, recordedText, original string
	helperOptions                   []sbatch.Option
}

// PlanSubmit checks a script, and applies the advice to its command line.
func PlanSubmit(ctx context.Context, s *app.Session, request SubmitRequest) (*Submit, error) {
	const mostPilots, mostRetries = 100, 10
	switch {
	case request.Pilots < 0 || request.Pilots > mostPilots:
		return nil, app.BadOptionf("pilot", "give a number of tasks from 1 to %d", mostPilots)
	case request.Retries < 0 || request.Retries > mostRetries:
		return nil, app.BadOptionf("retry", "give a number of times from 1 to %d", mostRetries)
	}
	if err := oneCluster(s); err != nil {
		return nil, err
	}
	// Pilots run as written: they are there to measure, and the rest must keep that request if the helper is lost.
	checked, err := check.Script(ctx, s, check.Request{
		Path: request.Script, Options: request.Options, Arguments: request.Arguments, OnlyAsWritten: true,
		NoAdvice: request.AsWritten || request.Pilots > 0,
	})
	if err != nil {
		return nil, err
	}
	p := &Submit{Check: checked, Retries: request.Retries, session: s}
	if checked.IsStopped() {
		return p, nil
	}
	given, _ := sbatch.Parse(request.Options)
	p.call.Line = sbatch.Line{Options: sbatch.Plain(given), Script: request.Script, Arguments: request.Arguments}
	if p.call.Dir, err = os.Getwd(); err != nil {
		return nil, err
	}
	main := &Action{Cause: AsWritten}
	main.Size = Size{checked.Script.Request.Size().MemoryPerNode, checked.TimeLimit}
	if list := p.value(sbatch.Array); list != "" {
		if main.Tasks, err = job.ParseTasks(list); err != nil {
			return nil, app.BadOptionf("array", "%w", err)
		}
	}
	p.Actions = []*Action{main}
	if checked.Advice != nil {
		p.takeAdvice(checked.Advice, main)
	}
	if request.Pilots+request.Retries > 0 {
		if err := p.planHelpers(ctx, request.Pilots); err != nil {
			return nil, err
		}
	}
	line := p.call.Line.With(p.Applied...)
	if len(p.Pilots) > 0 {
		line = line.With(sbatch.Option{Name: "begin", Value: cmp.Or(p.value("begin"), headStart)})
	}
	if request.Record {
		if err := p.planRecording(); err != nil {
			return nil, err
		}
		line.Script = p.RecordedCopy
	}
	main.Command = s.Slurm.Sbatch(line, "", os.Environ())
	return p, nil
}

func (p *Submit) value(option string) string { return sbatch.ValueOf(p.Check.Script.Options, option) }

func (p *Submit) has(option string) bool {
	_, isGiven := sbatch.Last(p.Check.Script.Options, option)
	return isGiven
}

// takeAdvice leaves alone what the command line or the environment sets. Fewer CPUs or GPUs may need more time, or
// more memory for each, so those are taken only together with all the rest.
func (p *Submit) takeAdvice(given *advice.Advice, main *Action) {
	var own sbatch.Line
	for _, option := range p.Check.Script.Options {
		if option.Line == 0 {
			own.Options = append(own.Options, option.Option)
		}
	}
	changesCounts := given.CPUs.Verdict.IsChange() || given.GPUs.Verdict.IsChange()
	setsCounts := own.Has(sbatch.CPUsPerTask, sbatch.Tasks, sbatch.TasksPerNode, sbatch.TRESPerTask, sbatch.Nodes,
		sbatch.Gres, sbatch.GPUs, sbatch.GPUsPerNode)
	isOwn := func(o sbatch.Option) bool { return own.Has(sbatch.Rivals(o.Name)...) }
	if changesCounts && (setsCounts || slices.ContainsFunc(given.Options, isOwn)) {
		p.Overruled = given.Options
		return
	}
	for _, option := range given.Options {
		switch {
		case isOwn(option):
			p.Overruled = append(p.Overruled, option)
			continue
		case option.Name == sbatch.Time:
			main.Size.TimeLimit = given.Time.Advised
		case slices.Contains(sbatch.Rivals(sbatch.Mem), option.Name):
			main.Size.MemoryPerNode = given.MemoryPerNode.Advised
		}
		p.Applied, main.Cause = append(p.Applied, option), ByAdvice
	}
}

// Refused is sbatch's own failure, of which it has said all there is to say.
type Refused struct{ Code int }

func (r Refused) Error() string { return fmt.Sprintf("sbatch ended with %d", r.Code) }

// Make runs sbatch, which prints as it always does. The job then stands, so a helper that fails is only noted.
func (p *Submit) Make(ctx context.Context, stdout, stderr io.Writer) error {
	s, main := p.session, p.Actions[0]
	if err := s.Need(app.Act); err != nil {
		return err
	}
	if p.RecordedCopy != "" {
		if err := recordings.SaveScript(p.RecordedCopy, p.recordedText, p.original); err != nil {
			return fmt.Errorf("nothing was submitted, since sfit cannot write the copy that --record needs: %w", err)
		}
	}
	hasHelpers := len(p.Actions) > 1
	if hasHelpers {
		if err := p.ledger.Prepare(); err != nil {
			return fmt.Errorf("nothing was submitted, since sfit cannot write its notes for the helpers: %w", err)
		}
	}
	result, err := s.Slurm.RunSbatch(ctx, main.Command, stdout, p.has("wait"))
	main.Job, main.IsDone = result.Number, result.Number != 0 || err == nil
	_, writeErr := io.WriteString(stderr, result.Stderr)
	if code, _ := slurm.ExitCodeOf(err); code > 0 && (result.IsRefused || result.Number != 0) {
		return Refused{code}
	} else if err != nil && !result.IsRefused {
		return fmt.Errorf("%w. Before you submit it again, see with `sfit queue` whether the job is there", err)
	} else if err != nil || !hasHelpers {
		return errors.Join(err, writeErr)
	}
	if err := p.addHelpers(context.WithoutCancel(ctx)); err != nil {
		s.Notes.AddMissing(fmt.Sprintf("The job is submitted, but a helper is not, so it may run as written: %v. "+
			"`sfit resize` and `sfit retry` do the same by hand.", err))
	}
	return writeErr
}
