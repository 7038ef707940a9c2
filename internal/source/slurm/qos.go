package slurm

import (
	"context"
	"slices"
)

// QOSNames lists every QOS that a job may have had, deleted ones too.
func (c *Client) QOSNames(ctx context.Context) ([]string, error) {
	rows, err := c.listing(ctx, "qos", []string{"Name"}, "withdeleted")
	return slices.Concat(rows...), err
}
