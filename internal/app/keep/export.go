package keep

import (
	"context"
	"iter"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Stream is jobs that are read only as they are written.
type Stream struct {
	Scope app.Scope
	Jobs  iter.Seq2[*job.Job, error]
	Facts *cluster.Facts
}

// Export streams the selected jobs, which by default are the asker's own of the last 30 days.
func Export(ctx context.Context, s *app.Session, asked app.Selection) (*Stream, error) {
	scope, err := s.Select(ctx, asked, app.Defaults{Length: 30 * units.Day})
	if err != nil {
		return nil, err
	}
	return &Stream{scope, history.Jobs(ctx, s.Jobs(), history.Query{Filter: scope.Filter}), s.Facts(ctx)}, nil
}
