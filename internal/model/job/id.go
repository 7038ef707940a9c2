package job

import (
	"cmp"
	"errors"
	"math"
	"strconv"
	"strings"
)

// Number is the number that Slurm gives each job, array task and component: sacct's JobIDRaw.
type Number uint32

func (n Number) String() string { return strconv.FormatUint(uint64(n), 10) }

// Kind tells what a record stands for.
type Kind uint8

// The kinds of id.
const (
	Plain     Kind = iota // 123
	Task                  // 123_4
	Remainder             // 123_[5-9%2]: one record for all the tasks that never started
	Component             // 123+1, of a heterogeneous job
)

// ID is a job id as sacct's JobID prints it.
type ID struct {
	// Number is the job's own number, or that of its array or heterogeneous job.
	Number Number
	Kind   Kind
	// Index is the task's or component's place.
	Index uint32
	// Range is the text between a Remainder's brackets.
	Range string
}

var errID = errors.New("not a job id")

// ParseID reads 123, 123_4, 123_[5-9%2] or 123+1.
func ParseID(text string) (ID, error) {
	end, number := 0, uint64(0)
	for ; end < len(text) && text[end] >= '0' && text[end] <= '9' && number <= math.MaxUint32; end++ {
		number = number*10 + uint64(text[end]-'0')
	}
	if number == 0 || number > math.MaxUint32 {
		return ID{}, errID
	}
	id, rest := ID{Number: Number(number)}, text[end:]
	switch {
	case rest == "":
		return id, nil
	case strings.HasPrefix(rest, "_[") && strings.HasSuffix(rest, "]"):
		id.Kind, id.Range = Remainder, rest[2:len(rest)-1]
		_, err := ParseTasks(id.Range)
		return id, err
	case rest[0] == '_':
		id.Kind = Task
	case rest[0] == '+':
		id.Kind = Component
	default:
		return ID{}, errID
	}
	index, err := strconv.ParseUint(rest[1:], 10, 32)
	if err != nil {
		return ID{}, errID
	}
	id.Index = uint32(index)
	return id, nil
}

func (id ID) String() string {
	switch id.Kind {
	case Task:
		return id.Number.String() + "_" + strconv.FormatUint(uint64(id.Index), 10)
	case Remainder:
		return id.Number.String() + "_[" + id.Range + "]"
	case Component:
		return id.Number.String() + "+" + strconv.FormatUint(uint64(id.Index), 10)
	default:
		return id.Number.String()
	}
}

// InArray reports whether the id is one or more tasks of an array.
func (id ID) InArray() bool { return id.Kind == Task || id.Kind == Remainder }

// Tasks returns the array tasks that the id stands for.
func (id ID) Tasks() Tasks {
	if id.Kind == Task {
		return Tasks{{id.Index, id.Index, 1}}
	}
	tasks, err := ParseTasks(id.Range)
	if err != nil {
		return nil // not an array: ParseID has checked every Remainder's range
	}
	return tasks
}

// Count is the number of jobs that the id stands for.
func (id ID) Count() int {
	if id.Kind == Remainder {
		return id.Tasks().Count()
	}
	return 1
}

// Compare orders ids by number, then by task or component, with the waiting tasks last.
func (id ID) Compare(other ID) int {
	return cmp.Or(cmp.Compare(id.Number, other.Number), cmp.Compare(id.Kind, other.Kind),
		cmp.Compare(id.Index, other.Index))
}
