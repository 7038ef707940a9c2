package slurm

import (
	"context"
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
