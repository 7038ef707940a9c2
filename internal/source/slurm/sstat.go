package slurm

import (
	"context"
	"errors"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/source/sacct"
)

// Samples asks the nodes what the running steps of jobs use now. It costs about three controller requests a job.
// Jobs that have ended, or are somebody else's, are missing from the answer. sstat cannot reach another cluster.
func (c *Client) Samples(ctx context.Context, raw []job.Number) (map[job.Number][]job.Step, error) {
	if len(raw) == 0 || c.Cluster != "" {
		return nil, nil
	}
	ids := make([]string, len(raw))
	for i, number := range raw {
		ids[i] = number.String()
	}
	text, err := c.output(ctx, "sstat", "--allsteps", "--parsable2", "--noconvert", "--format="+sacct.SampleFormat,
		"--jobs="+strings.Join(ids, ","))
	if err != nil {
		return nil, err
	}
	return sacct.ReadSamples(strings.NewReader(text))
}

// ErrSampleIncomplete is a sample that lacks a step, since a node or the controller did not answer.
var ErrSampleIncomplete = errors.New("a node or the controller does not answer")

// SampleJob is Samples for one job, so that a dead node delays no other. For the same three requests, the number of
// an array brings all its running tasks. It fails where a step is missing, which sstat tells only on stderr.
func (c *Client) SampleJob(ctx context.Context, raw job.Number) (map[job.Number][]job.Step, error) {
	answer, err := c.Ask(ctx, Command{
		Name: "sstat", Args: []string{
			"--allsteps", "--parsable2", "--noconvert", "--format=" + sacct.SampleFormat, "--jobs=" + raw.String(),
		},
	})
	said := strings.ToLower(answer.Stderr)
	switch {
	case errors.Is(err, ErrNoAnswer), strings.Contains(said, "communication"), strings.Contains(said, "timed out"),
		strings.Contains(said, "unable to contact"), strings.Contains(said, "forward"):
		return nil, ErrSampleIncomplete
	case err != nil:
		return nil, err
	}
	return sacct.ReadSamples(strings.NewReader(answer.Stdout))
}
