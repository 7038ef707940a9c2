package slurm

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sched"
)

// AccountingFacts returns slurmdbd's own settings, which govern sacct and sreport: PrivateData and MaxQueryTimeRange.
func (c *Client) AccountingFacts(ctx context.Context) (cluster.Facts, error) {
	answer, err := c.Ask(ctx, Command{Name: "sacctmgr", Args: []string{"show", "config"}})
	// The client's settings come first, so slurmdbd's replace those of the same name.
	return cluster.Facts{Config: parseConfig(withoutSecrets(answer.Stdout))}, err
}

// AccountingPrivacy is AccountingFacts for a caller that needs PrivateData. Slurm 26.05 prints the client's own in
// the place of slurmdbd's, so there jobs also count as hidden if sacct lacks one that has been running for a while.
func (c *Client) AccountingPrivacy(ctx context.Context) (cluster.Facts, error) {
	const keepsItToItself, timeToBeRecorded = 2605, 20 * time.Second
	facts, err := c.AccountingFacts(ctx)
	if err != nil || facts.Hides("jobs") || cluster.ParseVersion(facts.Setting("SLURMDBD_VERSION")) < keepsItToItself {
		return facts, err
	}
	text, err := c.output(ctx, "sacct", "--allusers", "--allocations", "--noheader", "--parsable2", "--state=RUNNING",
		"--format=User")
	seen := slices.Compact(slices.Sorted(strings.FieldsSeq(text)))
	if err != nil || len(seen) > 1 {
		return facts, err
	}
	entries, err := c.Queue(ctx, QueueQuery{Local: true})
	if slices.ContainsFunc(entries, func(e *sched.Entry) bool {
		return e.State == job.Running && e.Elapsed.Or(0) >= timeToBeRecorded && !slices.Contains(seen, e.User)
	}) {
		facts.Config["privatedata"] = strings.TrimPrefix(facts.Setting("PrivateData")+",jobs", "none,")
	}
	return facts, err
}
