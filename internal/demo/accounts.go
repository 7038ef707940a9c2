package demo

import (
	"maps"
	"slices"
	"strings"
)

func init() {
	programs["sacctmgr show associations"] = func(_ *Cluster, _ call, out *strings.Builder) error {
		for _, account := range slices.Sorted(maps.Keys(parentOf)) {
			out.WriteString(account + "|" + parentOf[account] + "\n")
		}
		return nil
	}
}
