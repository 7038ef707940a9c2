package view

import (
	"slices"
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
	s, entries := &lines{}, profile.Entries
	if profile.Manager == workload.Nextflow {
		nextflowConfig(s, entries)
	} else {
		snakemakeProfile(s, entries)
	}
	return Forms{Document: Verbatim(*s...)}
}

func mebibytes(size units.Bytes) int64 { return int64((size + units.MiB - 1) / units.MiB) }

func minutes(limit time.Duration) int64 { return int64((limit + time.Minute - 1) / time.Minute) }

func snakemakeProfile(s *lines, entries []advice.Advice) {
	s.add("# From sfit advise, at a risk of %s. Save as DIR/config.yaml, and run snakemake --workflow-profile DIR.", ExactShare(entries[0].Risk))
	threaded := slices.DeleteFunc(slices.Clone(entries), func(a advice.Advice) bool { return a.Tasks > 1 || !a.CPUs.Advised.IsKnown() })
	if len(threaded) > 0 {
		s.add("set-threads:")
	}
	for _, a := range threaded {
		s.add("  %s: %d", yamlKey(a.Name), a.CPUs.Advised.Or(1))
	}
	s.add("set-resources:")
	for _, a := range entries {
		size, hasSize := a.MemoryPerNode.Advised.Get()
		limit, hasLimit := a.Time.Advised.Get()
		empty := ""
		if !hasSize && !hasLimit {
			empty = " {}"
		}
		s.add("  %s:%s # %s: %s", yamlKey(a.Name), empty, units.Plural(a.Runs, "run"), AdviceSummary(&a))
		if hasSize && a.MemoryOption == sbatch.MemPerCPU {
			s.add("    mem_mb_per_cpu: %d", mebibytes(size*units.Bytes(a.Nodes)/units.Bytes(a.CPUs.Advised.Or(1))))
		} else if hasSize {
			s.add("    mem_mb: %d", mebibytes(size))
		}
		if hasLimit {
			s.add("    runtime: %d", minutes(limit))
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

func nextflowConfig(s *lines, entries []advice.Advice) {
	s.add("// From sfit advise, at a risk of %s. Save as sfit.config, and run nextflow with -c sfit.config.", ExactShare(entries[0].Risk))
	s.add("process {")
	for _, a := range entries {
		// In a job's name, Nextflow has turned the colons between workflows and process into underscores.
		selector := a.Name
		if strings.Contains(a.Name, "_") {
			selector += "|" + strings.ReplaceAll(a.Name, "_", "[:_]")
		}
		s.add("    // %s: %s", units.Plural(a.Runs, "run"), AdviceSummary(&a))
		s.add("    withName: '%s' {", selector)
		if cpus, known := a.CPUs.Advised.Get(); known && a.Tasks == 1 {
			s.add("        cpus = %d", cpus)
		}
		// A retry asks for more, as most pipelines' own settings do.
		if size, known := a.MemoryPerNode.Advised.Get(); known && size%units.GiB == 0 {
			s.add("        memory = { %d.GB * task.attempt }", int64(size/units.GiB))
		} else if known {
			s.add("        memory = { %d.MB * task.attempt }", mebibytes(size))
		}
		if limit, known := a.Time.Advised.Get(); known {
			s.add("        time = { %d.min * task.attempt }", minutes(limit))
		}
		s.add("    }")
	}
	s.add("}")
}
