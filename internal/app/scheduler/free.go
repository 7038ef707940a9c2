package scheduler

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/capacity"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/sched"
)

// Free is what is free at one moment.
type Free struct {
	At         time.Time
	Partitions []*capacity.Partition
}

// FreeNow sums what is free in the named partitions, or else in all.
func FreeNow(ctx context.Context, s *app.Session, partitions []string) (Free, error) {
	const requests = 4 // scontrol asks for the partitions again, to list each node's
	if err := s.Need(app.AskSlurm); err != nil {
		return Free{}, err
	}
	if !s.SeesAsCaller() && s.Facts(ctx).Hides("nodes") {
		return Free{}, app.NotFoundf("this cluster hides its nodes (PrivateData), so what is free is not shown here")
	}
	defer s.Working("Reading the nodes")()
	free, err := app.AskSparingly(ctx, s.Memory, "free", requests, func(ctx context.Context) (Free, error) {
		return readFree(ctx, s)
	})
	if err != nil {
		return free, err
	}
	var names []string
	free.Partitions = slices.DeleteFunc(slices.Clone(free.Partitions), func(p *capacity.Partition) bool {
		if p.Settings["Hidden"] == "YES" && (len(partitions) == 0 || !s.SeesAsCaller()) {
			return true
		}
		names = append(names, p.Name)
		return len(partitions) > 0 && !slices.Contains(partitions, p.Name)
	})
	for _, name := range partitions {
		if !slices.Contains(names, name) {
			return free, app.BadOptionf("partition", "there is no %q: choose from %s", name, strings.Join(names, ", "))
		}
	}
	return free, nil
}

func readFree(ctx context.Context, s *app.Session) (Free, error) {
	var partitions []cluster.Partition
	var nodes []cluster.NodeStatus
	var booked []sched.Reservation
	var partitionsErr, nodesErr, bookedErr error
	together(
		func() { partitions, partitionsErr = s.Slurm.Partitions(ctx) },
		func() { nodes, nodesErr = s.Slurm.NodeStatuses(ctx) },
		func() { booked, bookedErr = s.Slurm.Reservations(ctx) },
	)
	if err := cmp.Or(partitionsErr, nodesErr, bookedErr); err != nil {
		return Free{}, err
	}
	if len(nodes) == 0 {
		return Free{}, errors.New("this cluster shows you no nodes (PrivateData): try `sfit check job.sh`")
	}
	now := s.Now()
	return Free{now, capacity.Of(partitions, nodes, booked, now)}, nil
}
