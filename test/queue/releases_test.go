package queue_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/sfit-hpc/sfit/test/lab"
)

// testAccessLists has Slurm itself judge each partition that sfit offers or holds back.
func (c cluster) testAccessLists(t *testing.T) {
	t.Cleanup(func() {
		c.control(t, "update", "PartitionName=smt", "State=UP", "AllowGroups=ALL", "AllowQos=ALL")
		c.control(t, "update", "PartitionName=cpu", "DenyAccounts=")
	})
	c.control(t, "update", "PartitionName=smt", "State=DOWN", "AllowQos=ALL")
	id := c.Submit(t, "ana", "true", "-p", "smt")
	for _, denied := range []string{"life", "bio", "physics"} {
		c.control(t, "update", "PartitionName=cpu", "DenyAccounts="+denied)
		isTaken := denied == "physics" || denied == "life" && lab.Release(t) < 2302
		other := c.Submit(t, "ana", "true", "-p", "cpu")
		if isTaken {
			c.await(t, other, "COMPLETED")
		} else {
			// From 23.02, Slurm gives such a job the reason PartitionConfig.
			lab.Eventually(t, "Slurm has looked at the job", func() bool {
				return c.Output(t, "root", "squeue", "-h", "-o", "%r", "-j", other) != "None"
			})
			c.why(t, "ana", other, "", false, "Account bio is not allowed in partition cpu, which refuses "+denied)
			c.Output(t, "ana", "scancel", other)
		}
		x := c.why(t, "ana", id, "PartitionDown", false)
		if isOffered := strings.Contains(fmt.Sprint(x.Remedies), "Partition=cpu"); isOffered != isTaken {
			t.Errorf("cpu denies %s, and takes the job: %v; but the remedies are %v", denied, isTaken, x.Remedies)
		}
	}

	c.control(t, "update", "PartitionName=smt", "AllowGroups=chloe", "State=UP")
	lab.Eventually(t, "Slurm has looked at the job again", func() bool {
		return c.Output(t, "root", "squeue", "-h", "-o", "%r", "-j", id) != "PartitionDown"
	})
	c.why(t, "ana", id, "", false, "group", "takes only", "chloe")
}

func (c cluster) testSLUIDs(t *testing.T) {
	if lab.Release(t) < 2411 {
		c.Sfit(t, "ana", "s6SXMB02K3EE00").Expect(t, 1, "give the job's number")
		return
	}
	id := c.hold(t, "ana", "-J", "named")
	c.WaitState(t, id, "RUNNING")
	sluid := c.Output(t, "ana", "sacct", "-nPX", "-o", "SLUID", "-j", id)
	for _, command := range []string{"job", "why", "ps", "top --once"} {
		c.Sfit(t, "ana", append(strings.Fields(command), sluid)...).Expect(t, 0, id, "named")
	}
}

// testFederation comes last, since a cluster that joins a federation numbers its jobs anew.
func (c cluster) testFederation(t *testing.T) {
	c.reconfigure(t, "FederationParameters=fed_display\n")
	c.manage(t, "add cluster beta")
	c.manage(t, "add federation both Clusters=lab,beta")
	for _, name := range []string{"lab", "beta"} {
		c.AddHourOfUse(t, name, time.Now().Add(-4*time.Hour))
	}
	var report struct {
		Rows []struct {
			Cluster     string
			PlannedDown float64 `json:"planned_down_seconds"`
			Reported    float64 `json:"reported_seconds"`
		}
	}
	c.Sfit(t, "root", "report", "utilization", "-S", "7h", "-E", "2h", "--json").Decode(t, &report)
	if got := fmt.Sprint(report.Rows); got != "[{lab 20000 115200}]" {
		t.Errorf("got %s, want the local cluster's sums", got)
	}
}
