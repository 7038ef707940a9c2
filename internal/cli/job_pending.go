package cli

import (
	"context"

	"github.com/sfit-hpc/sfit/internal/review"
)

// explainPending follows the report of a job that waits with why it does.
func (a *app) explainPending(context.Context, review.Report) {}
