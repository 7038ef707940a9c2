package findings

import (
	"github.com/sfit-hpc/sfit/internal/model/job"
)

func timeout(s *subject) Finding {
	if s.State != job.Timeout {
		return Finding{}
	}
	finding := Finding{Code: Timeout, Severity: Failure, Cost: s.use.CPUAllocated.Or(0)}
	if s.Hung() {
		finding.Detail = Hung
	} else if longest, known := s.partition.MaxTime.Get(); known && s.TimeLimit.Or(0) >= longest {
		finding.Detail = AtPartitionLimit
	}
	return finding
}

func signalBeforeLimit(s *subject) Finding {
	if !s.EndedByWarningSignal() {
		return Finding{}
	}
	return Finding{Code: SignalBeforeLimit, Severity: Failure, Cost: s.use.CPUAllocated.Or(0)}
}

func staleRecord(s *subject) Finding {
	if !s.IsRunaway() {
		return Finding{}
	}
	return Finding{Code: StaleRecord, Severity: Remark}
}

func tooShort(s *subject) Finding {
	hasRun := s.Elapsed.IsKnown() && !s.State.IsActive()
	if !hasRun || s.ranLongEnough() || s.facts.Gatherer() == "none" || s.RanOutOfMemory() || s.use.IsMemoryExact() {
		return Finding{}
	}
	finding := Finding{Code: TooShort, Severity: Remark, Interval: s.interval}
	if s.facts.SampleInterval().Or(0) == 0 {
		finding.Detail = AssumedInterval
	}
	return finding
}
