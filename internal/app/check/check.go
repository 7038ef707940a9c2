// Package check tells what would become of a script if it were submitted, and submits nothing.
package check

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/analysis/preflight"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/advise"
	"github.com/sfit-hpc/sfit/internal/model/money"
	"github.com/sfit-hpc/sfit/internal/model/sbatch"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/script"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// Request names a script.
type Request struct {
	Path string
	// Options are sbatch's, word by word. Arguments are the script's own.
	Options, Arguments []string
	// OnlyAsWritten spares the trials in other partitions, and NoAdvice the reading of past jobs.
	OnlyAsWritten, NoAdvice bool
}

// Answer is what would become of the script.
type Answer struct {
	// Script has the options and the request that count, from the script, the environment and the command line.
	Script *script.Draft
	preflight.Verdict
	// Advice is nil where there is no history to ask. It may advise on an option that the command line gives.
	Advice *advice.Advice
	// Account and QOS are those that the job would be charged to, where that is known.
	Account, QOS string
	At           time.Time
	// MostCost is the charge at the time limit, and LikelyCost that at LikelyTime. Tariff is nil with no rates.
	MostCost, LikelyCost units.Maybe[money.Cents]
	Tariff               *money.Tariff
}

// LikelyTime is how long the longest past run of the same work took.
func (a *Answer) LikelyTime() units.Maybe[time.Duration] {
	if a.Advice == nil || a.Advice.Runs == 0 {
		return units.Maybe[time.Duration]{}
	}
	took, known := a.Advice.Used.Time.Get()
	return units.KnownIf(min(took, a.TimeLimit.Or(took)), known)
}

// Script checks a script. With no cluster to ask, it checks the script alone.
func Script(ctx context.Context, s *app.Session, request Request) (*Answer, error) {
	draft, err := script.ReadDraft(request.Path, request.Options)
	if err != nil {
		return nil, fmt.Errorf("cannot use the script: %w", err)
	}
	draft.Request.Command = append(draft.Request.Command, request.Arguments...)
	c := &preflight.Case{Request: draft.Request, Options: draft.Options, IsHeterogeneous: draft.IsHeterogeneous}
	c.User, _ = s.Caller() //nolint:errcheck // one with no name has no limits to look up
	c.Mistakes = slices.Concat(draft.Mistakes, draft.FolderMistakes(c.User))
	c.Account, c.QOS = sbatch.ValueOf(draft.Options, "account"), sbatch.ValueOf(draft.Options, "qos")
	answer := &Answer{Script: draft}

	// Past jobs are the slowest part, so they are read meanwhile, and given up if the job cannot be sized.
	advising, giveUp := context.WithCancel(ctx)
	defer giveUp()
	var beside sync.WaitGroup
	if !request.NoAdvice && !draft.IsHeterogeneous {
		beside.Go(func() { answer.Advice = adviceOn(advising, s, draft.Request) })
	}
	noteSilence(s, askCluster(ctx, s, request, c))
	answer.Verdict = c.Judge()
	isUnsized := c.Trial == nil || answer.IsMisread
	if isUnsized {
		giveUp()
	}
	beside.Wait()
	if isUnsized {
		answer.Advice = nil
	}
	answer.Account, answer.QOS, answer.At = c.Account, c.QOS, s.Now()
	answer.Tariff = s.Prices(ctx)
	if answer.Tariff != nil {
		answer.MostCost = c.Price(&answer.Verdict, answer.Tariff, answer.TimeLimit, answer.At)
		answer.LikelyCost = c.Price(&answer.Verdict, answer.Tariff, answer.LikelyTime(), answer.At)
	}
	return answer, ctx.Err()
}

func adviceOn(ctx context.Context, s *app.Session, declared sbatch.Request) *advice.Advice {
	given, err := advise.ForDeclared(ctx, s, declared)
	if err == nil {
		return &given
	}
	if ctx.Err() == nil && !hasNoCluster(err) && !errors.Is(err, slurm.ErrAccountingOff) {
		s.Notes.Add("There is no advice, since past jobs could not be read: " + err.Error() + ".")
	}
	return nil
}

func hasNoCluster(err error) bool {
	return errors.Is(err, slurm.ErrNotInstalled) || errors.Is(err, slurm.ErrNoConfiguration)
}

func noteSilence(s *app.Session, err error) {
	if err != nil && !hasNoCluster(err) && !errors.Is(err, context.Canceled) {
		s.Notes.AddMissing("Only the script itself was checked: " + err.Error() + ".")
	}
}
