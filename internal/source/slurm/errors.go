package slurm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
)

// The kinds of failure, for errors.Is.
var (
	ErrNotInstalled    = errors.New("not installed")
	ErrNoConfiguration = errors.New("no Slurm configuration")
	ErrAccountingOff   = errors.New("accounting is off")
	ErrDown            = errors.New("daemon is down")
	ErrNoAnswer        = errors.New("no answer in time")
	ErrWindowTooWide   = errors.New("window refused")
	ErrDenied          = errors.New("permission denied")
	ErrUnknownJob      = errors.New("unknown job")
	ErrUnknownName     = errors.New("unknown user, QOS or cluster")
)

// Error is a command that failed. Its message is one line that says what to do.
type Error struct {
	Command string
	// Kind is one of this package's kinds, or else the command's own error.
	Kind error
	// Said is the line of the command's stderr that best tells the cause.
	Said string
}

func (e *Error) Unwrap() error { return e.Kind }

func (e *Error) Error() string {
	const withoutSlurm = ", or use --from FILE or --demo"
	daemon := daemonOf(e.Command)
	switch {
	case e.is(ErrNotInstalled) && daemon != "":
		return e.Command + " was not found: run sfit on a cluster's login node (try `module load slurm`)" + withoutSlurm
	case e.is(ErrNotInstalled):
		return e.Command + " was not found: install it, or add its directory to PATH"
	case e.is(ErrNoConfiguration):
		return "Slurm's configuration was not found: check SLURM_CONF, run sfit on a login node" + withoutSlurm
	case e.is(ErrAccountingOff):
		return "this cluster keeps no accounting, so ended jobs leave no record: ask your administrator to turn on slurmdbd"
	case e.is(ErrDown) && strings.Contains(strings.ToLower(e.Said), mungeIsDown):
		return "munged, which proves to Slurm who you are, does not answer on this host: " +
			"try another login node, and tell your administrator"
	case e.is(ErrDown) && daemon != "":
		return daemon + " cannot be reached: try again in a few minutes, and tell your administrator if it lasts"
	case e.is(ErrNoAnswer):
		return fmt.Sprintf("%s did not answer in time: try again later, or allow longer with --timeout 60s",
			cmp.Or(daemon, e.Command))
	case e.is(ErrWindowTooWide):
		return "Slurm refused so long a window (the site limits queries): ask for less, such as --since 1d"
	case e.is(ErrUnknownName):
		return unknownName(e.Said)
	case e.is(ErrDenied):
		return fmt.Sprintf("Slurm does not allow you this (%s: %s): ask your administrator", e.Command, e.Said)
	case e.Said != "":
		return e.Command + " failed: " + e.Said
	}
	return fmt.Sprintf("%s failed: %v", e.Command, e.Kind)
}

func unknownName(said string) string {
	if _, login, isUser := strings.Cut(said, "user id: "); isUser {
		return "there is no user " + login + " on this host: check the spelling"
	}
	if strings.Contains(said, "qos") {
		return "there is no such QOS: `sacctmgr show qos` lists them"
	}
	return "that cluster is unknown, or does not answer: `sacctmgr show clusters` lists them"
}

func (e *Error) is(kind error) bool { return errors.Is(e.Kind, kind) }

// daemonOf names who answers a command, or nobody if it is not Slurm's.
func daemonOf(command string) string {
	switch command {
	case "sacct", "sacctmgr", "sreport":
		return "Slurm's accounting (slurmdbd)"
	case "squeue", "sstat", "scontrol", "sinfo", "sprio", "sshare", "sbatch", "srun", "sdiag":
		return "Slurm's controller (slurmctld)"
	}
	return ""
}

const mungeIsDown = "munge encode failed"

// symptoms maps Slurm's messages to kinds of failure, the most telling first.
var symptoms = []struct {
	text string
	kind error
}{
	{"accounting storage is disabled", ErrAccountingOff},
	{"not running a supported accounting_storage", ErrAccountingOff},
	{"could not establish a configuration source", ErrNoConfiguration},
	{"unable to process configuration file", ErrNoConfiguration},
	{"too wide of a date range", ErrWindowTooWide},
	{"query result exceeds size limit", ErrWindowTooWide},
	{mungeIsDown, ErrDown},
	{"timed out", ErrNoAnswer},
	{"unable to contact slurm controller", ErrDown},
	{"connection refused", ErrDown},
	{"problem talking to the database", ErrDown},
	{"failed to open persistent connection", ErrDown},
	{"unable to connect to database", ErrDown},
	{"permission denied", ErrDenied},
	{"invalid user id: ", ErrUnknownName},
	{"problem processing qos list", ErrUnknownName},
	{"invalid entry for --cluster", ErrUnknownName},
	{"invalid user id", ErrDenied},
	{"invalid job id", ErrUnknownJob},
}

// failure explains a command's error, and is nil if there was none. An interruption is returned as it is.
func failure(command Command, stderr string, err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	explained := &Error{Command: command.Name, Kind: err}
	lines := strings.Split(strings.TrimSpace(stderr), "\n")
	explained.Said = withoutPrefix(lines[len(lines)-1], command.Name)
	if errors.Is(err, context.DeadlineExceeded) {
		explained.Kind = ErrNoAnswer
	}
	for _, symptom := range symptoms {
		for _, line := range lines {
			if strings.Contains(strings.ToLower(line), symptom.text) {
				explained.Kind, explained.Said = symptom.kind, withoutPrefix(line, command.Name)
				return explained
			}
		}
	}
	return explained
}

func withoutPrefix(line, program string) string {
	return strings.TrimPrefix(strings.TrimPrefix(strings.TrimSpace(line), program+": "), "error: ")
}
