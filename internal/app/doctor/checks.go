package doctor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

func versionCheck(release string) Check {
	check := Check{Name: "Slurm", Status: OK, Found: "version " + release}
	switch version := cluster.ParseVersion(release); {
	case version < 2011:
		check.Status, check.Meaning = Note, "sfit is written for 20.11 and later, so some figures may be missing."
	case version < 2405:
		check.Meaning = "The name of a job's output file is recorded only from 24.05."
	}
	return check
}

func samplingCheck(facts *cluster.Facts) Check {
	interval := facts.SampleInterval().Or(0)
	found := fmt.Sprintf("jobacct_gather/%s, every %s", facts.Gatherer(), units.FormatDuration(interval))
	switch {
	case facts.HasFlag("AccountingStorageEnforce", "nojobs"):
		return Check{"Sampling", Note, "jobs are not stored (nojobs)",
			"Jobs leave no record, so there is nothing to report once they have ended."}
	case facts.Gatherer() == "none":
		return Check{"Sampling", Note, "off: JobAcctGatherType is not set",
			"CPU and memory use are unknown for every job. An administrator can turn it on."}
	case facts.HasFlag("AccountingStorageEnforce", "nosteps"):
		return Check{"Sampling", Note, "steps are not stored (nosteps)",
			"CPU and memory use are unknown for every job that has ended."}
	case interval == 0:
		return Check{"Sampling", Note, "only as each task ends",
			"Memory peaks are unknown, unless Slurm keeps the kernel's own (cgroups, from 24.11)."}
	case facts.Gatherer() == "cgroup" && facts.Version() >= 2411 && facts.CountsPageCache().Or(false):
		return Check{"Sampling", OK, found,
			"Where the kernel keeps a job's peak, Slurm uses it, so short spikes are seen too."}
	}
	return Check{"Sampling", OK, found,
		fmt.Sprintf("A job or a memory spike shorter than %s can be missed.", units.FormatDuration(interval))}
}

func pageCacheCheck(facts *cluster.Facts) Check {
	const ifCounted = "A job that reads or writes large files can look full without needing the memory."
	counted, known := facts.CountsPageCache().Get()
	switch {
	case facts.Gatherer() == "none":
		return Check{"Memory", Note, "not measured", ""}
	case !known:
		return Check{"Memory", Note, "includes page cache if the nodes use cgroup v2", ifCounted}
	case counted:
		return Check{"Memory", Note, "includes page cache", ifCounted}
	case facts.Gatherer() == "linux" && !facts.HasFlag("JobAcctGatherParams", "UsePss") &&
		!facts.HasFlag("JobAcctGatherParams", "NoShared"):
		return Check{"Memory", OK, "does not include page cache",
			"Memory that processes share is counted once for each of them."}
	}
	return Check{"Memory", OK, "does not include page cache", "A peak is memory that the job needed."}
}

func threadsCheck(facts *cluster.Facts) Check {
	var threaded []string
	for _, partition := range facts.Partitions {
		if partition.ThreadsPerCore != units.Known(1) && partition.NodeCPUs.IsKnown() {
			threaded = append(threaded, partition.Name)
		}
	}
	if len(threaded) == 0 {
		return Check{"CPUs", OK, "each CPU is a whole core", ""}
	}
	return Check{
		"CPUs", Note, "CPUs are hardware threads in: " + strings.Join(threaded, ", "),
		"There, a program with one thread on each core shows at most 50%.",
	}
}

func gpuCheck(facts *cluster.Facts) Check {
	switch {
	case !facts.CountsGPUs():
		return Check{"GPUs", Note, "not recorded: AccountingStorageTRES lacks gres/gpu",
			"The number of a job's GPUs is unknown."}
	case !facts.MayMeasureGPUs():
		return Check{"GPUs", Note, "counted, but their use is not measured",
			"That needs Slurm 23.02 or later, with sampling and GPU accounting on."}
	}
	return Check{"GPUs", OK, "counted, and measured where nodes detect them",
		"GPU use is the highest sample, not an average."}
}

func privacyCheck(controller, accounting *cluster.Facts) Check {
	var hidden []string
	for _, facts := range []*cluster.Facts{controller, accounting} {
		for kind := range strings.SplitSeq(facts.Setting("PrivateData"), ",") {
			// "cloud" hides nothing: it shows the nodes that are powered down.
			if kind != "" && kind != "none" && kind != "cloud" && !slices.Contains(hidden, kind) {
				hidden = append(hidden, kind)
			}
		}
	}
	if len(hidden) == 0 {
		return Check{"Privacy", OK, "PrivateData hides nothing", ""}
	}
	return Check{
		"Privacy", Note, "PrivateData hides: " + strings.Join(hidden, ", "),
		"Unless you are an operator, Slurm leaves out other people's records, so totals cover only what you may see.",
	}
}
