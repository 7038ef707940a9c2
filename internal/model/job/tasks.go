package job

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
)

// MaxTasks is the largest array that sfit reads. Slurm's own MaxArraySize stops at 4,000,001.
const MaxTasks = 5_000_000

// ErrTooManyTasks refuses an array past MaxTasks.
var ErrTooManyTasks = fmt.Errorf("more than %d array tasks, which is sfit's limit", MaxTasks)

var errTasks = errors.New("not a list of array tasks such as 1-5,8")

// Tasks is a set of array indexes, as ascending ranges that do not overlap.
type Tasks []span

type span struct{ first, last, stride uint32 }

// ParseTasks reads "1-5,8", "0-98:2" or "3-40%2". The part after % is a throttle, and selects nothing.
func ParseTasks(text string) (Tasks, error) {
	list, _, _ := strings.Cut(text, "%")
	var tasks Tasks
	ordered, count := true, 0
	for part := range strings.SplitSeq(list, ",") {
		next, err := parseSpan(part)
		if err != nil {
			return nil, err
		}
		count += next.count()
		if count > MaxTasks {
			return nil, ErrTooManyTasks
		}
		ordered = ordered && (len(tasks) == 0 || tasks[len(tasks)-1].last < next.first)
		tasks = append(tasks, next)
	}
	if !ordered {
		return TasksOf(slices.Collect(tasks.All())), nil
	}
	return tasks, nil
}

func parseSpan(text string) (span, error) {
	bounds, stride, hasStride := strings.Cut(text, ":")
	first, last, isRange := strings.Cut(bounds, "-")
	if !isRange {
		last = first
	}
	if !hasStride {
		stride = "1"
	}
	var numbers [3]uint32
	for i, part := range [...]string{first, last, stride} {
		number, err := strconv.ParseUint(part, 10, 31)
		if err != nil {
			return span{}, errTasks
		}
		numbers[i] = uint32(number)
	}
	s := span{numbers[0], numbers[1], numbers[2]}
	if s.first > s.last || s.stride == 0 {
		return span{}, errTasks
	}
	s.last -= (s.last - s.first) % s.stride
	return s, nil
}

func (s span) count() int { return int((s.last-s.first)/s.stride) + 1 }

// TasksOf makes a set of the given indexes, which it sorts in place.
func TasksOf(indexes []uint32) Tasks {
	const shortestStridedRun = 4 // fewer read better as a list
	slices.Sort(indexes)
	indexes = slices.Compact(indexes)
	var tasks Tasks
	for len(indexes) > 0 {
		run, stride := 1, uint32(1)
		if len(indexes) > 1 {
			stride = indexes[1] - indexes[0]
		}
		for run < len(indexes) && indexes[run]-indexes[run-1] == stride {
			run++
		}
		if stride > 1 && run < shortestStridedRun {
			run, stride = 1, 1
		}
		tasks = append(tasks, span{indexes[0], indexes[run-1], stride})
		indexes = indexes[run:]
	}
	return tasks
}

// Count returns the size of the set.
func (t Tasks) Count() int {
	count := 0
	for _, s := range t {
		count += s.count()
	}
	return count
}

// Contains reports whether an index is in the set.
func (t Tasks) Contains(index uint32) bool {
	at, _ := slices.BinarySearchFunc(t, index, func(s span, index uint32) int { return cmp.Compare(s.last, index) })
	return at < len(t) && index >= t[at].first && (index-t[at].first)%t[at].stride == 0
}

// All yields each index.
func (t Tasks) All() iter.Seq[uint32] {
	return func(yield func(uint32) bool) {
		for _, s := range t {
			for i := range s.count() {
				if !yield(s.first + uint32(i)*s.stride) {
					return
				}
			}
		}
	}
}

// Intersect returns the tasks that are in both sets.
func (t Tasks) Intersect(other Tasks) Tasks {
	var both []uint32
	for index := range t.All() {
		if other.Contains(index) {
			both = append(both, index)
		}
	}
	return TasksOf(both)
}

// String writes the set as sbatch --array takes it.
func (t Tasks) String() string {
	parts := make([]string, len(t))
	for i, s := range t {
		switch {
		case s.first == s.last:
			parts[i] = strconv.FormatUint(uint64(s.first), 10)
		case s.stride == 1:
			parts[i] = fmt.Sprintf("%d-%d", s.first, s.last)
		default:
			parts[i] = fmt.Sprintf("%d-%d:%d", s.first, s.last, s.stride)
		}
	}
	return strings.Join(parts, ",")
}

// WithoutStrides writes the set as scontrol takes it: 1,3,5 and never 1-5:2.
func (t Tasks) WithoutStrides() string {
	var plain Tasks
	for _, s := range t {
		if s.stride == 1 {
			plain = append(plain, s)
			continue
		}
		for index := range (Tasks{s}).All() {
			plain = append(plain, span{index, index, 1})
		}
	}
	return plain.String()
}
