package slurm

import (
	"context"
	"math"
	"strconv"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

const shareFormat = "Account,User,Partition,RawShares,NormShares,RawUsage,NormUsage,EffectvUsage,FairShare,LevelFS"

// Shares returns the fairshare of every account and user that the caller may see.
func (c *Client) Shares(ctx context.Context) (sched.ShareTree, error) {
	text, err := c.output(ctx, "sshare", "--all", "--noheader", "--parsable2", "--format="+shareFormat)
	if err != nil {
		return nil, err
	}
	var tree sched.ShareTree
	// above has the latest account at each depth, which sshare gives as leading spaces.
	above := map[int]*sched.Shareholder{}
	for _, cells := range rowsOf(text, strings.Count(shareFormat, ",")+1) {
		row := shareRow(cells)
		depth := len(cells[0]) - len(row.Account)
		// PrivateData may have hidden the row's own parent.
		if parent := above[depth-1]; parent != nil && (row.User == "" || parent.Account == row.Account) {
			row.Parent, parent.Children = parent, append(parent.Children, row)
		}
		if row.User == "" {
			above[depth] = row
			delete(above, depth+1)
		}
		tree = append(tree, row)
	}
	return tree, nil
}

func shareRow(cells []string) *sched.Shareholder {
	row := &sched.Shareholder{
		Account: strings.TrimLeft(cells[0], " "), User: cells[1], Partition: cells[2], Shares: queueCount(cells[3]),
		Entitled: decimal[units.Ratio](cells[4]), Usage: decimal[units.Seconds](cells[5]),
		OfCluster: decimal[units.Ratio](cells[6]),
		Effective: decimal[units.Ratio](cells[7]), Factor: decimal[float64](cells[8]), Level: decimal[float64](cells[9]),
	}
	if row.Account == "root" && row.User == "" {
		row.Entitled = units.Maybe[units.Ratio]{} // it has no siblings, yet Fair Tree prints 0
	}
	// Until the next calculation, a new association has no NormUsage, and zeros that mean nothing.
	if !row.OfCluster.IsKnown() && row.Level.Or(0) == 0 && row.Factor.Or(0) == 0 {
		row.Effective, row.Factor, row.Level = units.Maybe[units.Ratio]{}, units.Maybe[float64]{}, units.Maybe[float64]{}
	}
	return row
}

// decimal also reads "inf".
func decimal[T ~float64](cell string) units.Maybe[T] {
	value, err := strconv.ParseFloat(cell, 64)
	return units.KnownIf(T(value), err == nil && !math.IsNaN(value))
}
