package findings

import (
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
)

func failed(s *subject) Finding {
	if s.State != job.Failed || s.RanOutOfMemory() {
		return Finding{}
	}
	return Finding{Code: Failed, Severity: Failure, Cost: s.use.CPUAllocated.Or(0), Version: s.facts.Version()}
}

// MayBeSignal reports whether an exit status may really be a shell's 128 + signal, from which sacct subtracts
// the 128 through 25.05.
func MayBeSignal(status int, version cluster.Version) bool {
	return version <= 2505 && (status == 6 || status == 9 || status == 11 || status == 15)
}
