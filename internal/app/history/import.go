package history

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/store"
)

// ErrNoCluster is a dump that does not say which cluster its jobs ran on, where nothing else does.
var ErrNoCluster = errors.New("the file has no Cluster column: name its cluster with --cluster NAME")

// Import copies the ended jobs that a filter selects from a dump into a store. Those with no cluster go to the one
// that is named on demand. Nothing tells whether a dump is complete, so no time counts as covered by it.
func Import(
	ctx context.Context, into *store.Store, file *File, filter job.Filter, cluster func() string,
) (Outcome, error) {
	var result Outcome
	cluster = sync.OnceValue(cluster)
	batches, unfinished, unplaced := map[string][]*job.Job{}, 0, 0
	months := map[int64]bool{} // only those with jobs are summed, or one wrong date would cost decades of days
	write := func(name string) error {
		changes, err := into.Write(ctx, store.Batch{Cluster: name, Origin: store.Imported, Ended: batches[name]})
		result.Add(changes)
		batches[name] = nil
		return err
	}
	for j, err := range file.Records(ctx, Query{Filter: filter}) {
		switch {
		case err != nil:
			return result, err
		case !filter.MatchesOwner(j) || !j.Overlaps(filter.Window):
		case j.State.IsActive() || j.State.IsWaiting():
			unfinished++
		case !isStorable(j) || j.User == "":
			unplaced++
		default:
			if j.Cluster == "" {
				j.Cluster = cluster()
			}
			j.Cluster = strings.ToLower(j.Cluster)
			if j.Cluster == "" {
				return result, ErrNoCluster
			}
			addMonths(months, j)
			batches[j.Cluster] = append(batches[j.Cluster], j)
			if len(batches[j.Cluster]) == batchSize {
				if err := write(j.Cluster); err != nil {
					return result, err
				}
			}
		}
	}
	result.Clusters = slices.Sorted(maps.Keys(batches))
	for _, name := range result.Clusters {
		if err := write(name); err != nil {
			return result, err
		}
		for _, since := range slices.Sorted(maps.Keys(months)) {
			if err := into.Prepare(ctx, name, usage.Month.Around(time.Unix(since, 0))); err != nil {
				return result, err
			}
		}
	}
	if err := noteLeftOut(file, unfinished, unplaced, len(batches) > 0); err != nil {
		return result, err
	}
	err := result.describe(ctx, into)
	return result, err
}

func addMonths(months map[int64]bool, j *job.Job) {
	first, last := usage.Extent(j)
	for month := usage.Month.Around(first); !month.Since.After(last); month = usage.Month.Around(month.Until) {
		months[month.Since.Unix()] = true
	}
}

func noteLeftOut(file *File, unfinished, unplaced int, keptAny bool) error {
	if unfinished > 0 {
		file.Notes.Add(fmt.Sprintf("Left out %s that had not ended when %s was saved.", units.Plural(unfinished, "job"),
			file.Name()))
	}
	const needs = "the store needs the User, State, Submit and End of each job. This saves them:\n  " + saveCommand
	switch {
	case unplaced > 0 && !keptAny:
		return fmt.Errorf("no job of %s can be kept: %s", file.Name(), needs)
	case unplaced > 0:
		file.Notes.AddMissing(fmt.Sprintf("Left out %s: %s", units.Plural(unplaced, "job"), needs))
	}
	return nil
}
