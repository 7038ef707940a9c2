package findings

import (
	"cmp"

	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

func failed(s *subject) Finding {
	if s.State != job.Failed || s.RanOutOfMemory() || s.EndedByWarningSignal() {
		return Finding{}
	}
	return Finding{Code: Failed, Severity: Failure, Cost: s.use.CPUAllocated.Or(0), Version: s.facts.Version()}
}

func failedStep(s *subject) Finding {
	if !s.CompletedWithFailedStep() || s.EndedByWarningSignal() {
		return Finding{}
	}
	finding := Finding{Code: FailedStep, Severity: Failure, Version: s.facts.Version()}
	for _, step := range s.FailedSteps() {
		finding.Cost += units.Times(step.Allocated.CPUs.Or(1), step.Elapsed.Or(0))
		finding.Step = cmp.Or(finding.Step, step) // later ones often fail because of the first
	}
	return finding
}

// MayBeSignal reports whether an exit status may really be a shell's 128 + signal, from which sacct subtracts
// the 128 through 25.05.
func MayBeSignal(status int, version cluster.Version) bool {
	return version <= 2505 && (status == 6 || status == 9 || status == 11 || status == 15)
}
