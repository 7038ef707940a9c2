package history

import (
	"hash/maphash"

	"github.com/sfit-hpc/sfit/internal/model/job"
)

// recordSet finds the records that overlapping dumps repeat. It keeps only their hashes, in one open table,
// since a map took a tenth of the time of reading a dump.
type recordSet struct {
	slots []uint64
	count int
}

var recordSeed = maphash.MakeSeed()

func (s *recordSet) add(j *job.Job) (isNew bool) {
	if 4*s.count >= 3*len(s.slots) {
		old := s.slots
		s.slots, s.count = make([]uint64, max(2*len(old), 1024)), 0
		clear(s.slots) // a new page that is read before it is written faults twice
		for _, hash := range old {
			if hash != 0 {
				s.insert(hash)
			}
		}
	}
	numbers := [...]int64{int64(j.ID.Number)<<8 | int64(j.ID.Kind), int64(j.ID.Index), j.Submit.Unix()}
	hash := maphash.Comparable(recordSeed, numbers) + 3*maphash.String(recordSeed, j.Cluster)
	if j.Submit.IsZero() || j.ID.Kind == job.Remainder || !j.State.HasEnded() || j.State.MayRunAgain() {
		if s.slots[s.place(max(hash, 1))] != 0 && !j.State.HasEnded() {
			return false // an older dump's view of a job that has ended since
		}
		// Another record of this job may rightly follow.
		hash += maphash.Comparable(recordSeed, [...]string{string(j.State), j.ID.Range}) +
			maphash.Comparable(recordSeed, [...]int64{j.Start.Unix(), int64(j.Elapsed.Or(0))})
	}
	return s.insert(max(hash, 1))
}

// place returns the slot that has the hash, or the empty one where it belongs.
func (s *recordSet) place(hash uint64) uint64 {
	mask := uint64(len(s.slots) - 1)
	at := hash & mask
	for s.slots[at] != 0 && s.slots[at] != hash {
		at = (at + 1) & mask
	}
	return at
}

func (s *recordSet) insert(hash uint64) (isNew bool) {
	at := s.place(hash)
	if isNew = s.slots[at] == 0; isNew {
		s.slots[at] = hash
		s.count++
	}
	return isNew
}
