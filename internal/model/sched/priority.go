package sched

import "github.com/sfit-hpc/sfit/internal/model/job"

// Factor is one term of a job's priority.
type Factor int

// The factors, in the order in which they are shown.
const (
	Fairshare Factor = iota
	Age
	JobSize
	PartitionFactor
	QOSFactor
	AssociationFactor
	TRESFactor
	SiteFactor
	// NiceFactor is negative for a job that was made nice.
	NiceFactor
	// FactorCount is the number of factors.
	FactorCount
)

func (f Factor) String() string {
	return [...]string{"fairshare", "age", "size", "partition", "qos", "association", "tres", "site", "nice"}[f]
}

// Priority is the points that each factor adds.
type Priority [FactorCount]int

// PriorityKey names a row of sprio: a job has a priority in each of its partitions.
type PriorityKey struct {
	Raw       job.Number
	Partition string
}
