package catalog

import (
	"context"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/admin"
	"github.com/sfit-hpc/sfit/internal/app/doctor"
	"github.com/sfit-hpc/sfit/internal/view"
	"github.com/sfit-hpc/sfit/internal/view/adminview"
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
	Example: "  sfit admin nodes\n  sfit admin nodes 'cn[001-004]' --json",
	Define: func(f *Form) Ask {
		return func(ctx context.Context, s *app.Session) (view.Forms, error) {
			nodes, err := admin.ListNodes(ctx, s, f.Args)
			return adminview.Nodes(nodes, f.Layout), err
		}
	},
}
