package demo

import (
	"fmt"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/units"
)

// partition is a set of like nodes, named prefix01, prefix02 and so on.
type partition struct {
	name, prefix         string
	nodes, cpus, threads int
	memory               units.Bytes
	gpus                 int
	maxTime              time.Duration
}

const (
	gpuType   = "a100"
	gpuWeight = 10
)

var partitions = []partition{
	{name: "cpu", prefix: "cn", nodes: 10, cpus: 64, threads: 1, memory: 256 * units.GiB, maxTime: 3 * units.Day},
	{name: "smt", prefix: "ht", nodes: 1, cpus: 64, threads: 2, memory: 128 * units.GiB, maxTime: 7 * units.Day},
	{name: "gpu", prefix: "gpu", nodes: 2, cpus: 32, threads: 1, memory: 512 * units.GiB, gpus: 4, maxTime: 2 * units.Day},
}

func partitionNamed(name string) partition {
	for _, p := range partitions {
		if p.name == name {
			return p
		}
	}
	return partitions[0]
}

// nodeList names count nodes in a row, from the first (counted from 1).
func (p partition) nodeList(first, count int) string {
	if count == 1 {
		return fmt.Sprintf("%s%02d", p.prefix, first)
	}
	return fmt.Sprintf("%s[%02d-%02d]", p.prefix, first, first+count-1)
}

// accountOf gives each made-up login its account, and parentOf each account its parent.
var (
	accountOf = map[string]string{
		"ana": "bio", "bruno": "bio", "dev": "neuro", "emre": "neuro", "chloe": "physics", "farah": "physics",
		"goran": "astro", "hana": "astro",
	}
	parentOf = map[string]string{
		"life": "root", "matter": "root", "bio": "life", "neuro": "life", "physics": "matter", "astro": "matter",
	}
)

const release = "24.05.8"

const configText = `AccountingStorageEnforce = associations,limits,qos,safe
AccountingStorageTRES   = cpu,mem,energy,node,billing,fs/disk,vmem,pages,gres/gpu,gres/gpumem,gres/gpuutil
AccountingStorageType   = accounting_storage/slurmdbd
AccountingStoreFlags    = job_comment
CgroupPlugin            = cgroup/v1
ClusterName             = ` + Name + `
JobAcctGatherFrequency  = task=30
JobAcctGatherType       = jobacct_gather/cgroup
MailProg                = /bin/mail
MaxArraySize            = 1001
PriorityCalcPeriod      = 00:05:00
PriorityDecayHalfLife   = 7-00:00:00
PriorityFlags           =
PriorityMaxAge          = 7-00:00:00
PriorityType            = priority/multifactor
PriorityUsageResetPeriod = NONE
PriorityWeightAge       = 1000
PriorityWeightFairShare = 10000
PriorityWeightJobSize   = 1000
PrivateData             = none
SelectTypeParameters    = CR_CORE_MEMORY
SlurmctldLogFile        = /var/log/slurm/slurmctld.log
SlurmUser               = slurm(64030)
SLURM_VERSION           = ` + release + "\n"

func init() {
	programs["scontrol"] = func(_ *Cluster, call call, out *strings.Builder) error {
		if !call.has("version") {
			return errCannot
		}
		out.WriteString("slurm " + release + "\n")
		return nil
	}
	programs["scontrol show config"] = printing(configText)
	programs["sacctmgr show tres"] = printing("1\n2\n")
	programs["sacctmgr show config"] = printing(
		"MaxQueryTimeRange = UNLIMITED\nPrivateData = none\nSLURMDBD_VERSION = " + release + "\n")
	programs["scontrol show partition"] = func(_ *Cluster, _ call, out *strings.Builder) error {
		for i, p := range partitions {
			fmt.Fprintf(out,
				"PartitionName=%s AllowAccounts=ALL AllowQos=ALL Default=%s QoS=N/A MaxNodes=UNLIMITED MaxTime=%s Nodes=%s "+
					"PriorityTier=1 State=UP TotalCPUs=%d TotalNodes=%d DefMemPerCPU=2048 MaxMemPerNode=UNLIMITED "+
					"TRESBillingWeights=CPU=1,GRES/gpu=%d\n",
				p.name, map[bool]string{true: "YES", false: "NO"}[i == 0], units.FormatClock(p.maxTime), p.nodeList(1, p.nodes),
				p.nodes*p.cpus, p.nodes, gpuWeight)
		}
		return nil
	}
	programs["sinfo"] = func(_ *Cluster, _ call, out *strings.Builder) error {
		for _, p := range partitions {
			fmt.Fprintf(out, "%s|%d|%d|%d|2|%d\n", p.name, p.cpus, p.memory/units.MiB, p.threads, p.cpus/p.threads/2)
		}
		return nil
	}
}
