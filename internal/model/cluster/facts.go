// Package cluster is the model of a cluster's own facts: its Slurm release, what it measures, and its partitions.
// They decide what a job's figures mean. The zero Facts knows nothing, which is the case for a saved file.
package cluster

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Version is a Slurm release as YYMM, such as 2205 for 22.05. Zero is unknown.
type Version int

// ParseVersion finds the release in text such as "slurm-wlm 22.05.8".
func ParseVersion(text string) Version {
	for word := range strings.FieldsSeq(text) {
		if parts := strings.Split(word, "."); len(parts) >= 2 && len(parts[1]) == 2 {
			if number, err := strconv.Atoi(parts[0] + parts[1]); err == nil {
				return Version(number)
			}
		}
	}
	return 0
}

// Facts is what the controller says of the cluster.
type Facts struct {
	// Config is `scontrol show config`, with keys in lower case.
	Config     map[string]string
	Partitions []Partition
}

// Partition has a partition's limits and the shape of its nodes. A limit that is not set is unknown.
type Partition struct {
	Name, QOS                   string
	IsDefault                   bool
	MaxTime                     units.Maybe[time.Duration]
	MaxMemPerCPU, MaxMemPerNode units.Maybe[units.Bytes]
	DefMemPerCPU                units.Maybe[units.Bytes]
	// NodeCPUs and NodeMemory are those of the largest node.
	NodeCPUs   units.Maybe[int]
	NodeMemory units.Maybe[units.Bytes]
	// ThreadsPerCore is known only where all the nodes agree.
	ThreadsPerCore units.Maybe[int]
	// Settings is the whole of `scontrol show partition`, with keys as Slurm spells them.
	Settings map[string]string
}

// Number reads one of the partition's settings. UNLIMITED is unknown.
func (p *Partition) Number(key string) units.Maybe[int] {
	number, err := strconv.Atoi(p.Settings[key])
	return units.KnownIf(number, err == nil)
}

// MayHaveGPUs is false only where Slurm lists the partition's resources, and no GPU is among them.
func (p *Partition) MayHaveGPUs() bool {
	return p.Settings["TRES"] == "" || strings.Contains(p.Settings["TRES"], "gres/gpu")
}

// MostNodes returns how many nodes one job can have.
func (p *Partition) MostNodes() units.Maybe[int] {
	total, known := p.Number("TotalNodes").Get()
	return units.KnownIf(min(total, p.Number("MaxNodes").Or(total)), known)
}

// Setting returns one value of the configuration, or "" where it is unset.
func (f *Facts) Setting(key string) string {
	value := f.Config[strings.ToLower(key)]
	if value == "(null)" {
		return ""
	}
	return value
}

// HasFlag reports whether a setting that is a comma list holds the flag.
func (f *Facts) HasFlag(key, flag string) bool {
	return slices.ContainsFunc(strings.Split(f.Setting(key), ","), func(item string) bool {
		return strings.EqualFold(strings.TrimSpace(item), flag)
	})
}

// IsKnown reports whether the controller has been heard from.
func (f *Facts) IsKnown() bool { return len(f.Config) > 0 }

// Name returns the cluster's name.
func (f *Facts) Name() string { return f.Setting("ClusterName") }

// Version returns the controller's release.
func (f *Facts) Version() Version { return ParseVersion(f.Setting("SLURM_VERSION")) }

// Partition returns the named partition, or one that knows nothing.
func (f *Facts) Partition(name string) Partition {
	for _, partition := range f.Partitions {
		if partition.Name == name {
			return partition
		}
	}
	return Partition{Name: name}
}

// Gatherer returns the plugin that measures jobs: "linux", "cgroup" or "none"; "" where that is unknown.
func (f *Facts) Gatherer() string {
	plugin := strings.TrimPrefix(f.Setting("JobAcctGatherType"), "jobacct_gather/")
	if plugin == "" && f.IsKnown() {
		return "none"
	}
	return plugin
}

// DefaultSampleInterval is Slurm's default for JobAcctGatherFrequency.
const DefaultSampleInterval = 30 * time.Second

// SampleInterval returns the time between samples of a task. Zero means that it is sampled only as it ends.
func (f *Facts) SampleInterval() units.Maybe[time.Duration] {
	for item := range strings.SplitSeq(f.Setting("JobAcctGatherFrequency"), ",") {
		if seconds, err := strconv.Atoi(strings.TrimPrefix(item, "task=")); err == nil {
			return units.Known(time.Duration(seconds) * time.Second)
		}
	}
	return units.KnownIf(DefaultSampleInterval, f.IsKnown())
}

// CountsPageCache reports whether memory figures include the kernel's cache of files that a job read or wrote.
func (f *Facts) CountsPageCache() units.Maybe[bool] {
	version, plugin := f.Version(), f.Setting("CgroupPlugin")
	switch {
	case f.Gatherer() == "":
		return units.Maybe[bool]{}
	case f.Gatherer() != "cgroup", version < 2311:
		return units.Known(false)
	case f.HasFlag("JobAcctGatherParams", "no_file_cache") && plugin != "cgroup/v1":
		return units.Known(false)
	case version >= 2411, plugin == "cgroup/v2":
		return units.Known(true)
	default:
		return units.KnownIf(false, plugin == "cgroup/v1")
	}
}

// CountsGPUs reports whether accounting records how many GPUs a job had.
func (f *Facts) CountsGPUs() bool {
	return strings.Contains(f.Setting("AccountingStorageTRES"), "gres/gpu")
}

// MayMeasureGPUs reports whether the settings allow GPU use to be recorded. The nodes must also detect their GPUs.
func (f *Facts) MayMeasureGPUs() bool {
	return f.CountsGPUs() && f.Version() >= 2302 && f.Gatherer() != "none" &&
		!f.HasFlag("JobAcctGatherParams", "DisableGPUAcct")
}

// RemembersJobsFor returns how long the controller keeps a job that has ended (MinJobAge), in which it can still be
// requeued. It is zero where that is unknown, and a month for a controller that never forgets.
func (f *Facts) RemembersJobsFor() time.Duration {
	seconds, err := strconv.Atoi(strings.TrimSuffix(f.Setting("MinJobAge"), " sec"))
	if err == nil && seconds == 0 {
		return 30 * units.Day
	}
	return time.Duration(seconds) * time.Second
}

// Hides reports whether PrivateData hides other people's records of a kind, such as "jobs" or "usage".
func (f *Facts) Hides(kind string) bool { return f.HasFlag("PrivateData", kind) }

// Size returns a cluster-wide memory setting such as DefMemPerCPU, which holds where a partition has none of its own.
func (f *Facts) Size(key string) units.Maybe[units.Bytes] {
	size, err := units.ParseBytes(f.Setting(key), units.MiB)
	return units.KnownIf(size, err == nil && size > 0)
}
