package history

import (
	"iter"
	"maps"
	"slices"

	"github.com/sfit-hpc/sfit/internal/model/job"
)

// withoutRepeats passes records on, but holds those of an entangled number until its last row has come, and then
// yields the best copy of each. It adds the copies that it leaves out to repeats.
func withoutRepeats(
	records iter.Seq2[*job.Job, error], entangled map[job.Number]int, repeats *int,
) iter.Seq2[*job.Job, error] {
	return func(yield func(*job.Job, error) bool) {
		held := map[job.Number][]*job.Job{}
		release := func(number job.Number) bool {
			distinct, copies := job.Distinct(held[number])
			delete(held, number)
			*repeats += copies
			return !slices.ContainsFunc(distinct, func(j *job.Job) bool { return !yield(j, nil) })
		}
		for record, err := range records {
			if err != nil || entangled[record.ID.Number] == 0 {
				if !yield(record, err) || err != nil {
					return
				}
				continue
			}
			number := record.ID.Number
			held[number] = append(held[number], record)
			if len(held[number]) == entangled[number] && !release(number) {
				return
			}
		}
		for _, number := range slices.Sorted(maps.Keys(held)) {
			if !release(number) {
				return
			}
		}
	}
}
