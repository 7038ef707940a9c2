package view

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/app/advise"
	"github.com/sfit-hpc/sfit/internal/model/sbatch"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/model/workload"
)

// Profile is a Snakemake profile or a Nextflow config. Each entry states the whole request, changed or not, so
// that a new file can replace an earlier one.
func Profile(profile advise.Profile) Forms {
	s := &lines{}
	if profile.Manager == workload.Nextflow {
		nextflowConfig(s, profile.Entries)
	} else {
		snakemakeProfile(s, &profile)
	}
	return Forms{Document: Verbatim(*s...)}
}

func mebibytes(size units.Bytes) int64 { return int64((size + units.MiB - 1) / units.MiB) }

func minutes(limit time.Duration) int64 { return int64((limit + time.Minute - 1) / time.Minute) }

func entryComment(e *advise.Entry) string {
	return fmt.Sprintf("%s, %s: %s", e.Name, units.Plural(e.Runs, "run"), AdviceSummary(&e.Advice))
}

// leftComments name the changes that the file does not make.
func leftComments(e *advise.Entry) (comments []string) {
	const left = "The workflow works out its %s by itself, so change it there: %s would do for its latest request."
	if e.MemoryAs == advise.LeftToWorkflow && e.MemoryPerNode.Verdict.IsChange() {
		comments = append(comments, fmt.Sprintf(left, "memory", e.MemoryPerNode.Advised.Or(0)))
	}
	if e.TimeAs == advise.LeftToWorkflow && e.Time.Verdict.IsChange() {
		comments = append(comments, fmt.Sprintf(left, "time", units.FormatDuration(e.Time.Advised.Or(0))))
	}
	return comments
}

// snakemakeProfile writes lists, which every release reads, where only the later ones read nested maps.
func snakemakeProfile(s *lines, p *advise.Profile) {
	s.add("# From sfit advise, %s.", adviceRule(p.Entries[0].Risk, p.Entries[0].Margin))
	if p.Own.Path == "" {
		s.add("# Save it as DIR/config.yaml, and run snakemake --profile DIR.")
	} else {
		s.add("# It is %q with the advice added. Save it as config.yaml in a copy", p.Own.Path)
		s.add("# of that folder, and use the copy as you used the original.")
	}
	for line := range strings.Lines(p.Own.Rest) {
		s.add("%s", strings.TrimSuffix(line, "\n"))
	}
	var threads, resources yamlList
	for _, own := range p.Own.Settings {
		if own.Resource == "threads" {
			threads.item(own.Rule + "=" + own.Value)
		} else {
			resources.item(own.Rule + ":" + own.Resource + "=" + own.Value)
		}
	}
	for i := range p.Entries {
		e := &p.Entries[i]
		if e.SetsThreads() {
			threads.item(fmt.Sprint(e.Name, "=", e.CPUs.Advised.Or(1)))
		}
		for _, comment := range append([]string{entryComment(e)}, leftComments(e)...) {
			resources.add("  # %s", comment)
		}
		name, inUnits := "mem_mb", mebibytes
		if e.MemoryOption == sbatch.MemPerCPU {
			name, inUnits = "mem_mb_per_cpu", func(size units.Bytes) int64 {
				return mebibytes(size * units.Bytes(e.Nodes) / units.Bytes(e.CPUs.Advised.Or(1)))
			}
		}
		if e.MemoryAs != advise.LeftToWorkflow {
			resources.item(e.Name + ":" + name + "=" + snakemakeValue(e.MemoryPerNode, e.MemoryAs, inUnits))
		}
		if e.TimeAs != advise.LeftToWorkflow {
			resources.item(e.Name + ":runtime=" + snakemakeValue(e.Time, e.TimeAs, minutes))
		}
	}
	threads.writeTo(s, "set-threads")
	resources.writeTo(s, "set-resources")
}

func snakemakeValue[T units.Number](size advice.Sizing[T], as advise.Statement, inUnits func(T) int64) string {
	amount := inUnits(size.Advised.Or(0))
	switch {
	case as == advise.AsNumber:
		return strconv.FormatInt(amount, 10)
	case size.Ceiling.IsKnown():
		return fmt.Sprintf("min(%d*attempt,%d)", amount, max(inUnits(size.Ceiling.Or(0)), amount))
	}
	return fmt.Sprintf("%d*attempt", amount)
}

type yamlList struct {
	lines
	hasItems bool
}

var plainInYAML = regexp.MustCompile(`^[A-Za-z_][\w:]*=[\w*(),.-]+$`)

func (l *yamlList) item(text string) {
	if !plainInYAML.MatchString(text) {
		text = strconv.Quote(text)
	}
	l.add("  - %s", text)
	l.hasItems = true
}

func (l *yamlList) writeTo(s *lines, key string) {
	if l.hasItems {
		s.add("%s:", key)
	}
	*s = append(*s, l.lines...)
}

func nextflowConfig(s *lines, entries []advise.Entry) {
	s.add("// From sfit advise, %s.", adviceRule(entries[0].Risk, entries[0].Margin))
	s.add("// Save it as sfit.config, and run nextflow with -c sfit.config.")
	s.add("process {")
	for i := range entries {
		e := &entries[i]
		// In a job's name, Nextflow has turned the colons between workflows and process into underscores.
		selector := e.Name
		if strings.Contains(e.Name, "_") {
			selector += "|" + strings.ReplaceAll(e.Name, "_", "[:_]")
		}
		for _, comment := range append([]string{entryComment(e)}, leftComments(e)...) {
			s.add("    // %s", comment)
		}
		s.add("    withName: '%s' {", selector)
		if e.SetsThreads() {
			s.add("        cpus = %d", e.CPUs.Advised.Or(1))
		}
		if e.MemoryAs != advise.LeftToWorkflow {
			s.add("        memory = { %s }", nextflowValue(e.MemoryPerNode, nextflowMemory))
		}
		if e.TimeAs != advise.LeftToWorkflow {
			inMinutes := func(limit time.Duration) string { return fmt.Sprint(minutes(limit), ".min") }
			s.add("        time = { %s }", nextflowValue(e.Time, inMinutes))
		}
		s.add("    }")
	}
	s.add("}")
}

func nextflowMemory(size units.Bytes) string {
	if size%units.GiB == 0 {
		return fmt.Sprint(int64(size/units.GiB), ".GB")
	}
	return fmt.Sprint(mebibytes(size), ".MB")
}

// nextflowValue asks for more on a retry, as most pipelines' own settings do, but never for more than is allowed.
func nextflowValue[T units.Number](size advice.Sizing[T], format func(T) string) string {
	value := format(size.Advised.Or(0)) + " * task.attempt"
	if most, known := size.Ceiling.Get(); known {
		return fmt.Sprintf("[%s, %s].min()", value, format(max(most, size.Advised.Or(0))))
	}
	return value
}
