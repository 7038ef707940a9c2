package report

import (
	"maps"
	"slices"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
)

// rootAccount is over every account. It has a row only for the jobs that are charged to it directly.
const rootAccount = "root"

// lineage returns an account and its ancestors below the root.
func lineage(account string, parents map[string]string) []string {
	line := []string{account}
	for parent := parents[account]; parent != "" && parent != rootAccount && !slices.Contains(line, parent); parent = parents[parent] {
		line = append(line, parent)
	}
	return line
}

// WithDescendants returns accounts with all those under them, in order of name.
func WithDescendants(accounts []string, parents map[string]string) []string {
	all := slices.Clone(accounts)
	for _, account := range slices.Sorted(maps.Keys(parents)) {
		isUnder := slices.ContainsFunc(append(lineage(account, parents), rootAccount), func(over string) bool { return slices.Contains(accounts, over) })
		if isUnder && !slices.Contains(all, account) {
			all = append(all, account)
		}
	}
	return all
}

// rollUp counts each row in its account and in every account over that. Users' rows stay as they are.
func rollUp(rows []*usage.Tally, parents map[string]string) []*usage.Tally {
	return usage.Spread(rows, func(key usage.Key) []usage.Key {
		var keys []usage.Key
		if key.User != "" {
			keys = append(keys, key)
		}
		for _, account := range lineage(key.Account, parents) {
			keys = append(keys, usage.Key{Start: key.Start, Account: account})
		}
		return keys
	})
}

// inTreeOrder puts each row after its parent, and keeps the order among siblings.
func inTreeOrder(rows []*Consumer, parents map[string]string) []*Consumer {
	children := map[string][]*Consumer{}
	var tops, ordered []*Consumer
	for _, row := range rows {
		line := lineage(row.Account, parents)
		if row.User == "" {
			line = line[1:]
		}
		if row.Depth = len(line); row.Depth == 0 {
			tops = append(tops, row)
		} else {
			row.Parent = line[0]
			children[row.Parent] = append(children[row.Parent], row)
		}
	}
	var visit func([]*Consumer)
	visit = func(siblings []*Consumer) {
		for _, row := range siblings {
			if ordered = append(ordered, row); row.User == "" {
				visit(children[row.Account])
			}
		}
	}
	visit(tops)
	return ordered
}
