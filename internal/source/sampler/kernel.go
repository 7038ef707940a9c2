package sampler

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/sfit-hpc/sfit/internal/model/units"
)

// table is one of the kernel's files that have a name and a number on each line. One that cannot be read is empty.
type table []byte

// readTable makes three system calls where os.ReadFile makes ten, and those are most of the recorder's cost.
// The kernel gives each of these files in one read.
func readTable(path string) table {
	file, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil
	}
	defer unix.Close(file) //nolint:errcheck // it was only read
	var buffer [8 << 10]byte
	buffer[0] = '\n'
	size, err := unix.Read(file, buffer[1:])
	if err != nil {
		return nil
	}
	return slices.Clone(buffer[:1+size])
}

// number returns the one after a name, which includes what separates them.
func (t table) number(name string) units.Maybe[int64] {
	_, rest, _ := bytes.Cut(t, []byte("\n"+name))
	line, _, _ := bytes.Cut(rest, []byte("\n"))
	value, err := strconv.ParseInt(string(bytes.Trim(line, " \tkB")), 10, 64)
	return units.KnownIf(value, err == nil)
}

func (t table) size(name string, unit units.Bytes) units.Maybe[units.Bytes] {
	value, known := t.number(name).Get()
	return units.KnownIf(units.Bytes(value)*unit, known)
}

// stat is what the sampler needs of /proc/PID/stat.
type stat struct {
	name, state          string
	parent, flags, pages int
	ownTicks, childTicks int64
	started              uint64
}

// readStat takes the fields by their numbers in proc(5). They follow the last bracket, since a name may hold any.
func readStat(dir string) (s stat, ok bool) {
	text := string(readTable(dir + "/stat"))
	from, to := strings.IndexByte(text, '('), strings.LastIndexByte(text, ')')
	fields := strings.SplitN(text[to+1:], " ", 24)
	if from < 0 || to < from || len(fields) < 24 {
		return s, false
	}
	ok = true
	field := func(number int) int64 {
		value, err := strconv.ParseInt(fields[number-2], 10, 64)
		ok = ok && err == nil
		return value
	}
	s = stat{
		name: text[from+1 : to], state: fields[1], parent: int(field(4)), flags: int(field(9)), pages: int(field(24)),
		ownTicks: field(14) + field(15), childTicks: field(16) + field(17), started: uint64(field(22)),
	}
	return s, ok
}
