package act

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sbatch"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/source/ledger"
	"github.com/sfit-hpc/sfit/internal/source/script"
)

// written is a job as its owner wrote it: the call of sbatch, and the script.
type written struct {
	ledger.Call
	text string
	// options and request are the script's and the line's together.
	options []sbatch.Given
	request sbatch.Request
}

func writtenAs(call ledger.Call, text string) *written {
	draft := script.ParseDraft(call.Line.Script, text)
	w := &written{Call: call, text: text, options: draft.Options, request: draft.Request}
	for _, option := range call.Line.Options {
		w.options = append(w.options, sbatch.Given{Option: option})
		w.request.Set(option) //nolint:errcheck // what cannot be read stays unknown, and sbatch will judge it
	}
	return w
}

func (w *written) value(option string) string { return sbatch.ValueOf(w.options, option) }

// told returns a job whose recorded line also has the script's options, which accounting lacks. Advice then comes
// in the form that the script asks in: sbatch refuses --mem beside --mem-per-cpu.
func (w *written) told(j *job.Job) *job.Job {
	words := []string{"sbatch"}
	for _, given := range w.options {
		if given.Name != sbatch.Wrap && !given.IsUnknown && len(strings.Fields(given.Option.Word())) == 1 {
			words = append(words, given.Option.Word())
		}
	}
	whole, command := *j, sbatch.FromSubmitLine(j.SubmitLine, j.Name, j.Comment).Command
	whole.SubmitLine = strings.Join(slices.Concat(words, command), " ")
	return &whole
}

// arrayShapeIn returns a variable by which a script learns the shape of its array, which a retry does not keep.
func arrayShapeIn(text string) string {
	inCommand := regexp.MustCompile(`(?m)^[ \t]*(?:[^#\s].*)?(SLURM_ARRAY_TASK_(?:COUNT|MIN|MAX|STEP))`)
	if found := inCommand.FindStringSubmatch(text); found != nil {
		return found[1]
	}
	return ""
}

// ScriptState tells how the script that is run again differs from the one that was submitted.
type ScriptState string

// The states.
const (
	Unchanged ScriptState = "unchanged"
	// Changed is known from a copy, and Touched only from the file's date.
	Changed ScriptState = "changed"
	Touched ScriptState = "touched"
	// Gone and Superseded are run from a copy. A helper never runs a script that has changed.
	Gone       ScriptState = "gone"
	Superseded ScriptState = "superseded"
	// Given is named on the command line.
	Given ScriptState = "given"
)

// keptScript returns Slurm's copy of a job's script, or "". The entries are what the controller holds of the job.
func keptScript(ctx context.Context, s *app.Session, j *job.Job, entries []*sched.Entry) string {
	isHeld := slices.ContainsFunc(entries, func(e *sched.Entry) bool { return e.ID.Number == j.ID.Number })
	if isHeld {
		if text, err := s.Slurm.ScriptInController(ctx, j.ID.Number); err == nil && text != "" {
			return text
		}
	}
	id := j.ID
	if id.Kind == job.Remainder {
		id = job.ID{Number: id.Number}
	}
	text, err := s.Slurm.ScriptInAccounting(ctx, id)
	if err != nil {
		return "" // before 21.08, sacct has no such option
	}
	return text
}

// scriptNow returns the text to run for a call, given any copy of what was submitted, and when that was.
func scriptNow(s *app.Session, call ledger.Call, kept string, submitted time.Time) (string, ScriptState, error) {
	if call.Line.Has(sbatch.Wrap) {
		return "", Unchanged, nil
	}
	if !s.Can(app.ReachHosts) {
		return kept, Unchanged, nil
	}
	if _, err := os.Stat(call.Dir); err != nil {
		return "", "", fmt.Errorf("cannot use the job's working folder: %w", err)
	}
	path := call.Line.Script
	if !filepath.IsAbs(path) {
		path = filepath.Join(call.Dir, path)
	}
	draft, err := script.ReadDraft(path, nil)
	isGone := call.Line.Script == "" || errors.Is(err, fs.ErrNotExist) || errors.Is(err, script.ErrNotScript)
	switch {
	case isGone && kept != "":
		return kept, Gone, nil
	case isGone && call.Line.Script == "":
		return "", "", noScriptError{errors.New("it read its script from standard input, and Slurm has kept no copy")}
	case isGone:
		return "", "", noScriptError{fmt.Errorf("its script %s is gone, and Slurm has kept no copy", path)}
	case err != nil:
		return "", "", fmt.Errorf("cannot use the script: %w", err)
	case kept != "" && strings.TrimSpace(kept) != strings.TrimSpace(draft.Text):
		return draft.Text, Changed, nil
	}
	if info, err := os.Stat(path); kept == "" && err == nil && info.ModTime().Unix() > submitted.Unix() {
		return draft.Text, Touched, nil
	}
	return draft.Text, Unchanged, nil
}

// noScriptError is a job that can be run again only if the user names its script.
type noScriptError struct{ error }

// recordedCall returns how a job was submitted, as far as accounting tells.
func recordedCall(j *job.Job) (ledger.Call, error) {
	call := ledger.Call{Dir: j.WorkDir}
	if j.SubmitLine == "" {
		return call, noScriptError{errors.New("accounting has no command line for it (Slurm records those from 21.08)")}
	}
	line, err := sbatch.RestoreLine(j.SubmitLine, j.Name, j.Comment)
	if err != nil {
		return call, noScriptError{err}
	}
	call.Line = line
	return call, nil
}
