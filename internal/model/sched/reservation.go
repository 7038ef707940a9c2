package sched

import "time"

// Reservation sets nodes aside for a time.
type Reservation struct {
	Name, Nodes   string
	Start, End    time.Time
	IsMaintenance bool
}

// Licence is a count of one licence.
type Licence struct {
	Name        string
	Total, Free int
}
