package sched

import (
	"time"

	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Reservation sets nodes aside for a time.
type Reservation struct {
	Name, Nodes   string
	Start, End    time.Time
	IsMaintenance bool
	// CPUs are fewer than its nodes have, where it takes only some of their cores.
	CPUs units.Maybe[int]
}

// Licence is a count of one licence.
type Licence struct {
	Name        string
	Total, Free int
}
