package cli

import (
	"context"
	"errors"

	"github.com/sfit-hpc/sfit/internal/app/doctor"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/store"
)

func init() { furtherChecks = append(furtherChecks, checkStore) }

// checkStore says nothing where no store is in use.
func checkStore(ctx context.Context, a *program, _ *cluster.Facts) []doctor.Check {
	location := a.StoreLocation()
	if location == "" {
		return nil
	}
	check := doctor.Check{Name: "Store", Status: doctor.OK, Found: "none yet; it will be " + store.Name(location)}
	opened, err := a.OpenStore(ctx, false)
	if err == nil {
		var size units.Bytes
		size, err = opened.Size(ctx)
		check.Found = opened.Name() + " (" + size.String() + ")"
	}
	if err != nil && !errors.Is(err, store.ErrAbsent) {
		check.Status, check.Found, check.Meaning = doctor.Note, err.Error(), "Slurm is asked for everything meanwhile, which is slower."
	}
	return []doctor.Check{check}
}
