package cluster

import "github.com/sfit-hpc/sfit/internal/model/units"

// Size returns a cluster-wide memory setting such as DefMemPerCPU, which holds where a partition has none of its own.
func (f *Facts) Size(key string) units.Maybe[units.Bytes] {
	size, err := units.ParseBytes(f.Setting(key), units.MiB)
	return units.KnownIf(size, err == nil && size > 0)
}
