// Command sfit tells people on a Slurm cluster what their jobs really used, and what to request next time.
package main

import (
	"os"

	"github.com/sfit-hpc/sfit/internal/ui/cli"
)

func main() { os.Exit(cli.Main()) }
