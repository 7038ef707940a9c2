// Package limits is the model of what Slurm's associations and QOS allow, and of budgets that are kept outside Slurm.
package limits

import "strings"

// Kind is a limit's name, as `scontrol show assoc_mgr` spells it.
type Kind string

// The kinds of limit. Grp is for everybody in an association or QOS together; PU is per user, PA per account,
// PJ per job and PN per node.
const (
	GrpTRESMins      Kind = "GrpTRESMins"
	GrpWall          Kind = "GrpWall"
	GrpTRESRunMins   Kind = "GrpTRESRunMins"
	GrpTRES          Kind = "GrpTRES"
	GrpJobs          Kind = "GrpJobs"
	GrpSubmitJobs    Kind = "GrpSubmitJobs"
	MaxJobs          Kind = "MaxJobs"
	MaxSubmitJobs    Kind = "MaxSubmitJobs"
	MaxTRESRunMinsPA Kind = "MaxTRESRunMinsPA"
	MaxTRESPA        Kind = "MaxTRESPA"
	MaxJobsPA        Kind = "MaxJobsPA"
	MaxSubmitJobsPA  Kind = "MaxSubmitJobsPA"
	MaxTRESRunMinsPU Kind = "MaxTRESRunMinsPU"
	MaxTRESPU        Kind = "MaxTRESPU"
	MaxJobsPU        Kind = "MaxJobsPU"
	MaxSubmitJobsPU  Kind = "MaxSubmitJobsPU"
	MaxWallPJ        Kind = "MaxWallPJ"
	MaxTRESMinsPJ    Kind = "MaxTRESMinsPJ"
	MaxTRESPJ        Kind = "MaxTRESPJ"
	MaxTRESPN        Kind = "MaxTRESPN"
	MinTRESPJ        Kind = "MinTRESPJ"
	// Budget is no limit of Slurm's, but a project's allowance from the settings.
	Budget Kind = "Budget"
)

// Kinds lists the kinds in the order in which they are shown.
var Kinds = []Kind{
	Budget, GrpTRESMins, GrpWall, GrpTRESRunMins, GrpTRES, GrpJobs, GrpSubmitJobs, MaxJobs, MaxSubmitJobs,
	MaxTRESRunMinsPA, MaxTRESPA, MaxJobsPA, MaxSubmitJobsPA, MaxTRESRunMinsPU, MaxTRESPU, MaxJobsPU, MaxSubmitJobsPU,
	MaxWallPJ, MaxTRESMinsPJ, MaxTRESPJ, MaxTRESPN, MinTRESPJ,
}

// IsSpent reports whether use adds up over time, so that the end of a job gives nothing back.
func (k Kind) IsSpent() bool { return k == GrpTRESMins || k == GrpWall || k == Budget }

// IsPerJob reports whether the limit is on one job's request, so that it has no use.
func (k Kind) IsPerJob() bool { return strings.HasSuffix(string(k), "PJ") || k == MaxTRESPN }

// IsTime reports whether the limit counts minutes.
func (k Kind) IsTime() bool {
	return strings.Contains(string(k), "Mins") || strings.Contains(string(k), "Wall") || k == Budget
}

// Resource is one of Slurm's TRES, such as "cpu" or "gres/gpu:a100", or Jobs or Wall.
type Resource string

// The resources that sfit treats apart.
const (
	CPU     Resource = "cpu"
	Memory  Resource = "mem"
	Node    Resource = "node"
	Billing Resource = "billing"
	GPU     Resource = "gres/gpu"
	// Jobs is what a limit on the number of jobs counts, and Wall what a limit on their time alone does.
	Jobs Resource = "jobs"
	Wall Resource = "wall"
)

var nouns = map[Resource]string{
	CPU: "CPU", Memory: "memory", Billing: "billing unit", GPU: "GPU", Jobs: "job", Wall: "job",
}

// Noun names one unit of the resource: "CPU", "a100 GPU", "matlab licence".
func (r Resource) Noun() string {
	if noun, found := nouns[r]; found {
		return noun
	}
	if model, isGPU := strings.CutPrefix(string(r), "gres/gpu:"); isGPU {
		return model + " GPU"
	}
	if name, isLicence := strings.CutPrefix(string(r), "license/"); isLicence {
		return name + " licence"
	}
	return strings.TrimPrefix(string(r), "gres/")
}
