package act

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/analysis/review"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sbatch"
	"github.com/sfit-hpc/sfit/internal/source/ledger"
	"github.com/sfit-hpc/sfit/internal/source/recordings"
)

// Group is tasks that had the same request, and ended for the same cause.
type Group struct {
	Action
	Was Size
	// Last is the run that used most memory.
	Last *job.Job
	// Held says why the group is not submitted, and Notes which limit a raise has met.
	Held  Hindrance
	Notes []advice.Note

	Dir, Script string
	ScriptState ScriptState
	// HasLooseArguments says that the script's arguments come from accounting, which drops their quotes.
	HasLooseArguments bool
	// ShapeVariable is set with the hindrance NeedsWholeArray.
	ShapeVariable string

	written *written
	sizes   []sbatch.Option
	// retries counts those that each of the tasks has had.
	retries int
}

// Hindrance is why tasks that are undone are not run again.
type Hindrance string

// The hindrances.
const (
	WasCancelled    Hindrance = "cancelled"
	FailedTwice     Hindrance = "failed_twice"
	AtLimit         Hindrance = "at_limit"
	NeedsWholeArray Hindrance = "needs_whole_array"
	// Only a helper is stopped by these two.
	NotAKill     Hindrance = "own_error"
	OutOfRetries Hindrance = "out_of_retries"
)

// group sorts the undone tasks into Groups and Left.
func (r *Retry) group(ctx context.Context, undone []review.Standing) error {
	type likeness struct {
		cause   job.Cause
		in      *review.Retry
		retries int
		size    Size
	}
	var order []likeness
	members := map[likeness][]review.Standing{}
	for _, task := range undone {
		key := likeness{cause: task.Cause(), in: task.In, retries: task.Retries, size: sizeOf(task.Last)}
		if members[key] == nil {
			order = append(order, key)
		}
		members[key] = append(members[key], task)
	}
	slices.SortStableFunc(order, func(a, b likeness) int {
		return slices.Index(job.Causes, a.cause) - slices.Index(job.Causes, b.cause)
	})
	for _, key := range order {
		g, err := r.newGroup(ctx, members[key])
		if err != nil {
			return err
		}
		if g.Held == "" {
			r.Groups = append(r.Groups, g)
		} else {
			r.Left = append(r.Left, g)
		}
	}
	for i, g := range r.Groups {
		g.Command = r.command(i, previousPlaceholder)
	}
	return nil
}

func (r *Retry) newGroup(ctx context.Context, tasks []review.Standing) (*Group, error) {
	fullest := slices.MaxFunc(tasks, func(a, b review.Standing) int {
		return cmp.Compare(a.Last.Usage().MemoryPeak.Or(0), b.Last.Usage().MemoryPeak.Or(0))
	})
	g := &Group{Last: fullest.Last, retries: fullest.Retries, Was: sizeOf(fullest.Last)}
	g.Cause = fullest.Cause()
	if r.Work.IsArray {
		indexes := make([]uint32, len(tasks))
		for i, task := range tasks {
			indexes[i] = task.Index
		}
		g.Tasks = job.TasksOf(indexes)
	}
	if g.Held = r.hindranceOf(g); g.Held != "" {
		return g, nil
	}
	var noted *ledger.Retry
	if fullest.In != nil {
		noted = r.record.Retries[fullest.In.Place-1]
	}
	if err := r.findScript(g, noted); err != nil {
		return nil, err
	}
	isRepeat := noted != nil && noted.Cause == job.OwnError && g.Cause == job.OwnError &&
		noted.Digest == ledger.Digest(g.written.text) && slices.Equal(noted.Line.Words(), g.written.Line.Words())
	g.ShapeVariable = arrayShapeIn(g.written.text + g.written.value(sbatch.Wrap))
	switch {
	case isRepeat && !r.request.Again:
		g.Held = FailedTwice
	case g.ShapeVariable != "" && r.Work.IsArray:
		g.Held = NeedsWholeArray
	default:
		return g, r.size(ctx, g, noted)
	}
	return g, nil
}

func (r *Retry) hindranceOf(g *Group) Hindrance {
	switch {
	case g.Cause == job.StoppedByPerson && !r.request.Cancelled:
		return WasCancelled
	case r.IsHelper && !g.Cause.IsKill():
		return NotAKill
	case r.IsHelper && g.retries >= r.submission.MostRetries:
		return OutOfRetries
	}
	return ""
}

func (r *Retry) findScript(g *Group, noted *ledger.Retry) error {
	call, err := r.callOf(noted)
	if err != nil {
		return err
	}
	call.Line.Script = recordings.Latest(call.Line.Script) // the user corrects their own script, not sfit's copy
	kept, isGiven := r.keptScript, len(r.request.Command) > 0
	if isGiven {
		kept = ""
	}
	text, state, err := scriptNow(r.session, call, kept, r.record.Original[0].FirstSubmit())
	if _, isMissing := err.(noScriptError); isMissing && isGiven { //nolint:errorlint // scriptNow wraps none
		return fmt.Errorf("there is no script %s: check its name", call.Line.Script)
	} else if err != nil {
		return err
	}
	switch {
	case isGiven:
		state = Given
	case state == Changed && r.IsHelper:
		text, state = kept, Superseded
	}
	g.written, g.Dir, g.Script, g.ScriptState = writtenAs(call, text), call.Dir, call.Line.Script, state
	g.HasLooseArguments = noted == nil && r.submission == nil && !isGiven && len(call.Line.Arguments) > 1
	return nil
}

// throttle returns the "%4" that ends the array's own option, if it has one.
func (g *Group) throttle() string {
	if _, most, has := strings.Cut(g.written.value(sbatch.Array), "%"); has {
		return "%" + most
	}
	return ""
}
