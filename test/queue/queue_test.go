// Package queue_test tries sfit queue, why, share and quota on a real Slurm, as its ordinary users.
package queue_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sfit-hpc/sfit/test/lab"
)

type cluster struct{ *lab.Lab }

// TestOnLab's parts share one cluster, and each leaves its queue empty.
func TestOnLab(t *testing.T) {
	c := cluster{lab.Start(t, lab.Options{Conf: "Licenses=matlab:2"})}
	c.manage(t, "add account life GrpTRESMins=cpu=100000 GrpTRES=cpu=20")
	c.manage(t, "modify account bio set Parent=life")
	c.manage(t, "add qos tight MaxTRESPerUser=cpu=3,mem=3G MaxJobsPerUser=5 MaxWall=2:00:00")
	c.manage(t, "modify user ana,bruno set QOS+=tight")
	for _, part := range []struct {
		name string
		test func(cluster, *testing.T)
	}{
		{"quota matches assoc_mgr", cluster.testQuota},
		{"held, later, over quota and dependencies", cluster.testOwnConditions},
		{"resources, priority and places", cluster.testContention},
		{"limits, licences and partitions", cluster.testLimits},
		{"a QOS's factors", cluster.testFactors},
		{"nodes and reservations", cluster.testNodes},
		{"a partition's lists of accounts and groups", cluster.testAccessLists},
		{"SLUIDs", cluster.testSLUIDs},
		{"share matches sshare", cluster.testShare},
		{"private data", cluster.testPrivateData},
		{"utilization in a federation", cluster.testFederation},
	} {
		t.Run(part.name, func(t *testing.T) {
			t.Cleanup(func() { c.emptyQueue(t) })
			part.test(c, t)
		})
	}
}

func (c cluster) manage(t *testing.T, words string) {
	t.Helper()
	c.Output(t, "root", "sacctmgr", append([]string{"-i"}, strings.Fields(words)...)...)
}

func (c cluster) control(t *testing.T, words ...string) {
	t.Helper()
	c.Output(t, "root", "scontrol", words...)
}

func (c cluster) emptyQueue(t *testing.T) {
	for _, user := range []string{"ana", "bruno", "chloe"} {
		c.Output(t, "root", "scancel", "-u", user)
	}
	lab.Eventually(t, "the queue is empty", func() bool { return c.Output(t, "root", "squeue", "-h") == "" })
}

// reconfigure restarts the controller, which then also works out fairshare at once.
func (c cluster) reconfigure(t *testing.T, lines string) {
	t.Helper()
	restart := c.Stop(t, "slurmctld")
	path := filepath.Join(c.Dir, "slurm.conf")
	text, err := os.ReadFile(path)
	if err == nil {
		err = os.WriteFile(path, append(text, lines...), 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	restart()
}

// await waits until squeue gives the job a state or a reason that starts so.
func (c cluster) await(t *testing.T, id, want string) {
	t.Helper()
	lab.Eventually(t, "job "+id+" shows "+want, func() bool {
		cells := strings.Split(c.Output(t, "root", "squeue", "-h", "-t", "all", "-o", "%T|%r", "-j", id), "|")
		return slices.ContainsFunc(cells, func(cell string) bool { return strings.HasPrefix(cell, want) })
	})
}

// hold starts a job that keeps its resources until it is cancelled.
func (c cluster) hold(t *testing.T, user string, options ...string) string {
	t.Helper()
	id := c.Submit(t, user, "sleep 3000", append([]string{"-t", "60"}, options...)...)
	c.await(t, id, "RUNNING")
	return id
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func (c cluster) testPrivateData(t *testing.T) {
	c.reconfigure(t, "PrivateData=jobs,usage\n")
	c.hold(t, "chloe", "-N2", "--exclusive")
	id := c.Submit(t, "ana", "true")
	c.await(t, id, "Resources")

	result := c.Sfit(t, "ana", "queue", "--all", "--json")
	var listed struct{ Rows []row }
	result.Decode(t, &listed)
	if len(listed.Rows) != 1 || listed.Rows[0].Place != nil {
		t.Errorf("ana sees her own job alone, so its place is unknown: %+v", listed.Rows)
	}
	contains(t, result.Stderr, "PrivateData")
	c.Sfit(t, "root", "queue", "--all", "--json").Decode(t, &listed)
	if len(listed.Rows) != 2 || listed.Rows[0].Place == nil {
		t.Errorf("root sees both jobs, and the place: %+v", listed.Rows)
	}

	result = c.Sfit(t, "ana", "share", "--json")
	var shares struct{ Rows []shareRow }
	result.Decode(t, &shares)
	if len(shares.Rows) != 1 || shares.Rows[0].Rank != nil || shares.Rows[0].Fairshare == nil {
		t.Errorf("ana sees her own factor, and has no rank among one: %+v", shares.Rows)
	}
	contains(t, result.Stderr, "PrivateData")
	result = c.Sfit(t, "ana", "quota")
	contains(t, result.Stdout+result.Stderr, "QOS annual", "More limits may bind")
}
