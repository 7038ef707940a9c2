package advise

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/model/workload"
)

// Profile is advice for a workflow manager.
type Profile struct {
	Manager workload.Manager
	Entries []advice.Advice
}

// ProfileFor returns the advice that a workflow manager's file can name, in order of name: its own rules or processes,
// and failing those any plain job names, which a submit command often takes from the rule.
func ProfileFor(ctx context.Context, s *app.Session, request Request, manager workload.Manager) (none Profile, _ error) {
	if manager != workload.Snakemake && manager != workload.Nextflow {
		return none, app.BadOptionf("format", "%q is not known: write snakemake or nextflow", manager)
	}
	answer, err := For(ctx, s, request)
	if err != nil {
		return none, err
	}
	entries := namedBy(answer.Advice, manager)
	if len(entries) == 0 {
		entries = namedBy(answer.Advice, "")
		if len(entries) == 0 {
			return none, app.NotFoundf("none of the jobs %s names a %s rule or process: `sfit advise` lists the workloads",
				answer.Scope.Window, manager)
		}
		s.Notes.Add(fmt.Sprintf(
			"No job was recognised as %s's, so plain job names are taken for its rules or processes.", manager))
	}
	slices.SortFunc(entries, func(a, b advice.Advice) int { return cmp.Compare(a.Name, b.Name) })
	for i := 1; i < len(entries); i++ {
		if entries[i].Name == entries[i-1].Name {
			return none, app.Invalidf("%s is run by several users or on several clusters: choose one with --user or --cluster",
				entries[i].Name)
		}
	}
	return Profile{manager, entries}, nil
}

func namedBy(all []advice.Advice, manager workload.Manager) []advice.Advice {
	identifier := regexp.MustCompile(`^[A-Za-z_]\w*$`)
	return slices.DeleteFunc(slices.Clone(all), func(a advice.Advice) bool {
		return a.Workload.Manager != manager || !identifier.MatchString(a.Name)
	})
}
