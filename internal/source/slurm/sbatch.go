package slurm

import (
	"cmp"
	"context"
	"fmt"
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
	command.Args = append([]string{"--parsable"}, command.Args...)
	// The job inherits this environment, so sfit's own settings for reading Slurm are undone.
	command.Env = []string{
		"SLURM_TIME_FORMAT=" + cmp.Or(os.Getenv("SLURM_TIME_FORMAT"), "standard"),
		"SLURM_BITSTR_LEN=" + cmp.Or(os.Getenv("SLURM_BITSTR_LEN"), "64"),
	}
	answer, err := c.Ask(ctx, command)
	if err != nil {
		return 0, err
	}
	said := strings.TrimSpace(answer.Stdout)
	ref, err := job.ParseRef(said[strings.LastIndexByte(said, '\n')+1:]) // a site's wrapper may print more
	if err != nil {
		return 0, fmt.Errorf("sbatch printed %q in place of a job id: see with `sfit queue` whether the job was submitted",
			said)
	}
	return ref.Number, nil
}
