package cluster

import (
	"maps"
	"slices"
)

// RootAccount is over every account.
const RootAccount = "root"

// AccountTree has each account's parent.
type AccountTree map[string]string

// Lineage returns an account and its ancestors below the root.
func (t AccountTree) Lineage(account string) []string {
	line := []string{account}
	for parent := t[account]; parent != "" && parent != RootAccount && !slices.Contains(line, parent); parent = t[parent] {
		line = append(line, parent)
	}
	return line
}

// Lacks reports whether the cluster surely has no such account. An empty tree is an unknown one.
func (t AccountTree) Lacks(account string) bool {
	_, isListed := t[account]
	return len(t) > 0 && !isListed && account != RootAccount
}

// WithDescendants returns accounts with all those under them, in order of name.
func (t AccountTree) WithDescendants(accounts []string) []string {
	all := slices.Clone(accounts)
	named := map[string]bool{}
	for _, account := range accounts {
		named[account] = true
	}
	isNamed := func(account string) bool { return named[account] }
	for _, account := range slices.Sorted(maps.Keys(t)) {
		if !isNamed(account) && (isNamed(RootAccount) || slices.ContainsFunc(t.Lineage(account), isNamed)) {
			all = append(all, account)
		}
	}
	return all
}

// Role is what Slurm's accounting lets a person see besides their own jobs.
type Role struct {
	// IsOperator is set for an AdminLevel of Operator or Administrator.
	IsOperator bool
	// Coordinates lists accounts, with those below them.
	Coordinates []string
}
