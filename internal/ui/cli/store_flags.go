package cli

import "github.com/spf13/cobra"

// storeFlags say which store to use, and how.
type storeFlags struct {
	location       string
	isOff, offline bool
}

func (f *storeFlags) add(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.StringVar(&f.location, "store", "", "keep history in this `file` or postgres:// URL")
	flags.BoolVar(&f.isOff, "no-store", false, "ask Slurm for everything, and keep nothing")
	flags.BoolVar(&f.offline, "offline", false, "take jobs from the store alone, as it was last synced")
	root.MarkFlagsMutuallyExclusive("no-store", "store")
	root.MarkFlagsMutuallyExclusive("no-store", "offline")
}
