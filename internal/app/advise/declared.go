package advise

import (
	"context"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/model/sbatch"
	"github.com/sfit-hpc/sfit/internal/source/script"
)

// ForDeclared advises on a job that is about to be submitted, from the caller's own past jobs.
func ForDeclared(ctx context.Context, s *app.Session, declared sbatch.Request) (advice.Advice, error) {
	p, err := new(Request).read(ctx, s)
	if err != nil {
		return advice.Advice{}, err
	}
	return p.adviceOn(ctx, &script.Script{Request: declared})
}
