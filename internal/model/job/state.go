package job

import (
	"fmt"
	"slices"
	"strings"
)

// State is Slurm's bare word for the state of a job or step. The empty state is unknown.
type State string

// The states that sfit treats apart.
const (
	Pending     State = "PENDING"
	Running     State = "RUNNING"
	Suspended   State = "SUSPENDED"
	Completing  State = "COMPLETING"
	Completed   State = "COMPLETED"
	Cancelled   State = "CANCELLED"
	Failed      State = "FAILED"
	Timeout     State = "TIMEOUT"
	OutOfMemory State = "OUT_OF_MEMORY"
	NodeFail    State = "NODE_FAIL"
	Preempted   State = "PREEMPTED"
	BootFail    State = "BOOT_FAIL"
	Deadline    State = "DEADLINE"
	Requeued    State = "REQUEUED"
	Resizing    State = "RESIZING"
	Revoked     State = "REVOKED"
)

type stateName struct {
	state State
	code  string
}

// stateNames has the commonest states first, as they are tried and listed.
var stateNames = []stateName{
	{Completed, "CD"}, {Running, "R"}, {Pending, "PD"}, {Failed, "F"}, {Timeout, "TO"}, {OutOfMemory, "OOM"},
	{Cancelled, "CA"}, {NodeFail, "NF"}, {Preempted, "PR"}, {BootFail, "BF"}, {Deadline, "DL"}, {Suspended, "S"},
	{Requeued, "RQ"}, {Resizing, "RS"}, {Revoked, "RV"}, {Completing, "CG"}, {"CONFIGURING", "CF"}, {"STAGE_OUT", "SO"},
	{"REQUEUE_FED", "RF"}, {"REQUEUE_HOLD", "RH"}, {"SPECIAL_EXIT", "SE"}, {"STOPPED", "ST"}, {"RESV_DEL_HOLD", "RD"},
	{"SIGNALING", "SI"}, {"EXPEDITING", "EX"}, {"REQUEUED_CRON", "RC"},
}

// ParseState reads a state or its short code, in any case.
func ParseState(text string) (State, error) {
	upper := strings.ToUpper(text)
	for _, name := range stateNames {
		if upper == string(name.state) || upper == name.code {
			return name.state, nil
		}
	}
	return "", fmt.Errorf(
		"%q is not a job state: use COMPLETED, FAILED, TIMEOUT, OUT_OF_MEMORY, CANCELLED, RUNNING or PENDING", text)
}

// StateStartingWith returns the only state that starts with a cut word, or the unknown state.
func StateStartingWith(prefix string) State {
	var found State
	for _, name := range stateNames {
		if strings.HasPrefix(string(name.state), prefix) {
			if found != "" {
				return ""
			}
			found = name.state
		}
	}
	return found
}

// Compare orders states as they are listed to people, the usual ones first.
func (s State) Compare(other State) int {
	place := func(state State) int {
		return slices.IndexFunc(stateNames, func(name stateName) bool { return name.state == state })
	}
	return place(s) - place(other)
}

// IsWaiting reports whether the job is in the queue.
func (s State) IsWaiting() bool {
	switch s {
	case Pending, "REQUEUE_FED", "REQUEUE_HOLD", "SPECIAL_EXIT", "RESV_DEL_HOLD", "EXPEDITING":
		return true
	default:
		return false
	}
}

// IsActive reports whether the job holds an allocation.
func (s State) IsActive() bool {
	switch s {
	case Running, Suspended, Completing, "CONFIGURING", "STAGE_OUT", "STOPPED", "SIGNALING":
		return true
	default:
		return false
	}
}

// HasEnded reports whether the record is final. In accounting, REQUEUED and RESIZING records are.
func (s State) HasEnded() bool { return s != "" && !s.IsWaiting() && !s.IsActive() }

// IsFailure reports whether the job ended without finishing its work, through no wish of its owner.
func (s State) IsFailure() bool {
	switch s {
	case Failed, Timeout, OutOfMemory, NodeFail, Preempted, BootFail, Deadline:
		return true
	default:
		return false
	}
}

// MayRunAgain reports whether another attempt often follows a record that ended so.
func (s State) MayRunAgain() bool {
	return s == Requeued || s == Resizing || s == NodeFail || s == Preempted || s == BootFail
}

// Exit is how a job's script or a step ended: with a status, or by a signal.
type Exit struct{ Status, Signal int }

func (e Exit) String() string { return fmt.Sprintf("%d:%d", e.Status, e.Signal) }
