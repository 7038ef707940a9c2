package check

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/sfit-hpc/sfit/internal/analysis/preflight"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/scheduler"
	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/model/sbatch"
	"github.com/sfit-hpc/sfit/internal/model/sched"
)

// askCluster fills in what the cluster says of the job. Its error is for having no trial at all.
func askCluster(ctx context.Context, s *app.Session, request Request, c *preflight.Case) error {
	if err := s.Need(app.AskSlurm); err != nil {
		return err
	}
	var trial sched.Trial
	var trialErr error
	var asking sync.WaitGroup
	asking.Go(func() { trial, trialErr = s.Slurm.Try(ctx, request.Options, request.Path) })
	if sbatch.ValueOf(c.Options, "clusters") == "" { // this cluster's limits say nothing of another's
		c.Facts = *s.Facts(ctx)
	}
	asking.Go(func() { askLimits(ctx, s, c) })
	if !request.OnlyAsWritten {
		c.Elsewhere = tryIn(ctx, s, request, c.Others())
	}
	asking.Wait()
	if trialErr != nil {
		return trialErr
	}
	c.Trial = &trial
	verdict := c.Judge()
	hasObstacle := slices.ContainsFunc(verdict.Places, func(p preflight.Place) bool { return p.Obstacle != nil })
	if c.Facts.IsKnown() && (verdict.IsStopped() || hasObstacle) && !verdict.IsMisread {
		refresh(ctx, s, c)
	}
	return nil
}

// refresh reads the partitions and nodes as they are now, so that no job is blamed on settings from the cache.
func refresh(ctx context.Context, s *app.Session, c *preflight.Case) {
	var asking sync.WaitGroup
	asking.Go(func() {
		if nodes, err := s.Slurm.NodeStatuses(ctx); err == nil {
			c.Nodes = nodes
		}
	})
	asking.Go(func() {
		if booked, err := s.Slurm.Reservations(ctx); err == nil {
			c.Reservations = booked
		}
	})
	if text, err := s.Slurm.Describe(ctx); err == nil {
		c.Facts = text.Facts()
	}
	asking.Wait()
}

func askLimits(ctx context.Context, s *app.Session, c *preflight.Case) {
	if !limits.PolicyOf(&c.Facts).IsEnforced || c.User == "" {
		return
	}
	var asking errgroup.Group
	if c.Account == "" || c.QOS == "" {
		asking.Go(func() error {
			account, qos, err := s.Slurm.JobDefaults(ctx, c.Facts.Name(), c.User, c.Account)
			c.Account, c.QOS = account, cmp.Or(c.QOS, qos)
			return err
		})
	}
	rules, err := scheduler.RulesOf(ctx, s, &c.Facts, c.User)
	err = cmp.Or(err, asking.Wait())
	if err == nil {
		c.Rules = rules
	} else if ctx.Err() == nil && !hasNoCluster(err) {
		s.Notes.AddMissing("Your limits and quotas were not checked: " + err.Error() + ".")
	}
}

// tryIn leaves out a partition for which Slurm gives no answer.
func tryIn(ctx context.Context, s *app.Session, request Request, partitions []string) map[string]sched.Trial {
	const atOnce = 4
	trials := map[string]sched.Trial{}
	var lock sync.Mutex
	var asking errgroup.Group
	asking.SetLimit(atOnce)
	for _, name := range partitions {
		asking.Go(func() error {
			trial, err := s.Slurm.Try(ctx, slices.Concat(request.Options, []string{"--partition=" + name}), request.Path)
			lock.Lock()
			defer lock.Unlock()
			if err == nil {
				trials[name] = trial
			}
			return err
		})
	}
	if asking.Wait() != nil && len(trials) > 0 {
		s.Notes.Add("Slurm did not answer for every partition, so some are left out.")
	}
	return trials
}
