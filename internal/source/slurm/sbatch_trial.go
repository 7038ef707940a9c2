package slurm

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Try asks whether a script would be accepted, and when it would start. It submits nothing.
// The error is for having no answer: a refusal is an answer.
func (c *Client) Try(ctx context.Context, options []string, script string) (sched.Trial, error) {
	answer, err := c.Ask(ctx, c.SbatchCommand(slices.Concat([]string{"--test-only"}, options), script))
	if err == nil {
		return parseStart(answer.Stderr + answer.Stdout), nil
	}
	for _, silence := range []error{ErrNotInstalled, ErrNoConfiguration, ErrDown, ErrNoAnswer, context.Canceled} {
		if errors.Is(err, silence) {
			return sched.Trial{}, err
		}
	}
	trial := parseRefusal(answer.Stderr)
	if !trial.IsRefused() {
		return trial, err
	}
	return trial, nil
}

func parseStart(said string) sched.Trial {
	estimate := regexp.MustCompile(`to start at (\d+) (?:a )?using (\d+) processors on (?:.* in partition (\S+))?`)
	found := estimate.FindStringSubmatch(said)
	if found == nil { // --quiet hides it
		return sched.Trial{}
	}
	return sched.Trial{Start: units.ParseEpoch(found[1]), CPUs: queueCount(found[2]), Partition: found[3]}
}

func parseRefusal(said string) (trial sched.Trial) {
	for line := range strings.Lines(said) {
		line = withoutPrefix(line, "sbatch")
		line = strings.TrimPrefix(strings.TrimPrefix(line, "allocation failure: "), "fatal: ")
		if line != "" && !strings.Contains(line, "sbatch --help") {
			trial.Refusal = append(trial.Refusal, line)
		}
	}
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(said, phrase) })
	}
	trial.IsBarred = says("not permitted to use this partition", "Invalid account", "Invalid qos", "permission denied")
	trial.HasNoNodes = says("node configuration is not available", "Required node not available",
		"partition configuration not available", "Requested nodes are busy")
	return trial
}

// JobDefaults returns the account and the QOS of a user's job that names no QOS, and perhaps no account.
// Either is empty where accounting does not tell.
func (c *Client) JobDefaults(ctx context.Context, cluster, user, account string) (itsAccount, qos string, err error) {
	rows, err := c.listing(ctx, "user", []string{"DefaultAccount", "Account", "DefaultQOS", "QOS"},
		"withassoc", "names="+user, "clusters="+cluster)
	for _, cells := range rows {
		if !strings.EqualFold(cells[1], cmp.Or(account, cells[0])) {
			continue
		}
		if cells[2] == "" && !strings.Contains(cells[3], ",") {
			return cells[1], cmp.Or(cells[3], "normal"), err
		}
		return cells[1], cmp.Or(cells[2], "normal"), err
	}
	return account, "", err
}
