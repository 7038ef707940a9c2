package demo

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// batchScript answers `sacct --batch-script`, as a site that stores scripts would.
func batchScript(call call, out *strings.Builder) error {
	runs := allRuns()
	ref, err := job.ParseRef(call.options["jobs"])
	at := slices.IndexFunc(runs, func(r run) bool { return r.id.Number == ref.Number })
	if err != nil || at < 0 {
		return errors.New("Invalid job id specified") //nolint:staticcheck // Slurm's words
	}
	r := &runs[at]
	nodes := max(r.nodes, 1)
	fmt.Fprintf(out, "Batch Script for %s\n%s\n#!/bin/bash\n", r.id, strings.Repeat("-", 80))
	fmt.Fprintf(out, "#SBATCH --job-name=%s --account=%s --partition=%s\n",
		r.name, accountOf[r.user], r.at(Start).Partition)
	fmt.Fprintf(out, "#SBATCH --nodes=%d --ntasks=%d --cpus-per-task=%d\n", nodes, max(r.tasks, 1), r.cpus/max(r.tasks, 1))
	fmt.Fprintf(out, "#SBATCH --mem=%s --time=%s\nsrun %s\n\n",
		(r.memory / units.Bytes(nodes)).Slurm(), units.FormatClock(r.limit), r.name)
	return nil
}
