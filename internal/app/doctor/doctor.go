// Package doctor asks a cluster what it records, and tells what that means for sfit's figures.
// A check is worded whole where it is made, since its words are its answer, in JSON too.
package doctor

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
	"github.com/sfit-hpc/sfit/internal/source/store"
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

// Examine checks the cluster, the store, and the set-up of mail.
func Examine(ctx context.Context, s *app.Session) []Check {
	defer s.Working("Asking Slurm")()
	checks, facts := checkCluster(ctx, s.Slurm)
	return slices.Concat(checks, checkStore(ctx, s), checkMail(ctx, s, &facts))
}

// checkCluster asks both daemons at once, and returns the checks with the controller's facts.
func checkCluster(ctx context.Context, client *slurm.Client) ([]Check, cluster.Facts) {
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
		accountingErr = client.PingAccounting(ctx)
		if accountingErr == nil {
			accounting, accountingErr = client.AccountingPrivacy(ctx)
		}
	})
	asking.Wait()

	facts := text.Facts()
	checks := []Check{
		versionCheck(release),
		daemonCheck("Controller", "slurmctld answers, for cluster "+facts.Name(), controllerErr,
			"Live figures and the queue are missing until it answers."),
		daemonCheck("Accounting", "slurmdbd answers", accountingErr, "Reports of jobs need it; --from FILE works without."),
	}
	if controllerErr == nil {
		checks = append(checks, samplingCheck(&facts), pageCacheCheck(&facts), threadsCheck(&facts), gpuCheck(&facts))
	}
	if controllerErr == nil || accountingErr == nil {
		checks = append(checks, privacyCheck(&facts, &accounting))
	}
	if limit := accounting.Setting("MaxQueryTimeRange"); limit != "" && limit != "UNLIMITED" {
		const meaning = "sacct refuses a longer window, unless you are an operator."
		checks = append(checks, Check{"Queries", Note, "MaxQueryTimeRange is " + limit, meaning})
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

// checkStore says nothing where no store is in use.
func checkStore(ctx context.Context, s *app.Session) []Check {
	location := s.StoreLocation()
	if location == "" {
		return nil
	}
	check := Check{Name: "Store", Status: OK, Found: "none yet; it will be " + store.Name(location)}
	opened, err := s.OpenStore(ctx, false)
	if err == nil {
		var size units.Bytes
		size, err = opened.Size(ctx)
		check.Found = opened.Name() + " (" + size.String() + ")"
	}
	if err != nil && !errors.Is(err, store.ErrAbsent) {
		check.Status, check.Found = Note, err.Error()
		check.Meaning = "Slurm is asked for everything meanwhile, which is slower."
	}
	return []Check{check}
}
