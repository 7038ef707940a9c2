package cli

import (
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/admin"
	"github.com/sfit-hpc/sfit/internal/model/hostlist"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/view/adminview"
)

// parseNodeNames reads host lists. Empty ones are an error, since no names at all would mean every node.
func parseNodeNames(lists []string) ([]string, error) {
	names, err := hostlist.Expand(strings.Join(lists, ","))
	if err == nil && len(lists) > 0 && len(names) == 0 {
		return nil, app.Invalidf("the list of nodes is empty: write it like cn[001-004]")
	}
	return names, app.AsInvalid(err)
}

func newNodesCommand(a *program) *cobra.Command {
	var output format
	cmd := &cobra.Command{
		Use: "nodes [NODES...]", Short: "The nodes' states and reasons, who set them, and when",
		Example: "  sfit admin nodes\n  sfit admin nodes 'cn[001-004]' --json",
		RunE: func(cmd *cobra.Command, args []string) error {
			names, err := parseNodeNames(args)
			if err != nil {
				return err
			}
			nodes, err := admin.ReadNodes(cmd.Context(), a.Slurm, names)
			switch {
			case err != nil:
				return err
			case output.json:
				return a.writeJSON(field.Named("nodes", adminview.NodeFields.List(nodes)))
			case output.csv:
				return adminview.NodeFields.WriteCSV(a.out, nodes)
			}
			adminview.Nodes(a.out, nodes)
			a.out.Line()
			adminview.NodeTotals(a.out, nodes)
			return nil
		},
	}
	output.add(cmd)
	return cmd
}

func newDrainCommand(a *program) *cobra.Command {
	var given consent
	var reason string
	var waits bool
	cmd := &cobra.Command{
		Use: "drain NODES... --reason TEXT", Short: "Stop new jobs from starting on nodes; running jobs finish", Args: cobra.MinimumNArgs(1),
		Example: "  sfit admin drain 'cn[001-004]' --reason 'bad disk' --wait",
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			names, err := parseNodeNames(args)
			if err != nil {
				return err
			}
			if err := admin.CheckReason(reason); err != nil {
				return app.BadOptionf("reason", "%w", err)
			}
			site, err := admin.Open(ctx, a.Slurm)
			if err != nil {
				return err
			}
			plan, err := site.PlanDrain(ctx, names, strings.TrimSpace(reason))
			if err != nil {
				return err
			}
			adminview.Drain(a.out, plan, a.Now())
			if err := a.change(ctx, site, &plan.Change, given); err != nil || !waits || given.isPreview(a) {
				return err
			}
			a.out.Line()
			a.out.Paragraph("Waiting for the last job to end. Ctrl-C stops the wait, and not the drain.")
			const betweenLooks = 5 * time.Second
			if err := site.WaitEmpty(ctx, names, func() error { return a.flushAndPause(ctx, betweenLooks) }); err != nil {
				return err
			}
			a.out.Linef("Empty: %s.", plan.Nodes.List())
			return nil
		},
	}
	given.add(cmd)
	cmd.Flags().StringVar(&reason, "reason", "", "why; everyone can read this `text`")
	cmd.Flags().BoolVar(&waits, "wait", false, "return only when the nodes are empty")
	return cmd
}

func newResumeCommand(a *program) *cobra.Command {
	var given consent
	cmd := &cobra.Command{
		Use: "resume NODES...", Short: "Return drained or down nodes to service; running jobs go on", Args: cobra.MinimumNArgs(1),
		Example: "  sfit admin resume 'cn[001-004]'",
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			names, err := parseNodeNames(args)
			if err != nil {
				return err
			}
			site, err := admin.Open(ctx, a.Slurm)
			if err != nil {
				return err
			}
			plan, err := site.PlanResume(ctx, names)
			if err != nil {
				return err
			}
			adminview.Resume(a.out, plan)
			return a.change(ctx, site, &plan.Change, given)
		},
	}
	given.add(cmd)
	return cmd
}
