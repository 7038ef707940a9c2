package sampler

import (
	"slices"
	"strings"

	"github.com/prometheus/procfs"
)

// Membership is what Slurm puts into the environment of each of a job's tasks on one node.
type Membership struct {
	JobID, Node string
	// Conf tells apart the jobs of two clusters that share a host.
	Conf string
}

func (m Membership) includes(p procfs.Proc) bool {
	settings, err := p.Environ()
	isOtherCluster := func(setting string) bool {
		conf, isConf := strings.CutPrefix(setting, "SLURM_CONF=")
		return isConf && m.Conf != "" && conf != m.Conf
	}
	return err == nil && slices.Contains(settings, "SLURM_JOB_ID="+m.JobID) &&
		slices.Contains(settings, "SLURMD_NODENAME="+m.Node) && !slices.ContainsFunc(settings, isOtherCluster)
}

// Leader is the job's script, or the task of a step: what the recorder lives as long as.
type Leader struct {
	PID int
	// Started tells it from a later process with the same id.
	Started uint64
}

// LeaderOf returns the highest of a process's ancestors that is in the job, or else the process itself.
func (m Membership) LeaderOf(pid int) (leader Leader, err error) {
	for {
		p, err := procfs.NewProc(pid)
		if leader.PID != 0 && (err != nil || !m.includes(p)) {
			return leader, nil //nolint:nilerr // a site may hide other users' processes
		} else if err != nil {
			return leader, err
		}
		stat, err := p.Stat()
		if err != nil {
			return leader, err
		}
		leader, pid = Leader{pid, stat.Starttime}, stat.PPID
	}
}

// IsAlive reports whether the leader still runs.
func (l Leader) IsAlive() bool {
	p, err := procfs.NewProc(l.PID)
	if err != nil {
		return false
	}
	stat, err := p.Stat()
	return err == nil && stat.Starttime == l.Started && stat.State != "Z"
}
