package slurm

import (
	"context"

	"github.com/sfit-hpc/sfit/internal/model/cluster"
)

// AccountingFacts returns slurmdbd's own settings, which govern sacct and sreport: PrivateData and MaxQueryTimeRange.
func (c *Client) AccountingFacts(ctx context.Context) (cluster.Facts, error) {
	answer, err := c.Ask(ctx, Command{Name: "sacctmgr", Args: []string{"show", "config"}})
	// The client's settings come first, so slurmdbd's replace those of the same name.
	return cluster.Facts{Config: parseConfig(withoutSecrets(answer.Stdout))}, err
}
