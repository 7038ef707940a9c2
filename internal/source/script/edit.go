package script

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/sbatch"
)

// Edit is a script with some options set to new values.
type Edit struct {
	script *Script
	lines  []string // the script's own lines, some of them changed
	added  []string // new directives, which follow the last one
}

// Set gives each option its new value: in place where the script has it, and on a new line otherwise.
func (s *Script) Set(options []sbatch.Option) *Edit {
	e := &Edit{script: s, lines: slices.Clone(s.lines)}
	type change struct {
		sbatch.Given
		to string
	}
	var changes []change
	for _, option := range options {
		if given, found := s.last(option.Name); found {
			changes = append(changes, change{given, option.Value})
		} else {
			e.added = append(e.added, directive+" "+option.String()+s.lineEnding())
		}
	}
	// From right to left, so that a change does not move the words still to be changed.
	slices.SortFunc(changes, func(a, b change) int { return cmp.Compare(b.Word, a.Word) })
	for _, c := range changes {
		e.replace(s.words[c.Word], c.Value, c.to)
	}
	if last := s.headerEnd - 1; len(e.added) > 0 && last >= 0 && !strings.HasSuffix(e.lines[last], "\n") {
		e.lines[last] += s.lineEnding()
	}
	return e
}

// last returns the occurrence of an option that sbatch obeys.
func (s *Script) last(name string) (sbatch.Given, bool) {
	for _, given := range slices.Backward(s.Options) {
		if given.Name == name {
			return given, true
		}
	}
	return sbatch.Given{}, false
}

func (s *Script) lineEnding() string {
	if strings.HasSuffix(s.lines[0], "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// replace swaps the value at the end of a word, inside any quotes.
func (e *Edit) replace(w word, old, value string) {
	line := e.lines[w.line]
	written := line[w.start:w.end]
	if at := strings.LastIndex(written, old); at >= 0 {
		written = written[:at] + value + written[at+len(old):]
	} else {
		written = strings.TrimSuffix(w.text, old) + value
	}
	e.lines[w.line] = line[:w.start] + written + line[w.end:]
}

// Text returns the whole new script.
func (e *Edit) Text() string {
	return strings.Join(slices.Insert(slices.Clone(e.lines), e.script.headerEnd, e.added...), "")
}

// IsEmpty reports whether the script stays as it is.
func (e *Edit) IsEmpty() bool { return len(e.added) == 0 && slices.Equal(e.lines, e.script.lines) }

// Diff returns the lines of a unified diff of the script's header, or nothing where the script stays as it is.
func (e *Edit) Diff() []string {
	if e.IsEmpty() {
		return nil
	}
	s := e.script
	// patch takes a hunk without closing context to lie at the end of the file.
	const context = 3
	end := min(s.headerEnd+context, len(s.lines))
	diff := []string{"--- " + s.Path, "+++ " + s.Path, fmt.Sprintf("@@ -1,%d +1,%d @@", end, end+len(e.added))}
	add := func(mark string, lines ...string) {
		for _, line := range lines {
			diff = append(diff, mark+strings.TrimRight(line, "\r\n"))
			if !strings.HasSuffix(line, "\n") {
				diff = append(diff, `\ No newline at end of file`)
			}
		}
	}
	for i, line := range s.lines[:s.headerEnd] {
		if line == e.lines[i] {
			add(" ", line)
		} else {
			add("-", line)
			add("+", e.lines[i])
		}
	}
	add("+", e.added...)
	add(" ", s.lines[s.headerEnd:end]...)
	return diff
}
