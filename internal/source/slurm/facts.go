package slurm

import (
	"context"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sched"
)

// FactsText is the cluster's description as Slurm printed it, which is also the form in which it is cached.
type FactsText struct {
	Config     string `json:"config"`
	Partitions string `json:"partitions"`
	Nodes      string `json:"nodes"`
}

// Describe asks the controller for its configuration, partitions and kinds of node.
func (c *Client) Describe(ctx context.Context) (FactsText, error) {
	var text FactsText
	group, ctx := errgroup.WithContext(ctx)
	ask := func(answer *string, name string, args ...string) {
		group.Go(func() (err error) {
			*answer, err = c.output(ctx, name, args...)
			return err
		})
	}
	ask(&text.Config, "scontrol", "show", "config")
	ask(&text.Partitions, "scontrol", "--all", "--oneliner", "show", "partition")
	ask(&text.Nodes, "sinfo", "--all", "--noheader", "--exact", "--format="+nodeShapeFormat)
	err := group.Wait()
	text.Config = withoutSecrets(text.Config)
	return text, err
}

func withoutSecrets(config string) string {
	var kept strings.Builder
	for line := range strings.Lines(config) {
		if key, _, _ := strings.Cut(line, "="); !strings.Contains(key, "Pass") && !strings.HasPrefix(key, "Auth") {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

// Facts parses the description.
func (t FactsText) Facts() cluster.Facts {
	facts := cluster.Facts{Config: parseConfig(t.Config), Partitions: parsePartitions(t.Partitions)}
	addNodeShapes(facts.Partitions, t.Nodes)
	return facts
}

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
