package sched

import (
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

// The reasons that are free text start with these words.
const (
	nodesNotAvailable Reason = "ReqNodeNotAvail"
	nodesDown         Reason = "Nodes required for job are DOWN"
	LaunchFailed      Reason = "launch failed requeued held"
	RequeuedHeld      Reason = "job requeued in"
	GroupNotAllowed   Reason = "User's group not permitted"
)

type meaning struct {
	family Family
	words  string
}

var meanings = map[Reason]meaning{
	"":                         {Queueing, "not looked at yet"},
	"None":                     {Queueing, "not looked at yet"},
	"SchedDefer":               {Queueing, "not looked at yet"},
	"Priority":                 {Queueing, "others are ahead"},
	"Resources":                {Queueing, "no room on the nodes yet"},
	"Licenses":                 {Queueing, "licences are in use"},
	"Prolog":                   {Queueing, "nodes are being prepared"},
	"Cleaning":                 {Queueing, "its last run is being cleaned up"},
	"Dependency":               {OwnCondition, "waits for another job"},
	"BeginTime":                {OwnCondition, "waits for its begin time"},
	"JobArrayTaskLimit":        {OwnCondition, "array's own limit on tasks"},
	"Reservation":              {OwnCondition, "waits for its reservation"},
	"JobHeldUser":              {NeedsPerson, "held by its owner"},
	"JobHeldAdmin":             {NeedsPerson, "held by an administrator"},
	"JobHoldMaxRequeue":        {NeedsPerson, "held: requeued too often"},
	LaunchFailed:               {NeedsPerson, "held: it failed to launch"},
	"DependencyNeverSatisfied": {NeedsPerson, "dependency can never be met"},
	"BadConstraints":           {NeedsPerson, "no node fits its request"},
	"InvalidAccount":           {NeedsPerson, "its account is not valid"},
	"InvalidQOS":               {NeedsPerson, "its QOS is not valid"},
	"AccountNotAllowed":        {NeedsPerson, "partition refuses its account"},
	"QOSNotAllowed":            {NeedsPerson, "partition refuses its QOS"},
	"ReservationDeleted":       {NeedsPerson, "its reservation is gone"},
	RequeuedHeld:               {NeedsPerson, "requeued on hold"},
	GroupNotAllowed:            {NeedsPerson, "partition refuses its group"},
	"PartitionTimeLimit":       {PartitionBar, "too long for the partition"},
	"PartitionNodeLimit":       {PartitionBar, "node count refused by partition"},
	"PartitionConfig":          {PartitionBar, "does not fit the partition"},
	"MaxMemPerLimit":           {PartitionBar, "too much memory for partition"},
	"PartitionDown":            {PartitionBar, "partition is down"},
	"PartitionInactive":        {PartitionBar, "partition is inactive"},
	nodesNotAvailable:          {NodesAway, "nodes are unavailable"},
	nodesDown:                  {NodesAway, "nodes are down or reserved"},
	"NodeDown":                 {NodesAway, "a node is down"},
}

// sentences has the start of each sentence that Slurm prints in the place of a reason's name.
var sentences = [...]struct{ start, key Reason }{
	{nodesNotAvailable, nodesNotAvailable}, {nodesDown, nodesDown}, {LaunchFailed, LaunchFailed}, {GroupNotAllowed, GroupNotAllowed},
	{"Job's QOS not", "QOSNotAllowed"}, {"Job's account not", "AccountNotAllowed"}, {"Reservation ", "ReservationDeleted"},
	{RequeuedHeld, RequeuedHeld},
}

// Key is the reason's name, without the details that Slurm adds to some.
func (r Reason) Key() Reason {
	text := strings.ReplaceAll(string(r), "_", " ") // scontrol joins the words
	for _, sentence := range sentences {
		if strings.HasPrefix(text, string(sentence.start)) {
			return sentence.key
		}
	}
	return r
}

func (r Reason) IsMaintenance() bool { return strings.Contains(string(r), "maintenance") }

func (r Reason) meaning() meaning {
	if r.Key() == nodesNotAvailable && r.IsMaintenance() {
		return meaning{NodesAway, "would run into maintenance"}
	}
	if known, found := meanings[r.Key()]; found {
		return known
	}
	if limit, isLimit := r.Limit(); isLimit {
		return limit.meaning()
	}
	return meaning{Unknown, string(r)}
}

// Words gives the reason in a few plain words. One that sfit does not know is returned as Slurm gave it.
func (r Reason) Words() string { return r.meaning().words }

// Family returns the reason's family.
func (r Reason) Family() Family { return r.meaning().family }

// IsStuck reports whether the reason alone shows that waiting will not help: somebody must act.
func (r Reason) IsStuck() bool {
	family := r.Family()
	return family == NeedsPerson || family == OutOfBounds || family == PartitionBar
}

// IsRefusal reports whether the job's account, QOS or group is the trouble.
func (r Reason) IsRefusal() bool {
	key := r.Key()
	return key == "InvalidAccount" || key == "InvalidQOS" || key == "AccountNotAllowed" || key == "QOSNotAllowed" || key == GroupNotAllowed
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
	{"cpu", limits.CPU}, {"memory", limits.Memory}, {"mem", limits.Memory}, {"node", limits.Node}, {"billing", limits.Billing},
	{"gres", "gres/"}, {"license", "license/"}, {"energy", "energy"}, {"bb", "bb/"}, {"unknown", ""},
}

// limitShapes maps what is left of a reason, once its owner is cut off and * stands for its resource.
var limitShapes = map[string]limits.Kind{
	"grp*": limits.GrpTRES, "grp*minutes": limits.GrpTRESMins, "grp*runminutes": limits.GrpTRESRunMins,
	"grpjobs": limits.GrpJobs, "grpsubmitjobs": limits.GrpSubmitJobs, "grpwall": limits.GrpWall,
	"maxjobs": limits.MaxJobs, "maxsubmitjob": limits.MaxSubmitJobs, "maxwalldurationperjob": limits.MaxWallPJ,
	"max*perjob": limits.MaxTRESPJ, "max*pernode": limits.MaxTRESPN, "max*minutesperjob": limits.MaxTRESMinsPJ,
	"max*peruser": limits.MaxTRESPU, "maxjobsperuser": limits.MaxJobsPU, "maxsubmitjobperuser": limits.MaxSubmitJobsPU,
	"max*peraccount": limits.MaxTRESPA, "maxjobsperaccount": limits.MaxJobsPA, "maxsubmitjobsperaccount": limits.MaxSubmitJobsPA,
	"max*runminutesperuser": limits.MaxTRESRunMinsPU, "max*runminutesperaccount": limits.MaxTRESRunMinsPA,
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

func (l NamedLimit) meaning() meaning {
	owner := "account"
	if l.OfQOS {
		owner = "QOS"
	}
	noun := map[limits.Resource]string{"gres/": "GPU/GRES", "license/": "licence", "bb/": "burst buffer", "": "resource", limits.Billing: "billing"}[l.Resource]
	if noun == "" {
		noun = l.Resource.Noun()
	}
	switch l.Kind {
	case limits.GrpTRESMins:
		return meaning{BudgetSpent, "over " + owner + "'s " + noun + " quota"}
	case limits.GrpWall:
		return meaning{BudgetSpent, "over " + owner + "'s time quota"}
	case limits.MaxWallPJ:
		return meaning{OutOfBounds, "too long for its " + owner}
	case limits.MinTRESPJ:
		return meaning{OutOfBounds, "under QOS's " + noun + " minimum"}
	case limits.MaxTRESPJ, limits.MaxTRESPN:
		return meaning{OutOfBounds, "over " + owner + "'s " + noun + " maximum"}
	case limits.MaxTRESMinsPJ:
		return meaning{OutOfBounds, "over " + owner + "'s " + noun + "-time maximum"}
	}
	switch kind := string(l.Kind); {
	case strings.Contains(kind, "Jobs"):
		noun = "job"
	case l.Kind.IsTime():
		noun += "-time"
	}
	switch kind := string(l.Kind); {
	case strings.HasSuffix(kind, "PA"):
		owner = "account"
	case strings.HasPrefix(kind, "Max"):
		owner = "user"
	}
	return meaning{LimitInUse, owner + " is at its " + noun + " limit"}
}
