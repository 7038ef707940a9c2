package history

import (
	"hash/maphash"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
)

// recordSet finds the records that overlapping dumps repeat. It keeps only their hashes.
type recordSet map[uint64]bool

var recordSeed = maphash.MakeSeed()

func (s recordSet) add(j *job.Job) (isNew bool) {
	type identity struct {
		job.Key
		state   job.State
		elapsed time.Duration
	}
	record := identity{Key: job.Key{Cluster: j.Cluster, ID: j.ID, Submit: j.Submit.Unix()}}
	if !j.State.HasEnded() && s[maphash.Comparable(recordSeed, record)] {
		return false // an older dump's view of a job that has ended since
	}
	if j.Submit.IsZero() || j.ID.Kind == job.Remainder || !j.State.HasEnded() || j.State.MayRunAgain() {
		record = identity{j.Key(), j.State, j.Elapsed.Or(0)} // another record of this job may rightly follow
	}
	hash := maphash.Comparable(recordSeed, record)
	isNew, s[hash] = !s[hash], true
	return isNew
}
