package catalog

import (
	"context"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/check"
	"github.com/sfit-hpc/sfit/internal/view"
)

// SbatchLine is a script as it would be given to sbatch.
type SbatchLine struct {
	Script             string
	Options, Arguments []string
}

var scriptCheck = &Question{
	Command: "check", Arguments: "SCRIPT [SBATCH OPTIONS]", Group: Jobs, TakesSbatchOptions: true, NoCSV: true,
	Short: "Whether a script would run, when, and at what cost",
	Long: `Whether a script would run, when it would start in each partition, and what it
would cost. It submits nothing. With no cluster, it checks the script alone.

Any option of sbatch may follow. The exit code is 4 if the job would be refused,
or would never start.

It asks "sbatch --test-only" about up to twelve partitions, and each trial uses
up a job id. It does not check limits on billing units or licences, or the later
components of a heterogeneous job. It looks for folders on this host.`,
	Example: `  sfit check job.sh
  sfit check job.sh -p gpu --gres=gpu:1 --mem=4G
  sfit check job.sh && sbatch job.sh`,
	Define: func(f *Form) Ask {
		skipsAdvice := f.Local.Bool("no-advice", false, "do not read past jobs, which is the slow part")
		return func(ctx context.Context, s *app.Session) (view.Forms, error) {
			return shown(view.Check)(check.Script(ctx, s, check.Request{
				Path: f.Sbatch.Script, Options: f.Sbatch.Options, Arguments: f.Sbatch.Arguments, NoAdvice: *skipsAdvice,
			}))
		}
	},
}
