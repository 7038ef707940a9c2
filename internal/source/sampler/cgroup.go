package sampler

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/recording"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// cgroup is the job's own, above those of its steps. A site may have none, or one with only some controllers.
type cgroup struct {
	method recording.Method
	// path is as /proc/PID/cgroup has it. The folders are empty for a controller that the job is not under.
	path, memoryDir, cpuDir string
}

// findCgroup goes up from the recorder's step. The job's folder is job_ID, or from Slurm 26.05 its SLUID.
func findCgroup(root string, self int) (g cgroup) {
	for line := range strings.Lines(string(readTable(filepath.Join(root, "proc", strconv.Itoa(self), "cgroup")))) {
		parts := strings.SplitN(line, ":", 3)
		path, _, isStep := strings.Cut(parts[len(parts)-1], "/step_")
		if len(parts) != 3 || !isStep {
			continue
		}
		dir, controllers := filepath.Join(root, "sys/fs/cgroup", parts[1], path), strings.Split(parts[1], ",")
		if parts[1] == "" && g.path == "" {
			return cgroup{recording.CgroupV2, path, dir, dir}
		}
		g.method, g.path = recording.CgroupV1, path
		if slices.Contains(controllers, "memory") {
			g.memoryDir = dir
		}
		if slices.Contains(controllers, "cpuacct") {
			g.cpuDir = dir
		}
	}
	return g
}

// memory is anonymous and shared memory. The kernel lists the second under the page cache, but cannot drop it.
func (g cgroup) memory() (size units.Maybe[units.Bytes]) {
	if g.memoryDir == "" {
		return size
	}
	anonymous, shared := "anon ", "shmem "
	if g.method == recording.CgroupV1 { // only the totals include the steps
		anonymous, shared = "total_rss ", "total_shmem "
	}
	stat := readTable(filepath.Join(g.memoryDir, "memory.stat"))
	size, sharedSize := stat.size(anonymous, units.Byte), stat.size(shared, units.Byte)
	return units.KnownIf(size.Or(0)+sharedSize.Or(0), size.IsKnown() && sharedSize.IsKnown())
}

// cpu is the time used so far, that of ended steps included.
func (g cgroup) cpu() (used units.Maybe[units.Seconds]) {
	if g.cpuDir == "" {
		return used
	}
	file, name, perSecond := "cpu.stat", "usage_usec ", units.Seconds(1e6)
	if g.method == recording.CgroupV1 {
		file, name, perSecond = "cpuacct.usage", "", 1e9
	}
	count, known := readTable(filepath.Join(g.cpuDir, file)).number(name).Get()
	return units.KnownIf(units.Seconds(count)/perSecond, known)
}
