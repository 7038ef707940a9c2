package cli

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sfit-hpc/sfit/internal/analysis/review"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/screen"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// A lister returns the words that may stand in one place, each perhaps with a tab and a description.
type lister func(context.Context, *program) ([]string, error)

func fixedWords(words ...string) lister {
	return func(context.Context, *program) ([]string, error) { return words, nil }
}

// addCompletion goes by the names of flags and arguments, so that every command completes them alike.
func addCompletion(a *program, cmd *cobra.Command) {
	for name, list := range map[string]lister{
		"account": listAccounts, "partition": listPartitions, "color": fixedWords("auto", "always", "never"),
		"state":    fixedWords("completed", "failed", "timeout", "out_of_memory", "cancelled", "running", "pending"),
		"group-by": fixedWords(review.GroupingNames()...),
	} {
		if cmd.Flags().Lookup(name) != nil || cmd.PersistentFlags().Lookup(name) != nil {
			complete := completer(a, list, cobra.ShellCompDirectiveNoFileComp)
			_ = cmd.RegisterFlagCompletionFunc(name, complete) //nolint:errcheck // it has one already
		}
	}
	_, arguments, _ := strings.Cut(cmd.Use, " ")
	switch {
	case cmd.ValidArgsFunction != nil:
	case strings.Contains(arguments, "ID"): // an output file or a script may stand for the job
		cmd.ValidArgsFunction = completer(a, listJobs, cobra.ShellCompDirectiveKeepOrder)
	case strings.Contains(arguments, "NODES"):
		cmd.ValidArgsFunction = completer(a, listNodes, cobra.ShellCompDirectiveNoFileComp)
	case strings.Contains(arguments, "PARTITION"):
		cmd.ValidArgsFunction = completer(a, listPartitions, cobra.ShellCompDirectiveNoFileComp)
	}
	for _, sub := range cmd.Commands() {
		addCompletion(a, sub)
	}
}

// completer completes the last item of a comma list. It gives up quickly and silently: somebody is typing.
func completer(a *program, list lister, directive cobra.ShellCompDirective) cobra.CompletionFunc {
	const patience = 2 * time.Second
	return func(cmd *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		// Slurm is left alone while a command's name is being typed.
		if !cmd.HasParent() && directive == cobra.ShellCompDirectiveKeepOrder && (typed == "" || typed[0] > '9') {
			return nil, directive
		}
		if err := a.start(cmd.Context()); err != nil {
			return nil, directive
		}
		ctx, cancel := context.WithTimeout(cmd.Context(), patience)
		defer cancel()
		words, err := list(ctx, a)
		a.Notes.Take()
		a.hasToldOrigin = true
		if err != nil {
			return nil, directive
		}
		var matches []cobra.Completion
		for _, word := range words {
			word = typed[:strings.LastIndexByte(typed, ',')+1] + word
			if strings.HasPrefix(word, typed) {
				matches = append(matches, word)
			}
		}
		return matches, directive
	}
}

// listJobs gives the caller's jobs in the queue and of the last three days, the newest first.
func listJobs(ctx context.Context, a *program) ([]string, error) {
	me, err := a.Me()
	if err != nil {
		return nil, err
	}
	mine := job.Filter{Users: []string{me}}
	about := map[job.Number]string{}
	entries, queueErr := a.Slurm.Queue(ctx, slurm.QueueQuery{Filter: mine})
	for _, entry := range entries {
		about[entry.ID.Number] = entry.Name
	}
	mine.Window.Since = a.Now().Add(-3 * units.Day)
	jobs, err := history.Collect(ctx, a.Accounting, history.Query{Filter: mine, AllocationsOnly: true})
	if err != nil && queueErr != nil {
		return nil, err
	}
	for _, j := range jobs {
		about[j.ID.Number] = j.Name
	}
	var words []string
	for _, number := range slices.Backward(slices.Sorted(maps.Keys(about))) {
		words = append(words, cobra.CompletionWithDesc(number.String(), string(screen.Plain(about[number]))))
	}
	return words, nil
}

func listAccounts(ctx context.Context, a *program) ([]string, error) {
	parents, err := a.Slurm.AccountParents(ctx, a.Slurm.Cluster)
	return slices.Sorted(maps.Keys(parents)), err
}

func listPartitions(ctx context.Context, a *program) (names []string, _ error) {
	for _, partition := range a.Accounting.Facts(ctx).Partitions {
		names = append(names, partition.Name)
	}
	return names, nil
}

func listNodes(ctx context.Context, a *program) (names []string, _ error) {
	nodes, err := a.Slurm.NodeStatuses(ctx)
	for _, node := range nodes {
		names = append(names, node.Name)
	}
	return names, err
}
