package notify

import (
	"context"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/app/logs"
)

// addCauses adds lines of a job's output only if every reader is its owner: --mail-user can name anybody.
func (o Office) addCauses(ctx context.Context, records *Records, readers []string) {
	if !records.HaveEnds {
		return
	}
	owner := records.Jobs[0].User
	isAnother := func(address string) bool {
		login, _, _ := strings.Cut(address, "@")
		return login != owner
	}
	if len(readers) > 0 && !slices.ContainsFunc(readers, isAnother) {
		records.Causes = logs.CausesFor(ctx, o.Session, owner, records.Jobs)
	}
}

// draftReaders counts the caller too, who sees a preview.
func (o Office) draftReaders(to string) []string {
	caller, _ := o.Caller() //nolint:errcheck // one with no name owns no job
	return append(SplitRecipients(to), caller)
}
