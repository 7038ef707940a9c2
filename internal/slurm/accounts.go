package slurm

import (
	"context"
	"strings"
)

// AccountParents returns the parent of each account; "root" has none, and is no key.
// Under PrivateData, accounts that the caller may not see are missing.
func (c *Client) AccountParents(ctx context.Context, cluster string) (map[string]string, error) {
	args := []string{"--noheader", "--parsable2", "show", "associations", "format=Account,ParentName"}
	if cluster != "" {
		args = append(args, "clusters="+cluster)
	}
	answer, err := c.Ask(ctx, Command{Name: "sacctmgr", Args: args})
	if err != nil {
		return nil, err
	}
	parents := map[string]string{}
	for line := range strings.Lines(answer.Stdout) {
		// A user's row names no parent.
		if account, parent, _ := strings.Cut(strings.TrimSpace(line), "|"); parent != "" {
			parents[account] = parent
		}
	}
	return parents, nil
}
