package job

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/sfit-hpc/sfit/internal/model/hostlist"
)

var outputPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%\d*[%AabJjNnrSstux]`) })

// Streams is where a job's output and errors go, as sbatch's patterns. Either is empty where it is not given.
type Streams struct {
	Output, Errors string
	// SLUID is what %S stands for, where accounting tells it.
	SLUID SLUID
}

// DefaultOutput is the pattern of a job that names none.
func (j *Job) DefaultOutput() string {
	if j.ID.InArray() {
		return "slurm-%A_%a.out"
	}
	return "slurm-%j.out"
}

// OutputFile returns the path of the job's output, where the release records it (24.05 and later).
// The parts of the pattern that the record cannot fill are left as they are.
func (j *Job) OutputFile() string {
	if j.StdOut == "" {
		return ""
	}
	return j.PathOf(j.StdOut, 0)
}

// PathOf fills in one of sbatch's patterns, for the batch script's last attempt.
func (j *Job) PathOf(pattern string, sluid SLUID) string {
	return j.fill(pattern, func(part string) string { return j.expand(part, sluid) })
}

// PathsLike is PathOf with AnyText for what may differ from the record: a node's host name, and the parts that
// only later releases replace.
func (j *Job) PathsLike(pattern string) string {
	return j.fill(pattern, func(part string) string {
		if strings.ContainsAny(part, "NSbr") {
			return AnyText
		}
		return j.expand(part, 0)
	})
}

// AnyText is a wildcard that no path can hold.
const AnyText = "\x00"

// NamedBy reports whether a pattern tells the job from other submissions, and from its array's other tasks.
func (j *Job) NamedBy(pattern string) (namesJob, namesTask bool) {
	var letters string
	j.fill(pattern, func(part string) string {
		letters += part[len(part)-1:]
		return ""
	})
	return strings.ContainsAny(letters, "jJSA"), strings.ContainsAny(letters, "jJSa")
}

func (j *Job) fill(pattern string, expand func(part string) string) string {
	var name string
	if strings.Contains(pattern, `\`) { // a backslash turns sbatch's patterns off, and is dropped
		name = strings.NewReplacer(`\\`, `\`, `\`, "").Replace(pattern)
	} else {
		name = outputPattern().ReplaceAllStringFunc(pattern, expand)
	}
	if path.IsAbs(name) {
		return name
	}
	return path.Join(j.WorkDir, name)
}

func (j *Job) expand(part string, sluid SLUID) string {
	const widest, noTask = 10, 1<<32 - 2
	width, err := strconv.Atoi(part[1 : len(part)-1])
	if err != nil {
		width = 0
	}
	padded := func(number uint64) string { return fmt.Sprintf("%0*d", min(width, widest), number) }
	index, raw := uint64(noTask), j.Raw
	switch j.ID.Kind {
	case Task:
		index = uint64(j.ID.Index)
	case Plain:
		raw = j.ID.Number
	}
	switch letter := part[len(part)-1]; {
	case letter == '%':
		return "%"
	case letter == 'u':
		return cmp.Or(j.User, part)
	case letter == 'x':
		return cmp.Or(j.Name, part)
	case letter == 'A':
		return padded(uint64(j.ID.Number))
	case letter == 's':
		return BatchStep
	case letter == 'n', letter == 't':
		return padded(0)
	case j.ID.Kind == Remainder:
	case letter == 'a':
		return padded(index)
	case letter == 'b':
		return padded(index % 10)
	case letter == 'r':
		return padded(uint64(j.restarts()))
	case letter == 'N':
		return cmp.Or(j.batchHost(), part)
	case letter == 'S' && sluid != 0:
		return sluid.String()
	case letter != 'S' && raw != 0: // %J adds no step for a batch script
		return padded(uint64(raw))
	}
	return part
}

func (j *Job) restarts() (count int) {
	for _, attempt := range j.Earlier {
		if attempt.State != Resizing {
			count++
		}
	}
	return count
}

func (j *Job) batchHost() string {
	list := j.NodeList
	if batch := j.Step(BatchStep); batch != nil {
		list = cmp.Or(batch.NodeList, list)
	}
	nodes, err := hostlist.Expand(list)
	if err != nil || len(nodes) == 0 {
		return ""
	}
	return nodes[0]
}
