package reports_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sfit-hpc/sfit/internal/ui/cli/clitest"
	"github.com/sfit-hpc/sfit/test/lab"
)

// An ordinary user's store, on a site that hides jobs, limits queries and purges.
func TestOwnStoreOnStrictSite(t *testing.T) {
	t.Parallel()
	l := filled{Lab: lab.Start(t,
		lab.Options{AccountingConf: "PrivateData=jobs\nMaxQueryTimeRange=3-0\nPurgeJobAfter=12months"})}
	sfit := func(args string) clitest.Result { return l.Sfit(t, "ana", strings.Fields(args)...) }
	path := filepath.Join(l.Home("ana"), ".local/share/sfit/history.db")
	release := filepath.Join(l.Work, "release")
	script := "until [ -e " + release + " ]; do sleep 0.2; done"
	requeued, array, other := l.Submit(t, "ana", script), l.Submit(t, "ana", script, "--array=1-3%1"), l.Submit(t, "chloe",
		script)
	l.WaitState(t, requeued, "RUNNING")

	// Slurm 26.05 does not tell slurmdbd's PrivateData, so there it shows once chloe's job has run for a while.
	lab.Eventually(t, "sfit notices that jobs are hidden", func() bool {
		return strings.Contains(sfit("report users --all -S 1d").Stderr, "PrivateData")
	})
	sfit("report users --all -S 1d").Expect(t, 0, "ana", "PrivateData", "!chloe")
	if _, err := os.Stat(path); err == nil {
		t.Error("a question about everyone made a store")
	}
	sfit("jobs").Expect(t, 0, "RUNNING")
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Fatalf("the store after `sfit jobs`: %v, %v", info, err)
	}

	l.Output(t, "root", "scontrol", "requeue", requeued)
	l.WaitState(t, requeued, "PENDING")
	check(t, os.WriteFile(release, nil, 0o644))
	lab.Eventually(t, "the requeued job may start", func() bool {
		return l.Run(t, "root", "scontrol", "update", "JobId="+requeued, "StartTime=now").Code == 0
	})
	l.WaitEnded(t, requeued, array, other)
	lab.Eventually(t, "accounting has mended the records of the quickest jobs", func() bool {
		return l.Output(t, "ana", "sacct", "-nPXD", "-S", "now-1days", "-o",
			"JobName") == strings.TrimSpace(strings.Repeat("wrap\n", 5))
	})
	want := sfit("jobs --csv --no-store")
	expectSameAnswer(t, sfit("jobs --csv"), want)
	sfit("jobs --csv --columns id,attempts").Expect(t, 0, "\n"+requeued+",2\n", array+"_3,1")

	t.Run("a store that cannot be written", func(t *testing.T) {
		check(t, os.Chmod(path, 0o400))
		readOnly := sfit("jobs --csv")
		readOnly.Expect(t, 0, want.Stdout, "it cannot be written")
		sfit("jobs --csv --offline").Expect(t, 0, want.Stdout)
		check(t, os.Chmod(path, 0o600))
		full := l.Run(t, "ana", "prlimit", "--fsize=1000", lab.Binary(t), "jobs", "--csv")
		full.Expect(t, 0, want.Stdout, "Slurm was asked instead", "quota")
		expectSameAnswer(t, sfit("jobs --csv"), want)
	})
	t.Run("what an operator synced is whole for a reader from whom Slurm hides jobs", func(t *testing.T) {
		l.Output(t, "root", "sacctmgr", "-i", "modify", "user", "bruno", "set", "AdminLevel=Operator")
		shared := filepath.Join(l.Work, "shared.db")
		l.Sfit(t, "bruno", "sync", "--all", "-S", "2d", "--store", shared).Expect(t, 0)
		check(t, os.Chmod(shared, 0o644))
		sfit("report users -S 1d --store "+shared).Expect(t, 0, "chloe", "what the store had", "!instead")
	})
	t.Run("reservations are told, and a purge only if it took jobs", func(t *testing.T) {
		l.Output(t, "root", "scontrol", "create", "reservation", "start=now", "duration=60", "users=ana", "nodes=g1")
		lab.Eventually(t, "the report tells of the reservation", func() bool {
			return strings.Contains(sfit("report users -S 1h --verbose").Stdout, "reservations")
		})
		sfit("report sizes -S 400d -E 399d").Expect(t, 0, "!purged") // no job is that old
	})
	t.Run("it outlives a purge", func(t *testing.T) {
		l.sql(t, "delete from lab_job_table; delete from lab_step_table")
		sfit("jobs --no-store").Expect(t, 0, "No jobs")
		expectSameAnswer(t, sfit("jobs --csv"), want)
		sfit(requeued).Expect(t, 0, "REQUEUED")
	})
}
