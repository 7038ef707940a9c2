package report

import (
	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
)

// rollUp counts each row in its account and in every account over that. Users' rows stay as they are.
func rollUp(rows []*usage.Tally, tree cluster.AccountTree) []*usage.Tally {
	return usage.Spread(rows, func(key usage.Key) []usage.Key {
		var keys []usage.Key
		if key.User != "" {
			keys = append(keys, key)
		}
		for _, account := range tree.Lineage(key.Account) {
			keys = append(keys, usage.Key{Start: key.Start, Account: account})
		}
		return keys
	})
}

// inTreeOrder puts each row after its parent, and keeps the order among siblings.
func inTreeOrder(rows []*Consumer, tree cluster.AccountTree) []*Consumer {
	children := map[string][]*Consumer{}
	var tops, ordered []*Consumer
	for _, row := range rows {
		line := tree.Lineage(row.Account)
		if row.User == "" {
			line = line[1:]
		}
		row.Depth = len(line)
		if row.Depth == 0 {
			tops = append(tops, row)
		} else {
			row.Parent = line[0]
			children[row.Parent] = append(children[row.Parent], row)
		}
	}
	var visit func([]*Consumer)
	visit = func(siblings []*Consumer) {
		for _, row := range siblings {
			ordered = append(ordered, row)
			for _, period := range row.Series {
				period.Depth, period.Parent = row.Depth, row.Parent
			}
			if row.User == "" {
				visit(children[row.Account])
			}
		}
	}
	visit(tops)
	return ordered
}

// WithParents returns a ranking of accounts in which each has the jobs of those under it too.
func (c *Consumers) WithParents(tree cluster.AccountTree) *Consumers {
	rows := make([]*usage.Tally, len(c.Rows))
	for i, row := range c.Rows {
		rows[i] = row.Tally
	}
	whole := &Consumers{Grouping: c.Grouping, Total: c.Total, Untimed: c.Untimed}
	whole.addRows(rollUp(rows, tree), nil)
	return whole
}
