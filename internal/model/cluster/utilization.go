package cluster

import "github.com/sfit-hpc/sfit/internal/model/units"

// Utilization divides the time of one resource of a cluster. Reported is all of it, and the sum of the others.
type Utilization struct {
	Cluster string
	// Resource is Slurm's name, such as "cpu" or "gres/gpu".
	Resource                                              string
	Allocated, Down, PlannedDown, Idle, Planned, Reported units.Seconds
}

// Charge is the CPU time that sreport has for one user in one account.
type Charge struct {
	Account, User string
	CPU           units.Seconds
}
