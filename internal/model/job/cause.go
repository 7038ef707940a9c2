package job

import "strings"

// Cause is why a job left its work undone. It decides the request with which the job is run again.
type Cause string

// The causes. A job that completed, or has not ended, has none.
const (
	NoCause         Cause = ""
	LackOfMemory    Cause = "memory"
	LackOfTime      Cause = "time"
	LostNode        Cause = "node"
	OwnError        Cause = "error"
	StoppedByPerson Cause = "cancelled"
)

// Causes lists them in the order in which they are told.
var Causes = []Cause{LackOfMemory, LackOfTime, LostNode, OwnError, StoppedByPerson}

// Cause returns why the job left its work undone.
func (j *Job) Cause() Cause {
	switch {
	case !j.State.HasEnded():
		return NoCause
	case j.RanOutOfMemory():
		return LackOfMemory
	case j.Hung(): // more time would only be wasted too
		return OwnError
	case j.State == Timeout, j.State == Failed && j.EndedByWarningSignal():
		return LackOfTime
	case j.State == NodeFail, j.State == BootFail, j.State == Preempted:
		return LostNode
	case j.State == Cancelled:
		return StoppedByPerson
	case j.State.IsFailure():
		return OwnError
	}
	return NoCause
}

// IsKill reports whether Slurm ended the job, rather than its program or a person.
func (c Cause) IsKill() bool { return c == LackOfMemory || c == LackOfTime || c == LostNode }

// HelperPrefix starts the name of each small job that sfit submits to resize or retry others.
const HelperPrefix = "sfit-helper-"

// IsHelper reports whether the job is one of those.
func (j *Job) IsHelper() bool { return strings.HasPrefix(j.Name, HelperPrefix) }
