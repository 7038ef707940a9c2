package sched

import (
	"time"

	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Trial is what `sbatch --test-only` answers.
type Trial struct {
	// Refusal has Slurm's own lines, and is empty if it found a place for the job.
	Refusal []string
	// IsBarred says that the refusal is of the user, the account or the QOS, whatever the job's size.
	// HasNoNodes says that no nodes suit it now, which Slurm also answers where they are only out of service.
	IsBarred, HasNoNodes bool

	Partition string
	Start     time.Time
	CPUs      units.Maybe[int]
}

// IsRefused reports whether Slurm found no place for the job.
func (t *Trial) IsRefused() bool { return len(t.Refusal) > 0 }
