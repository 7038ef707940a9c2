package cli

import "github.com/spf13/cobra"

// runOverview is `sfit` with no arguments.
func runOverview(cmd *cobra.Command, _ *app) error { return cmd.Help() }
