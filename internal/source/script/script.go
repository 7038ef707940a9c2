// Package script reads the #SBATCH lines of a batch script as sbatch does, and rewrites their values without
// touching any other byte.
package script

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/sbatch"
)

const (
	directive = "#SBATCH"
	// oldDirective is still obeyed, with a complaint.
	oldDirective  = "#SLURM"
	byteOrderMark = "\ufeff"
)

// ErrNotScript marks a file that sbatch would not take for a script at all.
var ErrNotScript = errors.New("not a batch script: it must be text that starts with #! or has #SBATCH lines")

// Script is a batch script with the place of each of its options.
type Script struct {
	Path    string
	Request sbatch.Request
	// Options has every option that sbatch reads, in order, each with its line.
	Options []sbatch.Given
	// Warnings tell of what sbatch will read otherwise than the author meant.
	Warnings []string

	lines []string // each with its line ending
	words []word
	// headerEnd is the number of lines up to the last directive: new ones go there.
	headerEnd int
}

// word is one word of a directive, without its quotes, and its place in the line.
type word struct {
	text             string
	line, start, end int
}

// Parse reads a script's text. The path gives the job its default name.
func Parse(path, text string) (*Script, error) {
	hasShebang := strings.HasPrefix(strings.TrimPrefix(text, byteOrderMark), "#!")
	if strings.Contains(text, "\x00") || !hasShebang && !strings.Contains(text, directive) {
		return nil, fmt.Errorf("%s is %w", path, ErrNotScript)
	}
	s := &Script{Path: path, Request: sbatch.Request{Name: filepath.Base(path), Command: []string{path}, Complete: true}}
	for line := range strings.Lines(text) {
		s.lines = append(s.lines, line)
	}
	if hasShebang {
		s.headerEnd = 1
	}
	if err := s.scan(); err != nil {
		return nil, err
	}
	if strings.Contains(text, "\r\n") {
		s.warn("it has Windows line endings, which sbatch refuses: run dos2unix on it")
	}
	err := s.readOptions()
	s.warnOfOtherDirectives()
	return s, err
}

// scan collects the words of the directives, which sbatch reads only up to the first command.
func (s *Script) scan() error {
	mpiLauncher := regexp.MustCompile(`\b(mpirun|mpiexec)\b`)
	inHeader := true
	for i, line := range s.lines {
		text := strings.TrimSpace(strings.TrimPrefix(line, byteOrderMark))
		start := len(line) - len(strings.TrimPrefix(line, byteOrderMark))
		mark := directive
		if strings.HasPrefix(text, oldDirective) {
			mark = oldDirective
		}
		switch {
		case inHeader && strings.HasPrefix(line[start:], mark):
			words, err := splitWords(line, i, start+len(mark))
			if err != nil {
				return fmt.Errorf("%s line %d: %w", s.Path, i+1, err)
			}
			s.words, s.headerEnd = append(s.words, words...), i+1
		case strings.HasPrefix(text, directive) && inHeader:
			s.warn("sbatch ignores line %d: #SBATCH must start the line", i+1)
		case strings.HasPrefix(text, directive):
			s.warn("sbatch ignores line %d: #SBATCH must come before the first command", i+1)
		case text != "" && text[0] != '#':
			inHeader = false
			s.Request.UsesMPI = s.Request.UsesMPI || mpiLauncher.MatchString(text)
		}
	}
	return nil
}

func (s *Script) warn(format string, args ...any) {
	s.Warnings = append(s.Warnings, fmt.Sprintf(format, args...))
}

const blanks = " \t\v\f\r"

// splitWords splits a directive at blanks, minding quotes and backslashes, up to a comment.
func splitWords(line string, number, at int) ([]word, error) {
	var words []word
	line = strings.TrimRight(line, "\r\n")
	for at < len(line) && line[at] != '#' {
		if strings.IndexByte(blanks, line[at]) >= 0 {
			at++
			continue
		}
		text, end, closed := readWord(line, at)
		if !closed {
			return nil, errors.New("a quote is not closed")
		}
		if text == "" {
			break // sbatch takes an empty word for the end of the line
		}
		words, at = append(words, word{text, number, at, end}), end
	}
	return words, nil
}

func readWord(line string, at int) (text string, end int, closed bool) {
	var unquoted []byte
	var quote byte
	for ; at < len(line); at++ {
		switch c := line[at]; {
		case c == '\\' && at+1 < len(line):
			at++
			unquoted = append(unquoted, line[at])
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote == 0 && strings.IndexByte(blanks+"#", c) >= 0:
			return string(unquoted), at, quote == 0
		default:
			unquoted = append(unquoted, c)
		}
	}
	return string(unquoted), at, quote == 0
}

func (s *Script) readOptions() error {
	texts := make([]string, len(s.words))
	for i, w := range s.words {
		texts[i] = w.text
	}
	options, rest := sbatch.Parse(texts)
	if len(rest) > 0 {
		stray := s.words[len(texts)-len(rest)]
		if name := strings.ToLower(stray.text); name == "hetjob" || name == "packjob" {
			return fmt.Errorf("%s is a heterogeneous job: ask for advice on its job id, which covers each component", s.Path)
		}
		return fmt.Errorf("%s line %d: %q is not an option of sbatch", s.Path, stray.line+1, stray.text)
	}
	s.Options = options
	for i := range options {
		given := &options[i]
		given.Line = s.words[given.FirstWord].line + 1
		if err := s.Request.Set(given.Option); err != nil {
			return fmt.Errorf("%s line %d: %w", s.Path, given.Line, err)
		}
	}
	s.warnOfRefusals()
	return nil
}

// warnOfRefusals tells of options that sfit can read, but for which sbatch would refuse the script.
func (s *Script) warnOfRefusals() {
	for _, c := range sbatch.Conflicts(s.Options) {
		s.warn("sbatch refuses --%s on line %d together with --%s on line %d: remove one of them",
			c.Earlier.Name, c.Earlier.Line, c.Later.Name, c.Later.Line)
	}
	if given, found := s.last(s.Request.MemoryOption); found && strings.Contains(given.Value, ".") {
		s.warn("sbatch refuses the fraction in %s on line %d: write %s", given, given.Line, s.Request.Memory.Or(0).Slurm())
	}
}
