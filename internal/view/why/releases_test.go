package why_test

import (
	"strings"
	"testing"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/queue"
	"github.com/sfit-hpc/sfit/internal/analysis/quota"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/view/why"
)

// Slurm may keep an old estimate for any of these, so each job here has one.
func TestReasonsOfEveryRelease(t *testing.T) {
	for _, c := range []struct{ reasons, want string }{
		{"uid 1001 not in group permitted to use this partition (cpu). groups allowed: staff", "false: |group of ana"},
		{"launch failure limit exceeded requeued held", "false: |too many times|<scontrol release 7>"},
		{"user env retrieval failed requeued held", "false: |login environment|<scontrol release 7>"},
		{"job requeued in special exit state", "false: |<scontrol release 7>"},
		{"License request 'ansys:2' is no longer valid, holding job", "false: |licence|<scancel 7>"},
		{"ReservationInvalid|Reservation course is invalid", "false: |may not use|ReservationName=>|release 7>"},
		{"BurstBufferOperation|burst_buffer/lua: slurm_bb_data_in: no space|Burst buffer pre_run error|" +
			"Could not find burst buffer record|Error managing persistent burst buffers", "false: |burst buffer"},
		{"burst_buffer/datawarp: Stage-out in progress", "true: |cleaned up"},
		{"Constraints", "unsure: |features"},
		{"QOSUsageThreshold", "unsure: |fairshare|<sfit share ana>"},
		{"AccountingPolicy|AssociationJobLimit|AssociationResourceLimit|AssociationTimeLimit|QOSJobLimit|" +
			"QOSResourceLimit|QOSTimeLimit", "unsure: |A limit holds it"},
		{"Required nodes lack available resources|Required nodes do not fit topology|No suitable topology unit found|" +
			"No suitable topology unit found for segment|Insufficient resources in topology unit|" +
			"Weight-based selection could not satisfy request within topology unit|No available nodes in topology|" +
			"Exceeded maximum node limit during topology allocation|Requested topology configuration is not available",
			"unsure: |network"},
		{"FrontEndDown|BlockMaxError", "unsure: |out of service"},
		{"Nodes required for job are DOWN, DRAINED, REBOOTING or reserved for jobs in higher priority partitions",
			"unsure: |down, drained"},
		{"BurstBufferResources|BurstBufferStageIn", "true: |burst buffer"},
		{"MaxPoweredUpNodes|PowerNotAvail|PowerReserved", "true: |power"},
		{"FedJobLock", "true: |federation"},
		{"MpiPortsBusy", "true: |ports"},
		{"NvidiaImexChannels", "true: |IMEX"},
		{"BlockFreeAction", "true: |prepared"},
		{"SystemFailure|JobLaunchFailure|NonZeroExitCode|RaisedSignal|RaisedSignal:9(Killed)|TimeLimit|InactiveLimit|" +
			"DeadLine|OutOfMemory|Job is at or exceeds QOS annual's group wall limit of 5 with 6|" +
			"Reservation course, which this job was running under, has ended|Unable to load job environment|" +
			"Memory resize to 100MB failed on node n1", "true: |its last run"},
	} {
		for reason := range strings.SplitSeq(c.reasons, "|") {
			e := waiting(7, sched.Reason(reason))
			e.Start = now.Add(time.Hour)
			x := (&queue.Situation{Now: now}).Explain(e)
			expect(t, x, append(strings.Split(c.want, "|"), "!does not know", "!$")...)
			if words := why.Words(e.Reason); words == reason || len(words) > 32 {
				t.Errorf("%s: words %q", reason, words)
			}
			if x.Estimate.IsZero() == strings.HasPrefix(c.want, "true") {
				t.Errorf("%s: estimate %v", reason, x.Estimate)
			}
		}
	}
}

func TestAHeldJobWillNotStartWhateverItsReason(t *testing.T) {
	for _, reason := range []sched.Reason{"a site's own words", "NonZeroExitCode"} {
		e := waiting(7, reason)
		e.Priority, e.Start = units.Known(0), now.Add(time.Hour)
		x := (&queue.Situation{Now: now}).Explain(e)
		expect(t, x, "false: ", "on hold", "<scontrol release 7>")
		if stuck := queue.Count([]*queue.PlacedEntry{&x.PlacedEntry}).Stuck; !x.Estimate.IsZero() || stuck != 1 {
			t.Errorf("%s: estimate %v, and %d stuck", reason, x.Estimate, stuck)
		}
	}
}

func TestNoEstimateBehindALimitThatLasts(t *testing.T) {
	s := limited(limits.Policy{}, &limits.QOS{
		Figures: limits.Figures{{Kind: limits.MaxTRESPJ, Resource: limits.CPU}: figure(4, -1)},
	})
	for _, reason := range []sched.Reason{"Priority", "AccountingPolicy"} {
		e := waiting(7, reason)
		e.Start = now.Add(time.Hour)
		x := s.Explain(e)
		expect(t, x, "4 CPUs over the 4 CPUs", "will not start")
		if !x.Estimate.IsZero() {
			t.Errorf("%s: estimate %v", reason, x.Estimate)
		}
	}
}

func TestAPartitionsListsCoverSubAccountsFrom2302(t *testing.T) {
	tree := []*limits.Association{{Account: "root"}, {Account: "life", Parent: "root"}, {Account: "bio", Parent: "life"}}
	for _, c := range []struct {
		release, list, accounts string
		visible                 []*limits.Association
		isOffered               bool
	}{
		{"22.05.8", "DenyAccounts", "life", tree, true},
		{"22.05.8", "AllowAccounts", "life", tree, false},
		{"23.02.0", "DenyAccounts", "life", tree, false},
		{"23.02.0", "DenyAccounts", "physics", tree, true},
		{"23.02.0", "AllowAccounts", "physics,life", tree, true},
		{"26.05.3", "AllowAccounts", "physics", tree, false},
		// Under PrivateData, bio may lie below any account.
		{"26.05.3", "DenyAccounts", "physics", nil, false},
		{"26.05.3", "AllowAccounts", "bio", nil, true},
	} {
		other := cluster.Partition{
			Name: "long", NodeCPUs: units.Known(8), NodeMemory: units.Known(8 * units.GiB),
			Settings: map[string]string{"State": "UP", "TotalNodes": "1", c.list: c.accounts},
		}
		s := &queue.Situation{Now: now, Limits: &quota.Rules{Records: &limits.Records{Associations: c.visible}}}
		s.Facts.Config, s.Facts.Partitions = map[string]string{"slurm_version": c.release}, []cluster.Partition{other}
		if text := told(s.Explain(waiting(7, "PartitionDown"))); strings.Contains(text, "Partition=long") != c.isOffered {
			t.Errorf("%s with %s=%s: %s", c.release, c.list, c.accounts, text)
		}
	}
}

func TestARefusedAccountIsFoundBehindPartitionConfig(t *testing.T) {
	tree := []*limits.Association{{Account: "root"}, {Account: "life", Parent: "root"}, {Account: "bio", Parent: "life"}}
	s := &queue.Situation{Now: now, Limits: &quota.Rules{Records: &limits.Records{Associations: tree}}}
	s.Facts.Config = map[string]string{"slurm_version": "24.11.7"}
	for setting, want := range map[string][]string{
		"DenyAccounts=life":     {"false: ", "which refuses life. That holds for sub-accounts too.", "!asks for"},
		"AllowAccounts=physics": {"false: ", "which takes only physics."},
		"AllowAccounts=life":    {"false: ", "cannot give what it asks for"},
	} {
		list, accounts, _ := strings.Cut(setting, "=")
		s.Facts.Partitions = []cluster.Partition{{Name: "cpu", Settings: map[string]string{list: accounts}}}
		expect(t, s.Explain(waiting(7, "PartitionConfig")), want...)
	}
}
