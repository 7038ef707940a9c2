package slurm

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// The releases from which sacct prints SLUIDs, and selects by them.
const printsSLUIDs, selectsSLUIDs cluster.Version = 2411, 2605

// JobOf returns the job that has a SLUID, or the zero id if there is none. The version is that of sacct.
func (c *Client) JobOf(ctx context.Context, sluid job.SLUID, version cluster.Version) (job.ID, error) {
	args := []string{"--parsable2", "--noheader", "--allocations", "--duplicates", "--allusers"}
	switch {
	case version >= selectsSLUIDs:
		args = append(args, "--format=JobID,SLUID,OriginalSLUID", "--jobs="+sluid.String())
	case version >= printsSLUIDs && !sluid.Made().IsZero():
		// sacct lists a job from when it could first start, which is nearly always soon after its id was made.
		made := sluid.Made()
		args = append(args, "--format=JobID,SLUID", fmt.Sprintf("--starttime=uts%d", made.Add(-time.Hour).Unix()),
			fmt.Sprintf("--endtime=uts%d", made.Add(units.Day-time.Hour).Unix()))
	default:
		return job.ID{}, fmt.Errorf("%s reads as a SLUID, which this Slurm cannot look up: give the job's number", sluid)
	}
	var text strings.Builder
	if err := c.runPatiently(ctx, c.command("sacct", args...), &text); err != nil {
		return job.ID{}, err
	}
	for line := range strings.Lines(text.String()) {
		if id, sluids, _ := strings.Cut(line, "|"); strings.Contains(sluids, sluid.String()) {
			return job.ParseID(id)
		}
	}
	if version < selectsSLUIDs {
		return job.ID{}, fmt.Errorf("no job that could start within a day has the SLUID %s, "+
			"and Slurm finds others only from 26.05 on: give the job's number", sluid)
	}
	return job.ID{}, nil
}
