package cli

import "github.com/spf13/cobra"

func newJobCommand(*app) *cobra.Command {
	return &cobra.Command{RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
}
