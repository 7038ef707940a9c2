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
	directive     = "#SBATCH"
	byteOrderMark = "\ufeff"
)

// ErrNotScript marks a file that sbatch would not take for a script at all.
var ErrNotScript = errors.New("not a batch script: it must be text that starts with #! or has #SBATCH lines")

// Script is a batch script with the place of each of its options.
type Script struct {
	Path    string
	Request sbatch.Request
	// Warnings tell of what sbatch will read otherwise than the author meant.
	Warnings []string

	lines   []string // each with its line ending
	words   []word
	options []sbatch.Given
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
	s.scan()
	if strings.Contains(text, "\r\n") {
		s.Warnings = append(s.Warnings, "it has Windows line endings, which sbatch refuses: run dos2unix on it")
	}
	err := s.readOptions()
	s.warnOfOtherDirectives()
	return s, err
}

// scan collects the words of the directives, which sbatch reads only up to the first command.
func (s *Script) scan() {
	mpiLauncher := regexp.MustCompile(`\b(mpirun|mpiexec)\b`)
	inHeader := true
	for i, line := range s.lines {
		text := strings.TrimSpace(strings.TrimPrefix(line, byteOrderMark))
		start := len(line) - len(strings.TrimPrefix(line, byteOrderMark))
		switch {
		case inHeader && strings.HasPrefix(line[start:], directive):
			s.words = append(s.words, splitWords(line, i, start+len(directive))...)
			s.headerEnd = i + 1
		case strings.HasPrefix(text, directive) && inHeader:
			s.Warnings = append(s.Warnings, fmt.Sprintf("sbatch ignores line %d: #SBATCH must start the line", i+1))
		case strings.HasPrefix(text, directive):
			s.Warnings = append(s.Warnings, fmt.Sprintf("sbatch ignores line %d: #SBATCH must come before the first command",
				i+1))
		case text != "" && text[0] != '#':
			inHeader = false
			s.Request.UsesMPI = s.Request.UsesMPI || mpiLauncher.MatchString(text)
		}
	}
}

// splitWords splits a directive at blanks, minding quotes and backslashes, up to a comment.
func splitWords(line string, number, at int) []word {
	var words []word
	line = strings.TrimRight(line, "\r\n")
	for at < len(line) && line[at] != '#' {
		if line[at] == ' ' || line[at] == '\t' {
			at++
			continue
		}
		text, end := readWord(line, at)
		words, at = append(words, word{text, number, at, end}), end
	}
	return words
}

func readWord(line string, at int) (text string, end int) {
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
		case quote == 0 && (c == ' ' || c == '\t' || c == '#'):
			return string(unquoted), at
		default:
			unquoted = append(unquoted, c)
		}
	}
	return string(unquoted), at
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
	s.options = options
	for _, given := range options {
		if err := s.Request.Set(given.Option); err != nil {
			return fmt.Errorf("%s line %d: %w", s.Path, s.words[given.Word].line+1, err)
		}
	}
	return nil
}
