package slurm

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
)

// ErrCannotOverlap refuses a long step where it would keep the job's own steps waiting.
var ErrCannotOverlap = errors.New("before Slurm 22.05, a step on the other nodes would take CPUs from the job")

// RunBeside runs a program on some of a job's nodes for as long as it likes, in a step that holds none of the job's
// CPUs, memory or GPUs, and that is left out of its figures.
func RunBeside(ctx context.Context, runner Runner, raw job.Number, nodes, words []string) error {
	var version strings.Builder
	if _, err := runner.Run(ctx, Command{Name: "srun", Args: []string{"--version"}}, &version); err != nil {
		return err
	}
	if cluster.ParseVersion(version.String()) < overlapsFully {
		return ErrCannotOverlap
	}
	command := overlappingStep(nodes)
	command.Args = slices.Concat(command.Args, []string{"--jobid=" + raw.String(), "--no-kill"}, words)
	_, err := runner.Run(ctx, command, io.Discard)
	return err
}
