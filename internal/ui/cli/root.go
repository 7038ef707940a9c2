package cli

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/ui/catalog"
)

// The headings under which help lists the commands.
const (
	groupJobs    = "jobs"
	groupQueue   = "queue"
	groupReports = "reports"
	groupSite    = "site"
)

// commands is filled by each command's own file, through register.
var commands []func(*program) *cobra.Command

func register(constructors ...func(*program) *cobra.Command) {
	commands = append(commands, constructors...)
}

// version is set when a release is built.
var version string

func buildVersion() string {
	release := version
	if info, ok := debug.ReadBuildInfo(); ok && release == "" {
		release = info.Main.Version
	}
	return fmt.Sprintf("%s (%s, %s/%s)", release, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

// commandsFor returns the commands that a command line can reach. A job's report needs none of them, and making
// them all would be a tenth of its time.
func commandsFor(args []string) []func(*program) *cobra.Command {
	if len(args) > 0 && !slices.Contains(args, "--help") && !slices.Contains(args, "-h") {
		if _, err := job.ParseID(args[0]); err == nil {
			return nil
		}
	}
	return commands
}

// Commands returns the tree of commands, to make manuals from.
func Commands() *cobra.Command { return newRoot(newProgram(Process{}), commands) }

func newRoot(a *program, subcommands []func(*program) *cobra.Command) *cobra.Command {
	root := commandOf(a, catalog.Job)
	root.Use, root.GroupID, root.Version = "sfit [ID...]", "", buildVersion()
	root.Short = "What your Slurm jobs really used, and what to request next time"
	root.Long, root.Example = root.Short+`.

Start with these five:
  sfit 48120            what a job, or a whole array, used, and why it failed
  sfit advise           what to request next time
  sfit submit job.sh    check a script, size it, and submit it
  sfit why 48152        why a job waits
  sfit retry 48050      run again what failed

Alone, sfit shows how your jobs are doing. Add --demo to try any command on a
made-up cluster.`, "  sfit 48120 --demo"
	root.SilenceErrors, root.SilenceUsage, root.SuggestionsMinimumDistance = true, true, 2
	root.Args = checkFirstWord
	root.SetFlagErrorFunc(explainFlag)
	reportJobs := root.RunE
	root.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) > 0 {
			return reportJobs(cmd, args)
		}
		return runOverview(cmd, a)
	}
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		if err := cmd.ValidateRequiredFlags(); err != nil {
			return err
		}
		if err := catalog.CheckExclusive(cmd.Flags(), "--"); err != nil {
			return err
		}
		return a.start(cmd.Context())
	}

	flags := root.PersistentFlags()
	flags.BoolVar(&a.choice.Demo, "demo", false, "use a made-up cluster; needs no Slurm")
	flags.StringVarP(&a.choice.Cluster, "cluster", "M", "", "ask the cluster of this `name`, not the local one")
	flags.Var(&a.choice.Timeout, "timeout", "how long to wait for a silent Slurm (default 10s)")
	flags.Var(&a.color, "color", "auto, always or never")
	flags.StringVar(&a.choice.Store, "store", "", "keep history in this `file` or postgres:// URL")
	flags.BoolVar(&a.choice.NoStore, "no-store", false, "ask Slurm for everything, and keep nothing")
	flags.BoolVar(&a.choice.Offline, "offline", false, "take jobs from the store alone, as it was last synced")
	flags.BoolVar(&a.choice.Verbose, "verbose", false, "also print the details that most readers skip")
	catalog.Exclusive(flags, "no-store", "store")
	catalog.Exclusive(flags, "no-store", "offline")

	root.AddGroup(
		&cobra.Group{ID: groupJobs, Title: "Your jobs:"},
		&cobra.Group{ID: groupQueue, Title: "Now, and the queue:"},
		&cobra.Group{ID: groupReports, Title: "Where the hours went:"},
		&cobra.Group{ID: groupSite, Title: "For the site:"},
	)
	for _, newCommand := range subcommands {
		root.AddCommand(newCommand(a))
	}
	if subcommands != nil {
		addQuestions(a, root)
	}
	addCompletion(a, root)
	acceptSynonyms(root)
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), "FlagUsages ", "FlagUsagesWrapped 80 "))
	root.SetIn(a.process.Stdin)
	root.SetOut(a.process.Stdout)
	root.SetErr(a.process.Stderr)
	return root
}

// addFrom offers --from, on a command that can work from saved sacct output.
func (a *program) addFrom(cmd *cobra.Command) {
	cmd.Flags().StringVar(&a.choice.File, "from", "", "read sacct's output from this `file` (- for standard input)")
}
