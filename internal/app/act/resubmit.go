package act

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/model/sbatch"
	"github.com/sfit-hpc/sfit/internal/source/ledger"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// previousPlaceholder stands in a plan for the id of the retry before.
const previousPlaceholder = "PREVIOUS"

// IsChained reports whether the groups run one after another, since together they would pass the array's throttle.
func (r *Retry) IsChained() bool {
	if len(r.Groups) < 2 {
		return false
	}
	total := 0
	for _, g := range r.Groups {
		total += g.Tasks.Count()
	}
	most, err := strconv.Atoi(strings.TrimPrefix(r.Groups[0].throttle(), "%"))
	return err == nil && most > 0 && total > most
}

func (g *Group) usesCopy() bool { return g.ScriptState == Gone || g.ScriptState == Superseded }

// scriptName is that of a copy, which is "sbatch" for a script that came on standard input, as its job's name was.
func (g *Group) scriptName() string { return cmp.Or(g.Script, "sbatch") }

// command returns the call of sbatch for a group. Previous is the job of the group before, or "".
func (r *Retry) command(at int, previous string) slurm.Command {
	g, own := r.Groups[at], r.own()
	w := g.written
	// These were for the first submission only.
	line := w.Line.Without(
		sbatch.Array, "begin", "clusters", "deadline", "dependency", "hold", "parsable", "quiet", "test-only", "wait")
	set := func(name, value string) { line = line.With(sbatch.Option{Name: name, Value: value}) }
	// The job may have had these from the environment.
	place := []sbatch.Option{{Name: "account", Value: g.Last.Account}, {Name: "partition", Value: g.Last.Partition}}
	for _, had := range place {
		if had.Value != "" && w.value(had.Name) == "" {
			set(had.Name, had.Value)
		}
	}
	if w.value(sbatch.JobName) == "" && !w.Line.Has(sbatch.Wrap) && g.Last.Name != w.request.Name {
		set(sbatch.JobName, g.Last.Name)
	}
	if w.value("chdir") != "" && !own.Has("chdir") {
		set("chdir", g.Last.WorkDir)
	}
	line = line.With(own.Options...)
	var dependencies []string
	if was := w.value("dependency"); was == "singleton" || own.Has("dependency") {
		dependencies = append(dependencies, was)
	}
	if at > 0 && previous != "" && r.IsChained() {
		dependencies = append(dependencies, "afterany:"+previous)
	}
	// An empty one overrides the script's, whose jobs Slurm may have forgotten.
	isScripts := func(o sbatch.Given) bool { return o.Name == "dependency" && o.Line > 0 }
	if slices.ContainsFunc(w.options, isScripts) || len(dependencies) > 0 {
		set("dependency", strings.Join(dependencies, ","))
	}
	if r.Work.IsArray {
		set(sbatch.Array, g.Tasks.String()+g.throttle())
	}
	line = line.With(g.sizes...)
	if g.usesCopy() {
		line.Script = r.record.Page.ScriptPath(g.scriptName())
	}
	return r.session.Slurm.Sbatch(line, g.Dir, r.environment)
}

// Make submits the groups. One that Slurm refuses does not stop the others, and may be tried again.
func (r *Retry) Make(ctx context.Context) error {
	if err := r.session.Need(app.Act); err != nil {
		return err
	}
	var previous string
	var refusal error
	for i, g := range r.Groups {
		if err := ctx.Err(); err != nil {
			return err
		}
		g.Command = r.command(i, previous)
		noted := &ledger.Retry{
			Place: len(r.record.Retries) + 1, Call: g.written.Call, Sizes: g.sizes, Words: g.Command.Args,
			Digest: ledger.Digest(g.written.text), Tasks: g.Tasks.String(), Cause: g.Cause, At: r.session.Now(),
		}
		err := r.submit(context.WithoutCancel(ctx), g, noted)
		switch {
		case noted.IsVoid:
			refusal = cmp.Or(refusal, err)
		case err != nil:
			return err
		default:
			previous = g.Job.String()
		}
	}
	return refusal
}

// submit notes a retry before sbatch runs, so that whatever cuts it short, nobody submits it again.
func (r *Retry) submit(ctx context.Context, g *Group, noted *ledger.Retry) error {
	page := r.record.Page
	if g.usesCopy() {
		if err := page.SaveScript(g.scriptName(), g.written.text); err != nil {
			return fmt.Errorf("cannot write a copy of the script: %w", err)
		}
	}
	if err := page.Claim(noted); errors.Is(err, ledger.ErrTaken) {
		return fmt.Errorf("%w: see what it has submitted with `sfit %s`", err, r.Work.Number)
	} else if err != nil {
		return fmt.Errorf("cannot note the retry, so it was not submitted: %w", err)
	}
	r.record.Retries = append(r.record.Retries, noted)
	result, err := r.session.Slurm.RunSbatch(ctx, g.Command, io.Discard, false)
	noted.Number, noted.IsVoid = result.Number, result.IsRefused
	if noted.IsInDoubt() {
		return fmt.Errorf("it is unknown whether Slurm took the retry (%w): run `sfit retry %s` again, "+
			"which looks for it before it submits anything", cmp.Or(err, errNoID), r.Work.Number)
	}
	g.Job, g.IsDone = result.Number, result.Number != 0
	if g.IsDone {
		err = nil // a script's own --wait makes sbatch fail with its job
	}
	return errors.Join(err, page.Settle(noted))
}

var errNoID = errors.New("sbatch printed no job id")
