package logs

import (
	"context"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/cause"
	"github.com/sfit-hpc/sfit/internal/analysis/review"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/model/job"
)

// AddCauses adds to the reports of the asker's own jobs what the output of those that failed says. Of an array with
// retries, each task's newest run counts.
func AddCauses(ctx context.Context, s *app.Session, reports []review.Report) {
	for i := range reports {
		r := &reports[i]
		submissions := [][]*job.Job{r.Jobs()}
		if r.Array != nil && r.Work != nil {
			submissions = r.Work.Newest()
		}
		for _, jobs := range submissions {
			if len(failed(jobs)) > 0 {
				r.Causes = append(r.Causes, CausesFor(ctx, s, readerOf(s), jobs)...)
			}
		}
	}
}

// readers bounds the reads that a hung file system can hold for ever.
var readers = make(chan struct{}, 16)

// CausesFor gives nothing unless the reader owns the jobs, and nothing if their files are slow to answer.
func CausesFor(ctx context.Context, s *app.Session, reader string, jobs []*job.Job) []*cause.Group {
	const patience = 3 * time.Second
	wanted := failed(jobs)
	if !isOwner(reader, jobs) || len(wanted) == 0 || len(wanted) > mostJobs {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	files, err := filesOf(ctx, s, reader)
	if err != nil {
		return nil
	}
	l := newLocator(ctx, s, files, jobs)
	answer := make(chan Set, 1)
	select {
	case readers <- struct{}{}:
	case <-ctx.Done():
		return nil
	}
	go func() {
		defer func() { <-readers }()
		set, _ := readSet(ctx, l, wanted, 0) //nolint:errcheck // a set that was cut short has no groups
		answer <- set
	}()
	select {
	case set := <-answer:
		return set.Failures
	case <-ctx.Done():
		return nil
	}
}
