package advise

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/model/sbatch"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/model/workload"
	"github.com/sfit-hpc/sfit/internal/source/snakemake"
)

// ProfileRequest asks for advice as a workflow manager's file. Own is the Snakemake profile to add it to.
type ProfileRequest struct {
	Request
	Manager workload.Manager
	Own     string
}

// Profile is advice for a workflow manager.
type Profile struct {
	Manager workload.Manager
	Entries []Entry
	// Own is what is kept of the user's own profile.
	Own snakemake.Profile
}

// Entry is one rule or process, and how its memory and time are to be stated.
type Entry struct {
	advice.Advice
	MemoryAs, TimeAs Statement
}

// Statement is a way to state a resource.
type Statement uint8

// The statements. A resource is left to the workflow where a single figure would undo what that does.
const (
	AsNumber Statement = iota
	TimesAttempt
	LeftToWorkflow
)

// ProfileFor returns the advice that a workflow manager's file can name, in order of name: its own rules or processes,
// and failing those any plain job names, which a submit command often takes from the rule.
func ProfileFor(ctx context.Context, s *app.Session, request ProfileRequest) (p Profile, err error) {
	p.Manager = request.Manager
	var settings []snakemake.Setting
	switch {
	case request.Manager == workload.Snakemake:
		p.Own, settings, err = readWorkflow(s, request.Own)
	case request.Own != "":
		err = app.Invalidf("--profile is Snakemake's: add --format snakemake")
	case request.Manager != workload.Nextflow:
		err = app.BadOptionf("format", "%q is not known: write snakemake or nextflow", request.Manager)
	}
	if err != nil {
		return p, err
	}
	all, err := namedInWorkflow(ctx, s, request)
	for _, a := range all {
		p.add(a, settings)
	}
	return p, err
}

// readWorkflow reads the workflow in the current folder. Later settings override earlier ones.
func readWorkflow(s *app.Session, path string) (own snakemake.Profile, settings []snakemake.Setting, err error) {
	settings, found, err := snakemake.ReadRules(".")
	if err != nil {
		return own, nil, fmt.Errorf("cannot read the workflow: %w", err)
	}
	if !found {
		s.Notes.Add("There is no Snakefile here, so a rule that computes its memory or time may lose that: " +
			"run this in the workflow's folder.")
	}
	path = cmp.Or(path, snakemake.DefaultProfile("."))
	if path == "" {
		s.Notes.Add("Snakemake would use this in place of the set-resources and set-threads of your own profile. " +
			"If you have one, add --profile DIR to keep them.")
		return own, settings, nil
	}
	if own, err = snakemake.ReadProfile(path); err != nil {
		return own, nil, fmt.Errorf("cannot read the profile: %w", err)
	}
	return own, append(settings, own.Settings...), nil
}

var memoryNames = []string{"mem", "mem_mb", "mem_mib", "mem_mb_per_cpu"}

func (p *Profile) add(a advice.Advice, settings []snakemake.Setting) {
	last := func(names ...string) (found snakemake.Setting) {
		for _, setting := range settings {
			if setting.Rule == a.Name && slices.Contains(names, setting.Resource) {
				found = setting
			}
		}
		return found
	}
	// Before its release 8, Snakemake takes only numbers in a profile.
	takesAttempt, size := p.Manager == workload.Nextflow || a.IsFromPlugin, last(memoryNames...)
	e := Entry{a, statement(a.MemoryPerNode, size, takesAttempt), statement(a.Time, last("runtime"), takesAttempt)}
	if size.Resource == "mem_mb_per_cpu" {
		e.MemoryOption = sbatch.MemPerCPU
	}
	p.Entries = append(p.Entries, e)
	p.Own.Settings = slices.DeleteFunc(p.Own.Settings, func(own snakemake.Setting) bool {
		return own.Rule == a.Name && (own.Resource == "threads" && e.SetsThreads() ||
			own.Resource == "runtime" && e.TimeAs != LeftToWorkflow ||
			slices.Contains(memoryNames, own.Resource) && e.MemoryAs != LeftToWorkflow)
	})
}

// SetsThreads reports whether the entry's CPUs are the threads of one task.
func (e *Entry) SetsThreads() bool { return e.Tasks == 1 && e.CPUs.Advised.IsKnown() }

func statement[T units.Number](size advice.Sizing[T], own snakemake.Setting, takesAttempt bool) Statement {
	switch {
	case !size.Advised.IsKnown() || size.Varies || own.Kind() == snakemake.Computed:
		return LeftToWorkflow
	case takesAttempt:
		return TimesAttempt
	case size.GrowsOnRetry || own.Kind() == snakemake.ByAttempt:
		return LeftToWorkflow
	}
	return AsNumber
}

func namedInWorkflow(ctx context.Context, s *app.Session, request ProfileRequest) ([]advice.Advice, error) {
	request.needsRules = true // a retry asks for more
	answer, err := For(ctx, s, request.Request)
	if err != nil {
		return nil, err
	}
	all := namedBy(answer.Advice, request.Manager)
	if len(all) == 0 {
		all = namedBy(answer.Advice, "")
		if len(all) == 0 {
			return nil, app.NotFoundf("none of the jobs %s names a %s rule or process: `sfit advise` lists the workloads",
				answer.Scope.Window, request.Manager)
		}
		s.Notes.Add(fmt.Sprintf(
			"No job was recognised as %s's, so plain job names are taken for its rules or processes.", request.Manager))
	}
	slices.SortFunc(all, func(a, b advice.Advice) int { return cmp.Compare(a.Name, b.Name) })
	for i := 1; i < len(all); i++ {
		if all[i].Name == all[i-1].Name {
			return nil, app.Invalidf(
				"%s is run by several users or on several clusters: choose one with --user or --cluster", all[i].Name)
		}
	}
	return all, nil
}

func namedBy(all []advice.Advice, manager workload.Manager) []advice.Advice {
	identifier := regexp.MustCompile(`^[A-Za-z_]\w*$`)
	return slices.DeleteFunc(slices.Clone(all), func(a advice.Advice) bool {
		return a.Workload.Manager != manager || !identifier.MatchString(a.Name)
	})
}
