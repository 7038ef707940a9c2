package ctldlog

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/hostlist"
	"github.com/sfit-hpc/sfit/internal/model/job"
)

// jobLabels come before a job's number, in any case.
var jobLabels = [][]byte{[]byte("JobId="), []byte("StepId="), []byte("job "), []byte("JobId "), []byte("job_id="),
	[]byte("job_id ")}

// jobMatcher finds one job in messages, where Slurm writes JobId=7, JobId=7_2(9), JobId=7_* or JobId=7+1(8).
type jobMatcher struct {
	ref    job.Ref
	number []byte
	tasks  job.Tasks
}

func newJobMatcher(ref job.Ref) jobMatcher {
	return jobMatcher{ref, []byte(ref.Number.String()), ref.Tasks()}
}

func (m *jobMatcher) matches(message []byte) bool {
	for from := 0; ; {
		at := bytes.Index(message[from:], m.number)
		if at < 0 {
			return false
		}
		before, after := message[:from+at], message[from+at+len(m.number):]
		from += at + 1
		if len(after) > 0 && isDigit(after[0]) {
			continue
		}
		if endsInLabel(before) && m.covers(after) || m.ref.Kind == job.Plain && opensRawID(before) {
			return true
		}
	}
}

// covers reads what follows the number. Lines about a whole array are about each of its tasks too.
func (m *jobMatcher) covers(after []byte) bool {
	if m.ref.Kind == job.Plain || len(after) < 2 || after[0] != '_' && after[0] != '+' {
		return true
	}
	digits := after[1 : len(after)-len(bytes.TrimLeft(after[1:], "0123456789"))]
	index, err := strconv.ParseUint(string(digits), 10, 32)
	if m.ref.Kind == job.Component {
		return err == nil && uint32(index) == m.ref.Index
	}
	return err != nil || m.tasks.Contains(uint32(index))
}

func endsInLabel(text []byte) bool {
	for _, label := range jobLabels {
		if len(text) >= len(label) && bytes.EqualFold(text[len(text)-len(label):], label) {
			return true
		}
	}
	return false
}

// opensRawID reports whether the text ends like "JobId=7_2(".
func opensRawID(text []byte) bool {
	id, opens := bytes.CutSuffix(text, []byte("("))
	return opens && endsInLabel(bytes.TrimRight(id, "0123456789_+*"))
}

// nodeMatcher finds nodes in messages, by name or inside a list such as cn[001-004].
type nodeMatcher struct {
	names map[string]bool
	// needles has one text, at least, of any line that names one of the nodes.
	needles [][]byte
}

func newNodeMatcher(names []string) nodeMatcher {
	const mostNames = 3
	m := nodeMatcher{names: map[string]bool{}}
	var needles []string
	for _, name := range names {
		m.names[name] = true
		firstDigit := strings.IndexAny(name, "0123456789")
		if len(names) > mostNames && firstDigit > 0 {
			needles = append(needles, name[:firstDigit])
			continue
		}
		needles = append(needles, name)
		for i := 1; i < len(name); i++ {
			if isDigit(name[i]) && !isDigit(name[i-1]) {
				needles = append(needles, name[:i]+"[")
			}
		}
	}
	slices.Sort(needles)
	for _, needle := range slices.Compact(needles) {
		m.needles = append(m.needles, []byte(needle))
	}
	return m
}

func (m *nodeMatcher) matches(message []byte) bool {
	for _, needle := range m.needles {
		for from := 0; ; {
			at := bytes.Index(message[from:], needle)
			if at < 0 {
				break
			}
			at, from = from+at, from+at+1
			if (at == 0 || !isInName(message[at-1])) && m.holds(hostsAt(message[at:])) {
				return true
			}
		}
	}
	return false
}

func (m *nodeMatcher) holds(hosts []byte) bool {
	if bytes.IndexByte(hosts, '[') < 0 {
		short, _, _ := bytes.Cut(hosts, []byte("."))
		return m.names[string(short)] || m.names[string(bytes.TrimRight(hosts, "."))]
	}
	list := string(bytes.TrimRight(hosts, "."))
	for name := range m.names {
		if hostlist.Contains(list, name) {
			return true
		}
	}
	return false
}

// hostsAt returns the name, with any ranges, at the start of the text.
func hostsAt(text []byte) []byte {
	inside := false
	for i, c := range text {
		if !isInName(c) && c != '[' && (!inside || c != ',' && c != ']') {
			return text[:i]
		}
		inside = c == '[' || inside && c != ']'
	}
	return text
}

func isInName(c byte) bool { return isLetter(c) || isDigit(c) || c == '-' || c == '_' || c == '.' }
