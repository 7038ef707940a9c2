package slurm

import (
	"context"
	"strings"
)

// AccountParents returns the parent of each account; "root" has none, and is no key.
// Under PrivateData, accounts that the caller may not see are missing.
func (c *Client) AccountParents(ctx context.Context, cluster string) (map[string]string, error) {
	command := listing("associations", "format=Account,ParentName")
	if cluster != "" {
		command.Args = append(command.Args, "clusters="+cluster)
	}
	answer, err := c.Ask(ctx, command)
	if err != nil {
		return nil, err
	}
	parents := map[string]string{}
	for _, cells := range rowsOf(answer.Stdout, 2) {
		if cells[1] != "" { // a user's row names no parent
			parents[cells[0]] = cells[1]
		}
	}
	return parents, nil
}

// Sight is what a user may see in spite of PrivateData.
type Sight struct {
	// Everything is for operators and administrators.
	Everything bool
	// Accounts are those that the user coordinates.
	Accounts []string
}

// SightOf returns what a user may see in spite of PrivateData.
func (c *Client) SightOf(ctx context.Context, user string) (Sight, error) {
	answer, err := c.Ask(ctx, listing("user", "names="+user, "withcoord", "format=AdminLevel,Coordinators"))
	var sight Sight
	for _, cells := range rowsOf(answer.Stdout, 2) {
		sight = Sight{cells[0] == "Operator" || cells[0] == "Administrator", strings.Split(cells[1], ",")}
	}
	return sight, err
}

// listing asks sacctmgr for a table.
func listing(entity string, args ...string) Command {
	return Command{Name: "sacctmgr", Args: append([]string{"--noheader", "--parsable2", "show", entity}, args...)}
}

// rowsOf returns the lines that have so many cells between bars. Other lines, such as "CLUSTER: name", are no rows.
func rowsOf(text string, width int) [][]string {
	var rows [][]string
	for line := range strings.Lines(text) {
		if cells := strings.Split(strings.TrimRight(line, "\r\n"), "|"); len(cells) == width {
			rows = append(rows, cells)
		}
	}
	return rows
}
