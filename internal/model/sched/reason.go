package sched

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/limits"
)

// Reason is why a job waits, exactly as Slurm gives it. It may be free text.
type Reason string

// Family is a group of reasons that call for the same kind of action.
type Family string

// The families. Their names appear in JSON.
const (
	Queueing     Family = "queueing"
	OwnCondition Family = "own_condition"
	NeedsPerson  Family = "needs_person"
	PartitionBar Family = "partition"
	NodesAway    Family = "nodes"
	LimitInUse   Family = "limit_in_use"
	BudgetSpent  Family = "budget_spent"
	OutOfBounds  Family = "out_of_bounds"
	Unknown      Family = "unknown"
)

// The keys of the reasons that Slurm gives only as sentences, or under several names.
const (
	LaunchFailed      Reason = "LaunchFailed"
	EnvironmentFailed Reason = "EnvironmentFailed"
	RequeuedHeld      Reason = "RequeuedHeld"
	LicenceInvalid    Reason = "LicenceInvalid"
	GroupNotAllowed   Reason = "GroupNotAllowed"
	NodesDown         Reason = "NodesDown"
	Maintenance       Reason = "Maintenance"
	Topology          Reason = "Topology"
	Power             Reason = "Power"
	SystemPartDown    Reason = "SystemPartDown"
	// SomeLimit names no limit in particular. LastRun is how a run ended, which a requeued job shows for a moment.
	SomeLimit Reason = "SomeLimit"
	LastRun   Reason = "LastRun"
)

// members lists the keys of each family, from Slurm 20.11 to 26.05. The reasons that name a limit are read by Limit.
var members = map[Family][]Reason{
	Queueing: {
		"None", "Priority", "Resources", "Licenses", "Prolog", "Cleaning", Topology, Power, LastRun, "FedJobLock",
		"BurstBufferResources", "BurstBufferStageIn", "MpiPortsBusy", "NvidiaImexChannels",
	},
	OwnCondition: {"Dependency", "BeginTime", "JobArrayTaskLimit", "Reservation"},
	NeedsPerson: {
		"JobHeldUser", "JobHeldAdmin", "JobHoldMaxRequeue", LaunchFailed, EnvironmentFailed, RequeuedHeld,
		"DependencyNeverSatisfied", "BadConstraints", "ReservationDeleted", "ReservationInvalid", LicenceInvalid,
		"BurstBufferOperation", "InvalidAccount", "InvalidQOS", "AccountNotAllowed", "QOSNotAllowed", GroupNotAllowed,
	},
	PartitionBar: {
		"PartitionTimeLimit", "PartitionNodeLimit", "PartitionConfig", "MaxMemPerLimit", "PartitionDown",
		"PartitionInactive",
	},
	NodesAway:   {"ReqNodeNotAvail", Maintenance, NodesDown, "NodeDown", "Constraints", SystemPartDown},
	LimitInUse:  {SomeLimit},
	BudgetSpent: {"QOSUsageThreshold"},
}

var families = func() map[Reason]Family {
	families := map[Reason]Family{}
	for family, keys := range members {
		for _, key := range keys {
			families[key] = family
		}
	}
	return families
}()

// synonyms has the names that mean the same to whoever waits.
var synonyms = map[Reason]Reason{
	"": "None", "SchedDefer": "None", "BlockFreeAction": "Prolog",
	"FrontEndDown": SystemPartDown, "BlockMaxError": SystemPartDown,
	"MaxPoweredUpNodes": Power, "PowerNotAvail": Power, "PowerReserved": Power,
	"AccountingPolicy": SomeLimit, "AssociationJobLimit": SomeLimit, "AssociationResourceLimit": SomeLimit,
	"AssociationTimeLimit": SomeLimit, "QOSJobLimit": SomeLimit, "QOSResourceLimit": SomeLimit,
	"QOSTimeLimit":  SomeLimit,
	"SystemFailure": LastRun, "JobLaunchFailure": LastRun, "NonZeroExitCode": LastRun, "RaisedSignal": LastRun,
	"TimeLimit": LastRun, "InactiveLimit": LastRun, "DeadLine": LastRun, "OutOfMemory": LastRun,
}

// sentences knows, by its first words and some later ones, each sentence that Slurm prints in the place of a
// reason's name. The first to fit counts.
var sentences = [...]struct {
	start, part string
	key         Reason
}{
	{"ReqNodeNotAvail", "for maintenance", Maintenance},
	{"ReqNodeNotAvail", "", "ReqNodeNotAvail"},
	{"Nodes required for job are DOWN", "", NodesDown},
	{"launch failed", "", LaunchFailed},
	{"launch failure limit", "", "JobHoldMaxRequeue"},
	{"user env retrieval failed", "", EnvironmentFailed},
	{"job requeued in", "", RequeuedHeld},
	{"User's group not permitted", "", GroupNotAllowed},
	{"uid ", "not in group permitted", GroupNotAllowed},
	{"Job's QOS not", "", "QOSNotAllowed"},
	{"Job's account not", "", "AccountNotAllowed"},
	{"License request", "no longer valid", LicenceInvalid},
	{"Reservation ", "was deleted", "ReservationDeleted"},
	{"Reservation ", "is invalid", "ReservationInvalid"},
	{"Reservation ", "has ended", LastRun},
	{"RaisedSignal:", "", LastRun},
	{"Job is at or exceeds", "", LastRun},
	{"Unable to load job", "", LastRun},
	{"Memory resize to", "", LastRun},
	{"burst buffer/", "Stage-out in progress", "Cleaning"},
	{"Burst buffer", "", "BurstBufferOperation"},
	{"", "burst buffer", "BurstBufferOperation"},
	{"Required nodes lack", "", Topology},
	{"", " topology", Topology},
}

// Key is the reason's name, without the details that Slurm adds to some.
func (r Reason) Key() Reason {
	if !strings.ContainsAny(string(r), " _:") {
		return cmp.Or(synonyms[r], r)
	}
	text := strings.ReplaceAll(string(r), "_", " ") // scontrol joins the words
	for _, sentence := range sentences {
		if strings.HasPrefix(text, sentence.start) && strings.Contains(text, sentence.part) {
			return sentence.key
		}
	}
	return r
}

// Family returns the reason's family.
func (r Reason) Family() Family {
	if family, found := families[r.Key()]; found {
		return family
	}
	limit, isLimit := r.Limit()
	switch {
	case !isLimit:
		return Unknown
	case limit.Kind.IsSpent():
		return BudgetSpent
	case limit.Kind.IsPerJob():
		return OutOfBounds
	}
	return LimitInUse
}

// IsStuck reports whether the reason alone shows that waiting will not help: somebody must act.
func (r Reason) IsStuck() bool {
	family := r.Family()
	return family == NeedsPerson || family == OutOfBounds || family == PartitionBar
}

// IsRefusal reports whether the job's account, QOS or group is the trouble.
func (r Reason) IsRefusal() bool {
	refusals := []Reason{"InvalidAccount", "InvalidQOS", "AccountNotAllowed", "QOSNotAllowed", GroupNotAllowed}
	return slices.Contains(refusals, r.Key())
}

// NamedLimit is the limit that a reason such as QOSGrpCPUMinutesLimit names.
type NamedLimit struct {
	OfQOS bool
	Kind  limits.Kind
	// Resource is the start of a resource's name: Slurm says "GRES", not which. Empty may be any.
	Resource limits.Resource
}

// resourceWords has the longer spellings first, as they are tried.
var resourceWords = []struct {
	word     string
	resource limits.Resource
}{
	{"cpu", limits.CPU}, {"memory", limits.Memory}, {"mem", limits.Memory}, {"node", limits.Node},
	{"billing", limits.Billing}, {"gres", "gres/"}, {"license", "license/"}, {"energy", "energy"}, {"bb", "bb/"},
	{"unknown", ""},
}

// limitShapes maps what is left of a reason, once its owner is cut off and * stands for its resource.
var limitShapes = map[string]limits.Kind{
	"grp*": limits.GrpTRES, "grp*minutes": limits.GrpTRESMins, "grp*runminutes": limits.GrpTRESRunMins,
	"grpjobs": limits.GrpJobs, "grpsubmitjobs": limits.GrpSubmitJobs, "grpwall": limits.GrpWall,
	"maxjobs": limits.MaxJobs, "maxsubmitjob": limits.MaxSubmitJobs,
	"maxwalldurationperjob": limits.MaxWallPJ,
	"max*perjob":            limits.MaxTRESPJ, "max*pernode": limits.MaxTRESPN, "max*minutesperjob": limits.MaxTRESMinsPJ,
	"max*peruser": limits.MaxTRESPU, "maxjobsperuser": limits.MaxJobsPU,
	"maxsubmitjobperuser": limits.MaxSubmitJobsPU,
	"max*peraccount":      limits.MaxTRESPA, "maxjobsperaccount": limits.MaxJobsPA,
	"maxsubmitjobsperaccount": limits.MaxSubmitJobsPA,
	"max*runminutesperuser":   limits.MaxTRESRunMinsPU, "max*runminutesperaccount": limits.MaxTRESRunMinsPA,
	"max*runminsperuser": limits.MaxTRESRunMinsPU, "max*runminsperaccount": limits.MaxTRESRunMinsPA,
	"min*": limits.MinTRESPJ, "min*notsatisfied": limits.MinTRESPJ,
}

// Limit reads a reason whatever its spelling: Cpu or CPU, Mem or Memory, with or without Limit.
func (r Reason) Limit() (NamedLimit, bool) {
	shape, ofAssociation := strings.CutPrefix(strings.TrimSuffix(strings.ToLower(string(r)), "limit"), "assoc")
	shape = strings.TrimPrefix(shape, "qos") // the limits per account are a QOS's too, but do not say so
	limit := NamedLimit{OfQOS: !ofAssociation}
	const verb = len("grp")
	for _, known := range resourceWords {
		if len(shape) > verb && strings.HasPrefix(shape[verb:], known.word) {
			shape, limit.Resource = shape[:verb]+"*"+shape[verb+len(known.word):], known.resource
			break
		}
	}
	limit.Kind = limitShapes[shape]
	return limit, limit.Kind != ""
}
