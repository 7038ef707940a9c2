package cluster

// Role is what Slurm's accounting lets a person see besides their own jobs.
type Role struct {
	// IsOperator is set for an AdminLevel of Operator or Administrator.
	IsOperator bool
	// Coordinates lists accounts, with those below them.
	Coordinates []string
}
