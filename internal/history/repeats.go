package history

import (
	"hash/maphash"

	"github.com/sfit-hpc/sfit/internal/job"
)

// recordSet finds the records that overlapping dumps repeat. It keeps only their hashes, in one open table,
// since a map took a tenth of the time of reading a dump.
type recordSet struct {
	slots []uint64
	count int
}

var recordSeed = maphash.MakeSeed()

func (s *recordSet) add(j *job.Job) (isNew bool) {
	if 2*s.count >= len(s.slots) {
		old := s.slots
		s.slots, s.count = make([]uint64, max(2*len(old), 1024)), 0
		for _, hash := range old {
			if hash != 0 {
				s.insert(hash)
			}
		}
	}
	// State and run time tell attempts apart in a file that has no times.
	numbers := [...]int64{int64(j.ID.Number)<<8 | int64(j.ID.Kind), int64(j.ID.Index), j.Submit.Unix(), j.Start.Unix(), int64(j.Elapsed.Or(0))}
	hash := maphash.Comparable(recordSeed, numbers) + 3*maphash.String(recordSeed, j.Cluster) + 5*maphash.String(recordSeed, string(j.State))
	return s.insert(max(hash+7*maphash.String(recordSeed, j.ID.Range), 1))
}

func (s *recordSet) insert(hash uint64) (isNew bool) {
	mask := uint64(len(s.slots) - 1)
	at := hash & mask
	for ; s.slots[at] != 0; at = (at + 1) & mask {
		if s.slots[at] == hash {
			return false
		}
	}
	s.slots[at] = hash
	s.count++
	return true
}
