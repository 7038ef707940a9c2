package act

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sbatch"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/ledger"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// resolveDoubts settles each retry whose sbatch was cut short, by looking for the job that it may have made.
func (r *Retry) resolveDoubts(ctx context.Context) error {
	for _, noted := range where(r.record.Retries, (*ledger.Retry).IsInDoubt) {
		number, isSure, err := r.jobMadeBy(ctx, noted)
		if err != nil {
			return err
		}
		if number == 0 && (!isSure || r.session.Now().Sub(noted.At) < ledger.Doubt) {
			return fmt.Errorf("%w, or was cut short while it did, and accounting does not have that job yet: "+
				"try again in a moment. If there is no such job, sfit can be sure after %s",
				ledger.ErrTaken, units.FormatDuration(ledger.Doubt))
		}
		noted.Number, noted.IsVoid = number, number == 0
		if err := r.record.Page.Settle(noted); err != nil {
			return err
		}
	}
	return nil
}

// jobMadeBy returns 0 if it finds none. That is not sure while accounting lacks a job that may be the one.
func (r *Retry) jobMadeBy(ctx context.Context, noted *ledger.Retry) (number job.Number, isSure bool, err error) {
	s, first := r.session, r.record.Original[0]
	filter := job.Filter{Users: []string{first.User}}
	queue, err := s.Slurm.Queue(ctx, slurm.QueueQuery{Filter: filter, Ended: true})
	if err != nil {
		return 0, false, err
	}
	filter.Window.Since, filter.Window.Until = noted.At.Add(-ledger.Doubt), s.Now().Add(ledger.Doubt)
	records, err := history.Collect(ctx, s.Accounting, history.Query{Filter: filter, AllocationsOnly: true})
	if err != nil {
		return 0, false, err
	}
	isCandidate := func(j *job.Job) bool {
		isKnown := slices.ContainsFunc(r.record.Retries, func(n *ledger.Retry) bool { return n.Number == j.ID.Number })
		return !isKnown && j.ID.Number != first.ID.Number && j.FirstSubmit().Sub(noted.At).Abs() < ledger.Doubt
	}
	// Only an id finds a job that has never been free to start.
	var refs []job.Ref
	for _, e := range where(queue, func(e *sched.Entry) bool { return isCandidate(e.Job()) }) {
		refs = append(refs, job.Ref{ID: job.ID{Number: e.ID.Number}})
	}
	waiting, err := s.Accounting.Lookup(ctx, refs)
	isUnrecorded := func(ref job.Ref) bool {
		return !slices.ContainsFunc(waiting, func(j *job.Job) bool { return ref.MayName(j) && !j.IsStandIn() })
	}
	for _, j := range where(append(records, waiting...), isCandidate) {
		if isMadeBy(j, noted, cmp.Or(noted.Line.Value(sbatch.JobName), first.Name)) {
			return j.ID.Number, true, nil
		}
	}
	return 0, !slices.ContainsFunc(refs, isUnrecorded), err
}

// isMadeBy compares command lines, and names where Slurm is too old to record those.
func isMadeBy(j *job.Job, noted *ledger.Retry, name string) bool {
	if j.SubmitLine == "" {
		return j.Name == name
	}
	return strings.HasSuffix(j.SubmitLine, " "+strings.Join(noted.Words, " "))
}
