package catalog

import (
	"context"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/scheduler"
	"github.com/sfit-hpc/sfit/internal/view"
)

var freeNow = &Question{
	Command: "free", Group: Queue, Pages: []string{"/free"}, API: "/api/free", Menu: "Free",
	ShowsTo: func(s *app.Session) bool { return s.Can(app.AskSlurm) },
	Short:   "What is free now, in each partition",
	Long: `What is free now, in each partition, and the largest job that fits on one node.
Drained, down and reserved nodes are not free, even if the reservation is yours.
A node that is in two partitions counts in both.`,
	Example: "  sfit free --demo\n  sfit free -p gpu --json",
	Define: func(f *Form) Ask {
		partitions := f.StringSliceP("partition", "p", nil, "only these `partitions`")
		Columns(f, view.FreeFields)
		return func(ctx context.Context, s *app.Session) (view.Forms, error) {
			return laidOut(view.Free, f.Layout)(scheduler.FreeNow(ctx, s, *partitions))
		}
	},
}
