// Package snakemake reads what a Snakemake workflow sets for itself, in its rules and its profile, so that advice can
// be added to that and need not displace it.
package snakemake

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Setting is one resource of one rule. The number of threads is the resource "threads".
type Setting struct{ Rule, Resource, Value string }

// Kind says what a setting's value depends on.
type Kind int

// The kinds, in rising order of what a plain number in their place would lose.
const (
	Fixed Kind = iota
	ByAttempt
	Computed
)

var (
	ruleLine     = regexp.MustCompile(`^\s*(?:rule|checkpoint)\s+(\w+)\s*:|^\s*use\s+rule\s.*\sas\s+(\w+)\s+with\s*:`)
	resourceName = regexp.MustCompile(`\b(mem|mem_mb|mem_mib|mem_mb_per_cpu|runtime)\s*=([^=]|$)|^\s*(threads)\s*:`)
	lambdaHead   = regexp.MustCompile(`^\s*lambda[^:]*:`)
	quoted       = regexp.MustCompile(`^\s*("[^"{]*"|'[^'{]*')\s*$`)
	identifier   = regexp.MustCompile(`\b[A-Za-z_]\w*`)
)

// Kind reads the value as the Python that it is. What it cannot follow counts as computed.
func (s Setting) Kind() Kind {
	body := lambdaHead.ReplaceAllString(s.Value, "")
	names := identifier.FindAllString(body, -1)
	switch {
	case quoted.MatchString(body) && !strings.Contains(body, "attempt"):
		return Fixed
	case slices.ContainsFunc(names, func(name string) bool { return name != "attempt" && name != "min" && name != "max" }):
		return Computed
	case slices.Contains(names, "attempt"):
		return ByAttempt
	}
	return Fixed
}

// ReadRules returns the memory, time and threads that the rules of the workflow in a folder set, and whether it has
// one.
func ReadRules(folder string) (settings []Setting, found bool, err error) {
	for _, pattern := range []string{"[Ss]nakefile", "*.smk", "rules/*.smk"} {
		for _, root := range []string{".", "workflow"} {
			paths, _ := fs.Glob(os.DirFS(folder), path.Join(root, pattern)) //nolint:errcheck // the patterns are valid
			for _, name := range paths {
				text, err := os.ReadFile(filepath.Join(folder, name))
				if err != nil {
					return nil, false, err
				}
				settings, found = append(settings, parseRules(string(text))...), true
			}
		}
	}
	return settings, found, nil
}

func parseRules(text string) (settings []Setting) {
	rule, lines := "", strings.Split(text, "\n")
	for i, line := range lines {
		line, _, _ = strings.Cut(line, "#")
		if match := ruleLine.FindStringSubmatch(line); match != nil {
			rule = match[1] + match[2]
		} else if line != "" && !unicode.IsSpace(rune(line[0])) {
			rule = ""
		}
		if rule == "" {
			continue
		}
		for _, at := range resourceName.FindAllStringSubmatchIndex(line, -1) {
			name, start := "threads", at[1]
			if at[2] >= 0 {
				name, start = line[at[2]:at[3]], at[4]
			}
			const mostLines = 20
			rest := append([]string{line[start:]}, lines[i+1:min(i+mostLines, len(lines))]...)
			settings = append(settings, Setting{rule, name, expression(strings.TrimSpace(strings.Join(rest, "\n")))})
		}
	}
	return settings
}

// expression returns the text up to the first comma, comment or end of line outside brackets and a lambda's parameters.
func expression(text string) string {
	depth, from := 0, len(lambdaHead.FindString(text))
	for i, r := range text[from:] {
		switch {
		case strings.ContainsRune("([{", r):
			depth++
		case strings.ContainsRune(")]}", r):
			depth--
		case depth <= 0 && strings.ContainsRune(",#\n", r):
			return strings.TrimSpace(text[:from+i])
		}
	}
	return text
}
