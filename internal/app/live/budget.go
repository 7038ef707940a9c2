package live

import (
	"context"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

const (
	// requestsPerSecond keeps any minute under half of the two a second that a rate-limited site allows each user.
	// The margin is for the refresh at that minute's end.
	requestsPerSecond = 0.85
	// sampleCost is what sstat asks of the controller for each job.
	sampleCost = 3
)

// requestsOf has the controller requests that each command makes, as sdiag counts them.
var requestsOf = map[string]float64{
	"squeue": 3, "sstat": sampleCost, "srun": 4, "sinfo": 3, "sprio": 4, "scontrol": 1, "sshare": 1,
}

// Budget is a slurm.Runner that keeps account of the requests that reach the controller. It delays nothing:
// whatever the user asks for is paid back by sampling less.
type Budget struct {
	runner slurm.Runner
	now    func() time.Time
	most   float64

	mutex   sync.Mutex
	balance float64
	counted time.Time
}

// NewBudget starts with what the first interval earns, and never saves up much more.
func NewBudget(runner slurm.Runner, now func() time.Time, interval time.Duration) *Budget {
	earned := requestsPerSecond * interval.Seconds()
	first := min(earned, requestsPerSecond*DefaultInterval.Seconds())
	return &Budget{runner: runner, now: now, most: earned + sampleCost, balance: first, counted: now()}
}

// Run implements slurm.Runner.
func (b *Budget) Run(ctx context.Context, command slurm.Command, stdout io.Writer) (string, error) {
	cost := requestsOf[command.Name]
	if slices.Contains(command.Args, "--local") {
		cost-- // it does not ask about a federation
	}
	b.spend(cost)
	return b.runner.Run(ctx, command, stdout)
}

// spend returns what is left, which is negative after a loan.
func (b *Budget) spend(requests float64) float64 {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	now := b.now()
	b.balance = min(b.balance+max(now.Sub(b.counted).Seconds(), 0)*requestsPerSecond, b.most) - requests
	b.counted = now
	return b.balance
}

// samples returns how many calls of sstat can be paid for, with a loan of so many.
func (b *Budget) samples(loan int) int {
	const mostAtOnce = 8 // within the burst of 30 requests that a rate-limited site allows
	return min(max(int(b.spend(0)+float64(loan*sampleCost))/sampleCost, 0), mostAtOnce)
}
