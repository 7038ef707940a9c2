package findings

import (
	"fmt"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

func timeout(s *subject) Finding {
	if s.State != job.Timeout {
		return Finding{}
	}
	evidence := "Slurm stopped the job at its time limit"
	if limit, known := s.TimeLimit.Get(); known {
		evidence += " of " + units.FormatDuration(limit)
	}
	action := "Ask for more with --time, or save checkpoints to continue from."
	switch longest, known := s.partition.MaxTime.Get(); {
	case s.Hung():
		action = "More time is unlikely to help, since it was idle."
	case known && s.TimeLimit.Or(0) >= longest:
		action = "That is the most that the partition allows: save checkpoints to continue from, or use another partition."
	}
	return Finding{Code: Timeout, Severity: Failure, Cost: s.use.CPUAllocated.Or(0), Evidence: evidence + ".", Action: action}
}

func staleRecord(s *subject) Finding {
	if !s.IsRunaway() {
		return Finding{}
	}
	return Finding{
		Code: StaleRecord, Severity: Remark,
		Evidence: "The job is far past its time limit, so accounting has probably missed its end, and its hours are too high.",
		Action:   "If squeue does not list it, ask your administrator to run `sacctmgr show runawayjobs`.",
	}
}

func tooShort(s *subject) Finding {
	if !s.Elapsed.IsKnown() || s.ranLongEnough() || s.facts.Gatherer() == "none" || s.RanOutOfMemory() || s.State.IsActive() {
		return Finding{}
	}
	every := "usually every " + units.FormatDuration(s.interval)
	if s.facts.SampleInterval().Or(0) > 0 {
		every = "every " + units.FormatDuration(s.interval)
	}
	outcome := "its real peak may be higher"
	if !s.use.MemoryPeak.IsKnown() {
		outcome = "its peak is unknown"
	}
	return Finding{
		Code: TooShort, Severity: Remark,
		Evidence: fmt.Sprintf("The job was too short to judge: Slurm samples memory %s, so %s.", every, outcome),
		Action:   "Size the request from a longer run.",
	}
}
