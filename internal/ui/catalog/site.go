package catalog

import (
	"context"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/admin"
	"github.com/sfit-hpc/sfit/internal/app/doctor"
	"github.com/sfit-hpc/sfit/internal/app/live"
	"github.com/sfit-hpc/sfit/internal/source/config"
	"github.com/sfit-hpc/sfit/internal/view"
	"github.com/sfit-hpc/sfit/internal/view/adminview"
	"github.com/sfit-hpc/sfit/internal/view/now"
)

var checkup = &Question{
	Command: "doctor", Group: Site, NoCSV: true, Short: "What this cluster records, and what will be missing",
	Long:    "What this cluster records, and what that means for sfit's figures.\nThe exit code is 1 if a check failed.",
	Example: "  sfit doctor\n  sfit doctor --demo",
	Define: func(*Form) Ask {
		return func(ctx context.Context, s *app.Session) (view.Forms, error) {
			return view.Checks(doctor.Examine(ctx, s)), ctx.Err()
		}
	},
}

var nodeStates = &Question{
	Command: "admin nodes", Arguments: "[NODES...]", Short: "The nodes' states and reasons, who set them, and when",
	Example: "  sfit admin nodes\n  sfit admin nodes 'cn[01-04]' --json",
	Define: func(f *Form) Ask {
		return func(ctx context.Context, s *app.Session) (view.Forms, error) {
			nodes, err := admin.ListNodes(ctx, s, f.Args)
			return adminview.Nodes(nodes, f.Layout), err
		}
	},
}

var processes = &Question{
	Command: "ps", Arguments: "ID...", Group: Queue, Short: "The processes of a running job, on each of its nodes",
	Long: `Show the processes of a running job, on each of its nodes.

It gets there with "srun --overlap", which takes one step number of the job.
sfit leaves that step out of its figures. "--probe ssh" takes none, but must
work without a password. Root needs it for another user's job.

It reads at most 6 jobs, and 64 nodes of each. Memory that processes share is
counted for each of them, so the sum can be above Slurm's figure.`,
	Example: "  sfit ps 48130\n  sfit ps 48130 --sort -rss --node cn01\n  sfit ps 48130 --probe ssh",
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
