package catalog

import (
	"context"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/live"
	"github.com/sfit-hpc/sfit/internal/source/config"
	"github.com/sfit-hpc/sfit/internal/view"
	"github.com/sfit-hpc/sfit/internal/view/now"
)

var processes = &Question{
	Command: "ps", Arguments: "ID...", Group: Queue, Short: "The processes of a running job, on each of its nodes",
	Long: `Show the processes of a running job, on each of its nodes.

It gets there with "srun --overlap", which takes one step number of the job.
sfit leaves that step out of its figures.`,
	Example: "  sfit ps 4812\n  sfit ps 4812 --sort -rss --node cn03\n  sfit ps 4812 --probe ssh",
	Define: func(f *Form) Ask {
		var request live.ProcessRequest
		f.StringVarP(&request.Nodes, "node", "w", "", "only these `nodes`, such as cn[01-04]")
		f.Probe(&request.Probe)
		Columns(f, now.ProcessFields)
		return func(ctx context.Context, s *app.Session) (view.Forms, error) {
			request.IDs = f.Args
			insides, err := live.Processes(ctx, s, request)
			if err != nil {
				return view.Forms{}, err
			}
			return now.Processes(insides, f.Layout)
		}
	},
}

// Probe declares --probe.
func (f *Form) Probe(probe *config.Probe) {
	f.Local.Var(probe, "probe", "how to reach the nodes: srun or ssh (default srun)")
}
