package app

import (
	"context"
	"fmt"
	"math/big"

	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/model/money"
)

// Prices returns the tariff for an answer that shows money beside its hours, or nil at a site with no rates.
// Slurm is asked only where billing units have a rate.
func (s *Session) Prices(ctx context.Context) *money.Tariff {
	tariff, err := s.Tariff()
	if err != nil {
		s.Notes.Add(fmt.Sprintf("Costs are left out: %v.", err))
	}
	if err != nil || len(tariff.Rates) == 0 {
		return nil
	}
	if tariff.Prices(limits.Billing) {
		tariff.Weights = money.WeightsOf(s.Facts(ctx))
	}
	if err := s.AddUsageFactors(ctx, &tariff); err != nil && ctx.Err() == nil {
		s.Notes.Add(WithoutFactors(err))
	}
	return &tariff
}

// AddUsageFactors completes a tariff that prices billing units. A session asks Slurm for them once.
func (s *Session) AddUsageFactors(ctx context.Context, tariff *money.Tariff) error {
	if !tariff.Prices(limits.Billing) {
		return nil
	}
	if err := s.Need(AskSlurm); err != nil {
		return err
	}
	s.factors.Lock()
	defer s.factors.Unlock()
	if s.factors.ofQOS == nil {
		factors, err := Remember[map[string]*big.Rat](ctx, s.Memory, "usage factors", s.Slurm.UsageFactors)
		if err != nil {
			return err
		}
		s.factors.ofQOS = factors
	}
	tariff.Factors = s.factors.ofQOS
	return nil
}

// WithoutFactors is the note for a failure of AddUsageFactors.
func WithoutFactors(err error) string {
	return fmt.Sprintf("Billing units are priced without the QOS's usage factors: %v.", err)
}
