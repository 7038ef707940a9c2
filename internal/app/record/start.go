package record

import (
	"errors"
	"fmt"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sfit-hpc/sfit/internal/source/sampler"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// Request is what a recorder is told.
type Request struct {
	Dir, Cluster string
	// Interval is zero for the default.
	Interval time.Duration
	// Leader is zero for a recorder that is a step of its own, which Slurm ends with the job.
	Leader sampler.Leader
}

// commandLine starts a recorder.
func (r Request) commandLine() ([]string, error) {
	program, err := os.Executable()
	return []string{
		program, "record", "--here", "--dir=" + r.Dir, "--for-cluster=" + r.Cluster, "--interval=" + r.Interval.String(),
		fmt.Sprint("--leader=", r.Leader.PID), fmt.Sprint("--leader-started=", r.Leader.Started),
	}, err
}

// Start leaves a recorder running until the job's script ends, and returns at once.
func Start(request Request) error {
	at, err := here()
	if err != nil || !isChosen() {
		return err
	}
	if request.Dir == "" {
		return errors.New("there is no home folder to write to: set XDG_STATE_HOME")
	}
	// Checked here too, since a step's recorder has nowhere to say it.
	if err := os.MkdirAll(request.Dir, 0o700); err != nil {
		return err
	}
	if err := unix.Access(request.Dir, unix.W_OK); err != nil {
		return fmt.Errorf("%s: %w", request.Dir, err)
	}
	request.Cluster, request.Interval = os.Getenv("SLURM_CLUSTER_NAME"), intervalOr(request.Interval)
	if request.Leader, err = at.LeaderOf(os.Getpid()); err != nil {
		return err
	}
	words, err := request.commandLine()
	if err != nil {
		return err
	}
	return slurm.Detach(words)
}
