package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/job"
)

// ParseRefs reads job ids from arguments, each of which may be a comma list.
func ParseRefs(args []string) ([]job.Ref, error) {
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
				return nil, AsInvalid(err)
			}
			refs = append(refs, ref)
		}
	}
	return refs, nil
}

// Find looks jobs up. Ids that name nothing are noted as missing; if all do, that is the error.
func (s *Session) Find(ctx context.Context, refs []job.Ref) ([]history.Found, error) {
	defer s.Working("Reading the job's records")()
	refs, err := s.Resolve(ctx, refs)
	if err != nil {
		return nil, err
	}
	found, err := s.FindEach(ctx, refs)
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
	return found, s.ReportMissing(ctx, missing, len(found) > 0)
}

// FindEach answers each id, with no jobs for one that names nothing.
func (s *Session) FindEach(ctx context.Context, refs []job.Ref) ([]history.Found, error) {
	return history.Find(ctx, visibleJobs{s.Jobs(), s}, refs)
}

// visibleJobs drops hidden records first, so that another person's job with the same id neither shows nor hides one's
// own.
type visibleJobs struct {
	history.Source
	session *Session
}

func (v visibleJobs) Lookup(ctx context.Context, refs []job.Ref) ([]*job.Job, error) {
	records, err := v.session.Lookup(ctx, refs)
	records = slices.DeleteFunc(records, func(j *job.Job) bool { return !v.session.Viewer.Sees(j.User, j.Account) })
	if _, isStale := errors.AsType[*history.Stale](err); isStale && len(records) > 0 {
		v.session.Notes.AddMissing(fmt.Sprintf("This is from the store, and may be old or incomplete: %v.", err))
		return records, nil
	}
	return records, err
}

// ReportMissing notes the ids that name nothing. If no other did, it returns that as a NotFound.
func (s *Session) ReportMissing(ctx context.Context, ids []string, hasOthers bool) error {
	const mostNamed = 10
	if len(ids) == 0 {
		return nil
	}
	what := "job " + ids[0] + " was"
	if len(ids) > mostNamed {
		what = fmt.Sprintf("jobs %s and %d more were", strings.Join(ids[:mostNamed], ", "), len(ids)-mostNamed)
	} else if len(ids) > 1 {
		what = "jobs " + strings.Join(ids, ", ") + " were"
	}
	err := NotFoundf("%s not found%s", what, s.whereToLook(ctx))
	if hasOthers {
		s.Notes.AddMissing(err.Error())
		return nil
	}
	return err
}

func (s *Session) whereToLook(ctx context.Context) string {
	switch {
	case s.Bounds.AreSet():
		return " among those that you may see"
	case s.Origin.File != "":
		return " in the file: `sfit jobs --from " + s.Origin.File + "` lists what it has"
	case s.Origin.Label != "":
		return ": `sfit jobs --demo` lists the demo's jobs"
	case !s.Can(FollowJobs) && !s.Bounds.AreSet():
		return " in the store: run `sfit sync`, or leave out --offline"
	case s.Can(CheckNames) && s.HidesJobs(ctx):
		return ", and this cluster hides other people's jobs (PrivateData): check the id with `sfit jobs`, or ask its owner"
	case s.Origin.Cluster != "":
		return " on cluster " + s.Origin.Cluster + ": check the id, and the name with `sacctmgr show clusters`"
	}
	return ": check the id with `sfit jobs`, or try --cluster NAME; a new job takes a few seconds to appear"
}
