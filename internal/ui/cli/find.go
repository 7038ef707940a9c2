package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/job"
)

// parseRefs reads job ids from arguments, each of which may be a comma list.
func parseRefs(args []string) ([]job.Ref, error) {
	var refs []job.Ref
	for _, arg := range args {
		parts := strings.Split(arg, ",")
		// In "5_1,7" the comma could also list tasks; like sacct, take it to list jobs.
		if strings.ContainsAny(arg, "[/") || strings.Contains(parts[0], "-") {
			parts = []string{arg}
		}
		for _, part := range parts {
			ref, err := job.ParseRef(part)
			if err != nil {
				return nil, asUsage(err)
			}
			refs = append(refs, ref)
		}
	}
	return refs, nil
}

// find looks jobs up. Ids that name nothing are noted as missing; if all do, that is the error.
func (a *app) find(ctx context.Context, refs []job.Ref) ([]history.Found, error) {
	defer a.working("Reading the job's records")()
	found, err := history.Find(ctx, a.source(ctx), refs)
	if err != nil {
		return nil, err
	}
	var missing []string
	found = slices.DeleteFunc(found, func(f history.Found) bool {
		if len(f.Jobs) == 0 {
			missing = append(missing, f.Ref.String())
		}
		return len(f.Jobs) == 0
	})
	switch {
	case len(missing) == 0:
	case len(found) == 0:
		return nil, errors.New(a.notFound(ctx, missing))
	default:
		a.notes.AddMissing(a.notFound(ctx, missing))
	}
	return found, nil
}

func (a *app) notFound(ctx context.Context, ids []string) string {
	const mostNamed = 10
	what := "job " + ids[0] + " was"
	if len(ids) > mostNamed {
		what = fmt.Sprintf("jobs %s and %d more were", strings.Join(ids[:mostNamed], ", "), len(ids)-mostNamed)
	} else if len(ids) > 1 {
		what = "jobs " + strings.Join(ids, ", ") + " were"
	}
	switch {
	case a.from != "":
		return fmt.Sprintf("%s not found in the file: `sfit jobs --from %s` lists what it has", what, a.from)
	case a.isDemo:
		return what + " not found: `sfit jobs --demo` lists the demo's jobs"
	case a.hidesJobs(ctx):
		return what + " not found, and this cluster hides other people's jobs (PrivateData): check the id with `sfit jobs`, or ask its owner"
	case a.cluster != "":
		return fmt.Sprintf("%s not found on cluster %s: check the id, and the name with `sacctmgr show clusters`", what, a.cluster)
	}
	return what + " not found: check the id with `sfit jobs`, or try --cluster NAME; a new job takes a few seconds to appear"
}

// sample adds live figures to the running jobs. A file's are as old as the file, so they stay unknown.
func (a *app) sample(ctx context.Context, jobs []*job.Job) {
	if a.from != "" || !slices.ContainsFunc(jobs, func(j *job.Job) bool { return j.State.IsActive() }) {
		return
	}
	me, err := a.me(ctx)
	if err != nil {
		return
	}
	defer a.working("Asking the nodes")()
	sampler := history.Sampler{Client: a.client, Notes: a.notes, User: me, Now: a.Now}
	sampler.Sample(ctx, jobs)
}
