package script

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/sbatch"
)

// Draft is a script with its command line, read in spite of their mistakes.
type Draft struct {
	Path, Text string
	// Options has the script's, the environment's and the command line's, in that order, so that the last one counts.
	// Only the script's have a line. Of a heterogeneous job, it has the first component's.
	Options []sbatch.Given
	// Request is what they ask for together.
	Request         sbatch.Request
	Mistakes        []sbatch.Mistake
	IsHeterogeneous bool
}

// ReadDraft reads a script as sbatch would with these options, in this environment.
func ReadDraft(path string, options []string) (*Draft, error) {
	text, _, err := readFile(path)
	if err != nil {
		return nil, err
	}
	if strings.Contains(text, "\x00") {
		return nil, fmt.Errorf("%s is %w", path, ErrNotScript)
	}
	d := ParseDraft(path, text)
	d.override(environmentOptions())
	words := make([]sbatch.Word, len(options))
	for i, option := range options {
		words[i].Text = option
	}
	given, mistakes := sbatch.Review(words)
	d.Mistakes = append(d.Mistakes, mistakes...)
	d.override(given)
	return d, nil
}

// ParseDraft reads a script's text alone.
func ParseDraft(path, text string) *Draft {
	d := &Draft{Path: path, Text: text}
	d.Request = sbatch.Request{Name: filepath.Base(path), Command: []string{path}, Complete: true}
	if whole, err := Parse(path, text); err == nil {
		d.Request.UsesMPI, d.Request.Complete = whole.Request.UsesMPI, whole.Request.Complete
	}
	body, hasMark := strings.CutPrefix(text, byteOrderMark)
	if hasMark {
		d.mistake(sbatch.ByteOrderMark, 1, "", "")
	}
	if !strings.HasPrefix(body, "#!") {
		d.mistake(sbatch.NoShebang, 1, "", "#!/bin/bash")
	}
	if before, _, found := strings.Cut(body, "\r\n"); found {
		d.mistake(sbatch.DOSLineEnds, strings.Count(before, "\n")+1, "", "")
	}
	for i, component := range d.directives(body) {
		options, mistakes := sbatch.Review(component)
		d.Mistakes, d.IsHeterogeneous = append(d.Mistakes, mistakes...), i > 0
		if i == 0 {
			d.override(options)
		}
	}
	return d
}

func (d *Draft) mistake(code sbatch.Code, line int, written, fix string) {
	d.Mistakes = append(d.Mistakes, sbatch.Mistake{Code: code, Line: line, Written: written, Fix: fix})
}

func (d *Draft) override(options []sbatch.Given) {
	d.Options = append(d.Options, options...)
	for _, given := range options {
		if d.Request.Set(given.Option) != nil {
			d.Request.Complete = false
		}
	}
}

// directives returns the words that sbatch reads, for each component of the job.
func (d *Draft) directives(text string) [][]sbatch.Word {
	// People switch a line off with "##SBATCH" or "# SBATCH", so those are no mistakes.
	nearMiss := regexp.MustCompile(`^(?:\s+#SBATCH|\s*#(?:sbatch|Sbatch|SBTACH|SBACTH|SBATH|SBACH|BATCH)|SBATCH)(\s+-.*)`)
	hereDocument := regexp.MustCompile(`<<-?\s*['"\\]?\w`)
	components := [][]sbatch.Word{nil}
	inHeader, writesText := true, false
	for at, line := range strings.Split(text, "\n") {
		trimmed, mark := strings.TrimSpace(line), directive
		if strings.HasPrefix(line, oldDirective) {
			mark = oldDirective
		}
		switch {
		case inHeader && strings.HasPrefix(line, mark):
			components = d.addWords(components, line, at, len(mark))
		case inHeader && nearMiss.MatchString(line):
			d.mistake(sbatch.BadDirective, at+1, strings.TrimRight(line, blanks),
				directive+" "+strings.TrimSpace(nearMiss.FindStringSubmatch(line)[1]))
		case !inHeader && !writesText && strings.HasPrefix(trimmed, directive+" "):
			d.mistake(sbatch.AfterCommand, at+1, trimmed, "")
		case trimmed != "" && trimmed[0] != '#':
			// A script that writes another one has directives that are not its own.
			inHeader, writesText = false, writesText || hereDocument.MatchString(line) || strings.Contains(line, "#!")
		}
	}
	return components
}

func (d *Draft) addWords(components [][]sbatch.Word, line string, at, start int) [][]sbatch.Word {
	words, err := splitWords(line, at, start)
	if err != nil {
		d.mistake(sbatch.OpenQuote, at+1, strings.TrimSpace(line), "")
	}
	for _, w := range words {
		last := &components[len(components)-1]
		if slices.Contains([]string{"hetjob", "packjob"}, strings.ToLower(w.text)) {
			components = append(components, nil)
		} else {
			*last = append(*last, sbatch.Word{Text: w.text, Line: at + 1})
		}
	}
	return components
}

func environmentOptions() (options []sbatch.Given) {
	add := func(variable, option string) {
		if value := os.Getenv(variable); value != "" {
			options = append(options, sbatch.Given{Option: sbatch.Option{Name: option, Value: value}})
		}
	}
	for _, variable := range variables {
		add(variable.name, variable.option)
	}
	for _, option := range []string{"account", "qos", "output", "error", "clusters", "reservation"} {
		add("SBATCH_"+strings.ToUpper(option), option)
	}
	return options
}
