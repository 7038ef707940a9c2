package slurm

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/job"
)

// SbatchCommand returns the call that submits a script with options that override its own.
func (c *Client) SbatchCommand(options []string, script string) Command {
	if strings.HasPrefix(script, "-") {
		script = "./" + script
	}
	return c.command("sbatch", append(options[:len(options):len(options)], script)...)
}

// Submit runs a command made by SbatchCommand, and returns the new job's number.
func (c *Client) Submit(ctx context.Context, command Command) (job.Number, error) {
	command.Args, command.WholeEnv = append([]string{"--parsable"}, command.Args...), os.Environ()
	result, err := c.RunSbatch(ctx, command, io.Discard, false)
	if err == nil && result.Number == 0 {
		err = errors.New("sbatch printed no job id: see with `sfit queue` whether the job was submitted")
	}
	return result.Number, err
}
