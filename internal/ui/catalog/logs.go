package catalog

import (
	"context"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/logs"
	"github.com/sfit-hpc/sfit/internal/view"
)

var jobLogs = &Question{
	Command: "logs", Arguments: "ID...", Aliases: []string{"log"}, Group: Jobs, ReadsFiles: true, MostGarbage: 0.5,
	Short: "What a job printed, and why it failed",
	Long: `What a job printed: finds its output and error files, and shows their ends.
For an array, it groups the failed tasks by their error.
Only a job's owner sees its output.

The error is the most telling of the last 200 lines. Up to 2,000 tasks are read,
the failed ones first. The exit code is 1 if no file can be read.`,
	Example: `  sfit logs 48020 --demo
  sfit logs 48050 --demo
  sfit logs 48130 --follow --demo
  sfit logs 48020 -n 100`,
	Define: func(f *Form) Ask {
		var request logs.Request
		f.IntVarP(&request.Lines, "lines", "n", logs.UsualLines, "show the last `count` lines of each file")
		follows := f.Local.BoolP("follow", "f", false, "show new lines until the job has ended")
		Exclusive(f.Local, "follow", "json", "csv", "html")
		return func(ctx context.Context, s *app.Session) (view.Forms, error) {
			request.IDs = f.Args
			if *follows {
				return shown(view.Following)(logs.Follow(ctx, s, request))
			}
			return shown(view.Logs)(logs.Read(ctx, s, request))
		}
	},
}
