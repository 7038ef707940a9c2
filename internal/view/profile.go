package view

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/model/sbatch"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/model/workload"
	"github.com/sfit-hpc/sfit/internal/output/screen"
)

// ProfileEntries returns the advice that a manager's file can name, in order of name: its own rules or processes,
// and failing those any plain job names, which a submit command often takes from the rule.
func ProfileEntries(all []advice.Advice, manager workload.Manager) []advice.Advice {
	identifier := regexp.MustCompile(`^[A-Za-z_]\w*$`)
	for _, wanted := range []workload.Manager{manager, ""} {
		entries := slices.DeleteFunc(slices.Clone(all), func(a advice.Advice) bool {
			return a.Workload.Manager != wanted || !identifier.MatchString(a.Name)
		})
		if len(entries) > 0 {
			slices.SortFunc(entries, func(a, b advice.Advice) int { return cmp.Compare(a.Name, b.Name) })
			return entries
		}
	}
	return nil
}

// Profile prints a Snakemake profile or a Nextflow config. Each entry states the whole request, changed or not, so
// that a new file can replace an earlier one.
func Profile(s *screen.Screen, entries []advice.Advice, manager workload.Manager) {
	if manager == workload.Nextflow {
		printNextflowConfig(s, entries)
	} else {
		printSnakemakeProfile(s, entries)
	}
}

func mebibytes(size units.Bytes) int64 { return int64((size + units.MiB - 1) / units.MiB) }

func minutes(limit time.Duration) int64 { return int64((limit + time.Minute - 1) / time.Minute) }

func printSnakemakeProfile(s *screen.Screen, entries []advice.Advice) {
	s.Linef("# From sfit advise, at a risk of %s. Save as DIR/config.yaml, and run snakemake --workflow-profile DIR.", ExactShare(entries[0].Risk))
	threaded := slices.DeleteFunc(slices.Clone(entries), func(a advice.Advice) bool { return a.Tasks > 1 || !a.CPUs.Advised.IsKnown() })
	if len(threaded) > 0 {
		s.Line("set-threads:")
	}
	for _, a := range threaded {
		s.Linef("  %s: %d", yamlKey(a.Name), a.CPUs.Advised.Or(1))
	}
	s.Line("set-resources:")
	for _, a := range entries {
		size, hasSize := a.MemoryPerNode.Advised.Get()
		limit, hasLimit := a.Time.Advised.Get()
		empty := ""
		if !hasSize && !hasLimit {
			empty = " {}"
		}
		s.Linef("  %s:%s # %s: %s", yamlKey(a.Name), empty, units.Plural(a.Runs, "run"), AdviceSummary(&a))
		if hasSize && a.MemoryOption == sbatch.MemPerCPU {
			s.Linef("    mem_mb_per_cpu: %d", mebibytes(size*units.Bytes(a.Nodes)/units.Bytes(a.CPUs.Advised.Or(1))))
		} else if hasSize {
			s.Linef("    mem_mb: %d", mebibytes(size))
		}
		if hasLimit {
			s.Linef("    runtime: %d", minutes(limit))
		}
	}
}

// yamlKey quotes the names that YAML would take for something other than text.
func yamlKey(name string) string {
	if slices.Contains([]string{"y", "n", "yes", "no", "on", "off", "true", "false", "null"}, strings.ToLower(name)) {
		return `"` + name + `"`
	}
	return name
}

func printNextflowConfig(s *screen.Screen, entries []advice.Advice) {
	s.Linef("// From sfit advise, at a risk of %s. Save as sfit.config, and run nextflow with -c sfit.config.", ExactShare(entries[0].Risk))
	s.Line("process {")
	for _, a := range entries {
		// In a job's name, Nextflow has turned the colons between workflows and process into underscores.
		selector := a.Name
		if strings.Contains(a.Name, "_") {
			selector += "|" + strings.ReplaceAll(a.Name, "_", "[:_]")
		}
		s.Linef("    // %s: %s", units.Plural(a.Runs, "run"), AdviceSummary(&a))
		s.Linef("    withName: '%s' {", selector)
		if cpus, known := a.CPUs.Advised.Get(); known && a.Tasks == 1 {
			s.Linef("        cpus = %d", cpus)
		}
		// A retry asks for more, as most pipelines' own settings do.
		if size, known := a.MemoryPerNode.Advised.Get(); known && size%units.GiB == 0 {
			s.Linef("        memory = { %d.GB * task.attempt }", int64(size/units.GiB))
		} else if known {
			s.Linef("        memory = { %d.MB * task.attempt }", mebibytes(size))
		}
		if limit, known := a.Time.Advised.Get(); known {
			s.Linef("        time = { %d.min * task.attempt }", minutes(limit))
		}
		s.Line("    }")
	}
	s.Line("}")
}
