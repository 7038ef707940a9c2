package slurm

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sbatch"
)

// Sbatch returns the call that submits a line from a folder. The job inherits the environment, so it is passed whole.
func (c *Client) Sbatch(line sbatch.Line, dir string, environment []string) Command {
	command := c.command("sbatch", line.Words()...)
	command.Dir, command.WholeEnv = dir, environment
	return command
}

// Submitted is what came of a call of sbatch.
type Submitted struct {
	Stderr string
	// Number is 0 where sbatch named no job. IsRefused says that it is sure to have made none.
	Number    job.Number
	IsRefused bool
}

// sbatchPatience outlasts sbatch's own retries, since one that is cut short may have made a job.
const sbatchPatience = 3 * time.Minute

// RunSbatch runs a command made by Sbatch, and copies what it prints. With --wait, it has no deadline.
func (c *Client) RunSbatch(ctx context.Context, command Command, stdout io.Writer, waits bool) (Submitted, error) {
	if !waits {
		var cancel func()
		ctx, cancel = context.WithTimeoutCause(ctx, max(c.timeout(), sbatchPatience), ErrNoAnswer)
		defer cancel()
	}
	var printed strings.Builder
	stderr, err := c.Runner.Run(ctx, command, io.MultiWriter(&printed, stdout))
	result := Submitted{Stderr: stderr}
	jobLine := regexp.MustCompile(`(?m)^(?:Submitted batch job (\d+)|(\d+)(?:;\S+)?$)`)
	if found := jobLine.FindAllStringSubmatch(printed.String(), -1); found != nil {
		last := found[len(found)-1] // a site's wrapper may print more
		if id, err := job.ParseID(last[1] + last[2]); err == nil {
			result.Number = id.Number
		}
	}
	code, _ := ExitCodeOf(err)
	lostAnswer := regexp.MustCompile(`(?i)timed out|zero bytes|receive|unexpected m|protocol|connection reset`)
	start, isOfFile := errors.AsType[*fs.PathError](err)
	neverRan := isOfFile && start.Op != "write" || errors.Is(err, ErrNotInstalled) || errors.Is(err, ErrNoConfiguration)
	result.IsRefused = result.Number == 0 && (neverRan || code > 0 && !lostAnswer.MatchString(stderr))
	return result, failure(command, stderr, err)
}

// Target names a job, or some tasks of an array, as scontrol takes them.
func Target(id string, tasks job.Tasks) string {
	if len(tasks) == 0 {
		return id
	}
	return id + "_[" + tasks.WithoutStrides() + "]"
}

// Hold returns the call that holds a target in a way that its owner may undo.
func (c *Client) Hold(target string) Command { return c.command("scontrol", "uhold", target) }

// ScriptInController returns the script of a job that the controller still holds.
func (c *Client) ScriptInController(ctx context.Context, number job.Number) (string, error) {
	return c.output(ctx, "scontrol", "write", "batch_script", number.String(), "-")
}

// ScriptInAccounting returns a job's script where the site stores those (AccountingStoreFlags=job_script), or "".
func (c *Client) ScriptInAccounting(ctx context.Context, id job.ID) (string, error) {
	text, err := c.output(ctx, "sacct", "--batch-script", "--jobs="+id.String())
	// A heading stands before each record's script, and a line end after it.
	parts := regexp.MustCompile(`(?m)^Batch Script for \S+\n-+\n`).Split(text, -1)
	if at := slices.IndexFunc(parts, func(part string) bool { return strings.HasPrefix(part, "#!") }); at >= 0 {
		return strings.TrimSuffix(parts[at], "\n"), err
	}
	return "", err
}
