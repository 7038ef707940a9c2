// Package doctor asks a cluster what it records, and tells what that means for sfit's figures.
package doctor

import (
	"context"
	"errors"
	"sync"

	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// Status is the verdict of one check.
type Status string

// The verdicts. A Note is something to know, not a fault.
const (
	OK     Status = "ok"
	Note   Status = "note"
	Failed Status = "failed"
)

// Check is one thing that was looked at.
type Check struct {
	Name   string
	Status Status
	// Found is what the cluster says, and Meaning what follows from it.
	Found, Meaning string
}

// Examine asks both daemons at once, and returns the checks with the controller's facts.
func Examine(ctx context.Context, client *slurm.Client) ([]Check, cluster.Facts) {
	release, err := client.ClientVersion(ctx)
	if err != nil {
		return []Check{{Name: "Slurm", Status: Failed, Found: err.Error()}}, cluster.Facts{}
	}
	var text slurm.FactsText
	var accounting cluster.Facts
	var controllerErr, accountingErr error
	var asking sync.WaitGroup
	asking.Go(func() { text, controllerErr = client.Describe(ctx) })
	asking.Go(func() {
		if accountingErr = client.PingAccounting(ctx); accountingErr == nil {
			accounting, accountingErr = client.AccountingFacts(ctx)
		}
	})
	asking.Wait()

	facts := text.Facts()
	checks := []Check{
		versionCheck(release),
		daemonCheck("Controller", "slurmctld answers, for cluster "+facts.Name(), controllerErr, "Live figures and the queue are missing until it answers."),
		daemonCheck("Accounting", "slurmdbd answers", accountingErr, "Reports of jobs need it; --from FILE works without."),
	}
	if controllerErr == nil {
		checks = append(checks, samplingCheck(&facts), pageCacheCheck(&facts), threadsCheck(&facts), gpuCheck(&facts))
	}
	if controllerErr == nil || accountingErr == nil {
		checks = append(checks, privacyCheck(&facts, &accounting))
	}
	if limit := accounting.Setting("MaxQueryTimeRange"); limit != "" && limit != "UNLIMITED" {
		checks = append(checks, Check{"Queries", Note, "MaxQueryTimeRange is " + limit, "sacct refuses a longer window, unless you are an operator."})
	}
	return checks, facts
}

func daemonCheck(name, answers string, err error, without string) Check {
	if errors.Is(err, slurm.ErrDenied) {
		return Check{name, Note, err.Error(), ""}
	}
	if err != nil {
		return Check{name, Failed, err.Error(), without}
	}
	return Check{name, OK, answers, ""}
}
