// Package workload recognises the same work across jobs whose names differ by a sample number, a date, a hash or a
// workflow manager's tag. It uses only what is known when a job is submitted.
package workload

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Manager is the workflow manager that submitted a job, if any.
type Manager string

// The workflow managers that are recognised.
const (
	Snakemake Manager = "snakemake"
	Nextflow  Manager = "nextflow"
)

// ID identifies a workload among one user's jobs.
type ID struct {
	Manager Manager
	// Name is the rule, the process, or the job name with * for the parts that vary.
	Name string
	// Vague says that the name tells nothing of the work, so that only the request can tell such jobs apart.
	Vague bool
}

// Clues are the texts that tell what a job is.
type Clues struct {
	Name, Comment, WorkDir string
	// Command is the script with its arguments, or what --wrap runs.
	Command []string
}

type patterns struct {
	snakemake, nextflow, random, wildcard, date, run *regexp.Regexp
}

var compiled = sync.OnceValue(func() patterns {
	return patterns{
		snakemake: regexp.MustCompile(`^(?:snakejob[._](\w+)[._]\d+(?:\.sh)?$|` +
			`(?:smk|snakemake)[-.]([A-Za-z_]\w*)(?:[-.]|$))`),
		nextflow: regexp.MustCompile(`(?s)^nf-(\w+?)(?:[_ ]?\(.*)?$`),
		random:   regexp.MustCompile(`(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`),
		wildcard: regexp.MustCompile(`=[^,;]*`),
		date:     regexp.MustCompile(`(?i)\*[-_]?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[-_]?\*`),
		run:      regexp.MustCompile(`\*(?:[-_.:/T]?\*)+`),
	}
})

var (
	// vagueNames are the names that Slurm and shells give when the user gives none.
	vagueNames = strings.Split(",*,wrap,sbatch,bash,sh,zsh,tcsh,interactive,allocation,python,python*,Rscript", ",")
	// launchers run the program that is named after them.
	launchers = strings.Fields("srun mpirun mpiexec time env exec nice bash sh zsh tcsh python python* Rscript perl " +
		"julia java singularity apptainer run")
	// preludes start a command that only prepares for the work.
	preludes = []string{"cd", "module", "ml", "source", ".", "export", "set", "conda", "mamba", "mkdir", "echo", "ulimit"}
)

const pluginPrefix = "rule_"

// IsPluginComment recognises the comment with which Snakemake's Slurm plugin names a job's rule.
func IsPluginComment(comment string) bool {
	return strings.HasPrefix(comment, pluginPrefix) && comment != pluginPrefix
}

// Identify returns the workload that a job belongs to.
func Identify(c Clues) ID {
	if IsPluginComment(c.Comment) {
		rule, _, _ := strings.Cut(strings.TrimPrefix(c.Comment, pluginPrefix), "_wildcards")
		return ID{Manager: Snakemake, Name: rule}
	}
	if match := compiled().snakemake.FindStringSubmatch(c.Name); match != nil {
		return ID{Manager: Snakemake, Name: match[1] + match[2]}
	}
	if match := compiled().nextflow.FindStringSubmatch(c.Name); match != nil {
		return ID{Manager: Nextflow, Name: match[1]}
	}
	name := Pattern(c.Name)
	if !slices.Contains(vagueNames, name) {
		return ID{Name: name}
	}
	if name == "" || name == "*" {
		name = "unnamed"
	}
	if program := programOf(c.Command); program == name+".sh" {
		return ID{Name: name}
	} else if program != "" {
		return ID{Name: name + ": " + program}
	}
	if c.WorkDir != "" {
		name += " in " + Pattern(path.Base(c.WorkDir))
	}
	return ID{Name: name, Vague: true}
}

// Pattern replaces the parts of a name that vary from run to run with *.
func Pattern(name string) string {
	p := compiled()
	if strings.Count(name, "-") >= 4 {
		name = p.random.ReplaceAllLiteralString(name, "*")
	}
	if strings.Contains(name, "=") {
		name = p.wildcard.ReplaceAllLiteralString(name, "=*")
	}
	name = maskNumbers(name)
	if strings.Count(name, "*") < 2 {
		return name
	}
	return p.run.ReplaceAllLiteralString(p.date.ReplaceAllLiteralString(name, "*"), "*")
}

// maskNumbers replaces each digit, and each word that looks like a hash, with *.
func maskNumbers(name string) string {
	const shortestHash = 6
	var masked strings.Builder
	for name != "" {
		end := strings.IndexFunc(name, func(r rune) bool { return !isDigit(r) && (r|0x20 < 'a' || r|0x20 > 'z') })
		if end < 0 {
			end = len(name)
		}
		word := name[:max(end, 1)]
		name = name[len(word):]
		if len(word) >= shortestHash && strings.Trim(word, "0123456789abcdef") == "" && strings.ContainsFunc(word, isDigit) {
			word = "0"
		}
		for i := range len(word) {
			if !isDigit(rune(word[i])) {
				masked.WriteByte(word[i])
			} else if i == 0 || !isDigit(rune(word[i-1])) {
				masked.WriteByte('*')
			}
		}
	}
	return masked.String()
}

func isDigit(r rune) bool { return r >= '0' && r <= '9' }

// programOf finds the program that does the work in a shell command.
func programOf(words []string) string {
	separators := func(r rune) bool { return r == ';' || r == '&' || r == '|' }
	for _, command := range strings.FieldsFunc(strings.Join(words, " "), separators) {
		for i, word := range strings.Fields(command) {
			if i == 0 && slices.Contains(preludes, word) {
				break
			}
			program := Pattern(path.Base(strings.Trim(word, `"'`)))
			if word[0] != '-' && !strings.Contains(word, "=") && program != "*" && !slices.Contains(launchers, program) {
				return program
			}
		}
	}
	return ""
}
