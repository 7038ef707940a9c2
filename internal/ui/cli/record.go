package cli

import (
	"errors"
	"io/fs"

	"github.com/spf13/cobra"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/record"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/source/config"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

func init() { register(newRecordCommand) }

func newRecordCommand(a *program) *cobra.Command {
	var request record.Request
	var isRecorder bool
	cmd := &cobra.Command{
		Use:     "record [-- COMMAND...]",
		GroupID: groupJobs,
		Short:   "Record a job's use over time, from inside it",
		Long: `Record a job's use over time, from inside it: busy cores, memory without page
cache, disk, programs and GPUs, on every node. ` + "`sfit ID`" + ` shows the timelines.

Put it on the first line after #SBATCH. It returns at once, and records until
the script ends. With a COMMAND, it starts to record and then becomes that
command. If it cannot record, it says so, and the job goes on.`,
		Example: "  sfit record\n  sfit record --interval 1s -- ./simulate input.dat\n  sfit 48035 --demo",
		// It reads no settings and asks Slurm nothing, so that neither can fail a job.
		PersistentPreRun: func(*cobra.Command, []string) { a.hasStarted = true },
	}
	cmd.RunE = func(_ *cobra.Command, words []string) error {
		if request.Interval != 0 &&
			(request.Interval < record.ShortestInterval || request.Interval > record.LongestInterval) {
			return app.BadOptionf("interval", "give a time from 100ms to 5m")
		}
		tell := func(err error) { a.printMessage("sfit record: ", doc.Faint, err.Error()) }
		if isRecorder {
			if err := record.Run(a.process.Runner, request, tell); err != nil {
				a.printMessage("sfit record has stopped, and the job goes on: ", doc.Faint, err.Error())
			}
			return nil
		}
		request.Dir = config.RecordingsDir()
		if err := record.Start(request); err != nil {
			a.printMessage("sfit record: ", doc.Faint, "nothing is recorded: "+err.Error())
		}
		if len(words) == 0 {
			return nil
		}
		err := slurm.Become(words)
		tell(err)
		if errors.Is(err, fs.ErrNotExist) { // as a shell would
			return exitCode(127)
		}
		return exitCode(126)
	}
	flags := cmd.Flags()
	flags.SetInterspersed(false)
	flags.Var((*config.Duration)(&request.Interval), "interval",
		"the time between samples (default "+record.DefaultInterval.String()+")")
	// With these, sfit starts itself as the recorder.
	flags.BoolVar(&isRecorder, "here", false, "")
	flags.StringVar(&request.Dir, "dir", "", "")
	flags.StringVar(&request.Cluster, "for-cluster", "", "")
	flags.IntVar(&request.Leader.PID, "leader", 0, "")
	flags.Uint64Var(&request.Leader.Started, "leader-started", 0, "")
	for _, name := range []string{"here", "dir", "for-cluster", "leader", "leader-started"} {
		flags.Lookup(name).Hidden = true
	}
	return cmd
}
