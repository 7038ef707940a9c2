package findings

import (
	"fmt"

	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
)

func failed(s *subject) Finding {
	if s.State != job.Failed || s.RanOutOfMemory() {
		return Finding{}
	}
	output := s.OutputFile()
	if output == "" {
		output = "slurm-" + s.ID.String() + ".out, unless you named another"
	}
	return Finding{
		Code: Failed, Severity: Failure, Cost: s.use.CPUAllocated.Or(0),
		Evidence: "The job " + FailureWords(s.Exit.Or(job.Exit{}), s.facts.Version()) + ".",
		Action:   "The cause should be at the end of its output: " + output + ".",
	}
}

// FailureWords tells a failed job's exit code in words, such as "failed with exit code 127 (a command was not found)".
func FailureWords(exit job.Exit, version cluster.Version) string {
	switch {
	case exit.Signal != 0:
		return fmt.Sprintf("ended by signal %d%s", exit.Signal, aside(signalWords[exit.Signal]))
	case exit.Status != 0:
		return fmt.Sprintf("failed with exit code %d%s", exit.Status, aside(statusMeaning(exit.Status, version)))
	}
	return "failed"
}

var signalWords = map[int]string{
	1: "its terminal closed", 2: "interrupted", 4: "illegal instruction: perhaps built for another processor", 6: "aborted",
	7: "bus error", 8: "arithmetic error", 9: "killed, often for lack of memory", 11: "segmentation fault", 13: "broken pipe",
	15: "asked to stop", 53: "it could not start: check that the output file's directory exists",
}

var statusWords = map[int]string{126: "a command is not executable", 127: "a command was not found"}

// MayBeSignal reports whether an exit status may really be a shell's 128 + signal, from which sacct subtracts
// the 128 through 25.05.
func MayBeSignal(status int, version cluster.Version) bool {
	return version <= 2505 && (status == 6 || status == 9 || status == 11 || status == 15)
}

func statusMeaning(status int, version cluster.Version) string {
	const signalBase = 128
	switch {
	case status > signalBase && signalWords[status-signalBase] != "":
		return signalWords[status-signalBase]
	case MayBeSignal(status, version):
		return fmt.Sprintf("or %d, which Slurm prints the same: %s", status+signalBase, signalWords[status])
	}
	return statusWords[status]
}

func aside(words string) string {
	if words == "" {
		return ""
	}
	return " (" + words + ")"
}
