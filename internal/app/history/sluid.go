package history

import (
	"context"
	"errors"

	"github.com/sfit-hpc/sfit/internal/model/job"
)

// JobOf returns the job that has a SLUID, or the zero id if there is none.
func (c *Cluster) JobOf(ctx context.Context, sluid job.SLUID) (job.ID, error) {
	return c.Client.JobOf(ctx, sluid, c.ClientVersion(ctx))
}

// JobOf returns the job that has a SLUID, or the zero id if there is none.
func (f *File) JobOf(ctx context.Context, sluid job.SLUID) (job.ID, error) {
	var id job.ID
	hasSLUIDs := false
	for record, err := range f.Records(ctx, Query{}) {
		if err != nil {
			return job.ID{}, err
		}
		hasSLUIDs = hasSLUIDs || record.SLUID != 0
		if record.SLUID == sluid {
			id = record.ID
		}
	}
	if !hasSLUIDs {
		return id, errors.New("the file has no SLUID column: give the job's number, or save it again with that column")
	}
	return id, nil
}
