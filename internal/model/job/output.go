package job

import (
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

var outputPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%\d*[%Aajux]`) })

// OutputFile returns the path of the job's output, where the release records it (24.05 and later).
// The parts of the pattern that the record cannot fill are left as they are.
func (j *Job) OutputFile() string {
	name := j.StdOut
	if name == "" {
		return ""
	}
	if strings.Contains(name, `\`) { // a backslash turns sbatch's patterns off, and is dropped
		name = strings.NewReplacer(`\\`, `\`, `\`, "").Replace(name)
	} else {
		name = outputPattern().ReplaceAllStringFunc(name, j.expand)
	}
	if path.IsAbs(name) {
		return name
	}
	return path.Join(j.WorkDir, name)
}

func (j *Job) expand(pattern string) string {
	width, err := strconv.Atoi(pattern[1 : len(pattern)-1])
	if err != nil {
		width = 0
	}
	const widest = 10
	width = min(width, widest)
	switch letter := pattern[len(pattern)-1]; {
	case letter == '%':
		return "%"
	case letter == 'u' && j.User != "":
		return j.User
	case letter == 'x' && j.Name != "":
		return j.Name
	case letter == 'A':
		return fmt.Sprintf("%0*d", width, j.ID.Number)
	case letter == 'a' && j.ID.Kind == Task:
		return fmt.Sprintf("%0*d", width, j.ID.Index)
	case letter == 'j' && j.Raw != 0 && j.ID.Kind != Remainder:
		return fmt.Sprintf("%0*d", width, j.Raw)
	}
	return pattern
}
