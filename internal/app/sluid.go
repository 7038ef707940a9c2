package app

import (
	"context"

	"github.com/sfit-hpc/sfit/internal/model/job"
)

// Resolve gives each reference that is only a SLUID the id of its job. Those that name nothing are noted as missing
// and left out; if all do, that is the error.
func (s *Session) Resolve(ctx context.Context, refs []job.Ref) ([]job.Ref, error) {
	var resolved []job.Ref
	var missing []string
	for _, ref := range refs {
		if ref.Number == 0 {
			id, err := s.JobOf(ctx, ref.SLUID)
			if err != nil {
				return nil, err
			}
			ref.ID = id
		}
		if ref.Number == 0 {
			missing = append(missing, ref.String())
		} else {
			resolved = append(resolved, ref)
		}
	}
	return resolved, s.ReportMissing(ctx, missing, len(resolved) > 0)
}

// Refs is ParseRefs and Resolve, for a question that goes by numbers and not through Find.
func (s *Session) Refs(ctx context.Context, args []string) ([]job.Ref, error) {
	refs, err := ParseRefs(args)
	if err != nil {
		return nil, err
	}
	return s.Resolve(ctx, refs)
}
