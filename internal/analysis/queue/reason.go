package queue

import (
	"strings"

	"github.com/sfit-hpc/sfit/internal/analysis/quota"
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
	launchFailed      Reason = "launch failed requeued held"
	requeuedHeld      Reason = "job requeued in"
	groupNotAllowed   Reason = "User's group not permitted"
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
	launchFailed:               {NeedsPerson, "held: it failed to launch"},
	"DependencyNeverSatisfied": {NeedsPerson, "dependency can never be met"},
	"BadConstraints":           {NeedsPerson, "no node fits its request"},
	"InvalidAccount":           {NeedsPerson, "its account is not valid"},
	"InvalidQOS":               {NeedsPerson, "its QOS is not valid"},
	"AccountNotAllowed":        {NeedsPerson, "partition refuses its account"},
	"QOSNotAllowed":            {NeedsPerson, "partition refuses its QOS"},
	"ReservationDeleted":       {NeedsPerson, "its reservation is gone"},
	requeuedHeld:               {NeedsPerson, "requeued on hold"},
	groupNotAllowed:            {NeedsPerson, "partition refuses its group"},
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
	{nodesNotAvailable, nodesNotAvailable}, {nodesDown, nodesDown}, {launchFailed, launchFailed}, {groupNotAllowed, groupNotAllowed},
	{"Job's QOS not", "QOSNotAllowed"}, {"Job's account not", "AccountNotAllowed"}, {"Reservation ", "ReservationDeleted"},
	{requeuedHeld, requeuedHeld},
}

// key is the reason's name, without the details that Slurm adds to some.
func (r Reason) key() Reason {
	text := strings.ReplaceAll(string(r), "_", " ") // scontrol joins the words
	for _, sentence := range sentences {
		if strings.HasPrefix(text, string(sentence.start)) {
			return sentence.key
		}
	}
	return r
}

func (r Reason) isMaintenance() bool { return strings.Contains(string(r), "maintenance") }

func (r Reason) meaning() meaning {
	if r.key() == nodesNotAvailable && r.isMaintenance() {
		return meaning{NodesAway, "would run into maintenance"}
	}
	if known, found := meanings[r.key()]; found {
		return known
	}
	if limit, isLimit := r.limit(); isLimit {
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
	key := r.key()
	return key == "InvalidAccount" || key == "InvalidQOS" || key == "AccountNotAllowed" || key == "QOSNotAllowed" || key == groupNotAllowed
}

// namedLimit is the limit that a reason such as QOSGrpCPUMinutesLimit names.
type namedLimit struct {
	ofQOS bool
	kind  quota.Kind
	// resource is the start of a resource's name: Slurm says "GRES", not which. Empty may be any.
	resource quota.Resource
}

// resourceWords has the longer spellings first, as they are tried.
var resourceWords = []struct {
	word     string
	resource quota.Resource
}{
	{"cpu", quota.CPU}, {"memory", quota.Memory}, {"mem", quota.Memory}, {"node", quota.Node}, {"billing", quota.Billing},
	{"gres", "gres/"}, {"license", "license/"}, {"energy", "energy"}, {"bb", "bb/"}, {"unknown", ""},
}

// limitShapes maps what is left of a reason, once its owner is cut off and * stands for its resource.
var limitShapes = map[string]quota.Kind{
	"grp*": quota.GrpTRES, "grp*minutes": quota.GrpTRESMins, "grp*runminutes": quota.GrpTRESRunMins,
	"grpjobs": quota.GrpJobs, "grpsubmitjobs": quota.GrpSubmitJobs, "grpwall": quota.GrpWall,
	"maxjobs": quota.MaxJobs, "maxsubmitjob": quota.MaxSubmitJobs, "maxwalldurationperjob": quota.MaxWallPJ,
	"max*perjob": quota.MaxTRESPJ, "max*pernode": quota.MaxTRESPN, "max*minutesperjob": quota.MaxTRESMinsPJ,
	"max*peruser": quota.MaxTRESPU, "maxjobsperuser": quota.MaxJobsPU, "maxsubmitjobperuser": quota.MaxSubmitJobsPU,
	"max*peraccount": quota.MaxTRESPA, "maxjobsperaccount": quota.MaxJobsPA, "maxsubmitjobsperaccount": quota.MaxSubmitJobsPA,
	"max*runminutesperuser": quota.MaxTRESRunMinsPU, "max*runminutesperaccount": quota.MaxTRESRunMinsPA,
	"max*runminsperuser": quota.MaxTRESRunMinsPU, "max*runminsperaccount": quota.MaxTRESRunMinsPA,
	"min*": quota.MinTRESPJ, "min*notsatisfied": quota.MinTRESPJ,
}

// limit reads a reason whatever its spelling: Cpu or CPU, Mem or Memory, with or without Limit.
func (r Reason) limit() (namedLimit, bool) {
	shape, ofAssociation := strings.CutPrefix(strings.TrimSuffix(strings.ToLower(string(r)), "limit"), "assoc")
	shape = strings.TrimPrefix(shape, "qos") // the limits per account are a QOS's too, but do not say so
	limit := namedLimit{ofQOS: !ofAssociation}
	const verb = len("grp")
	for _, known := range resourceWords {
		if len(shape) > verb && strings.HasPrefix(shape[verb:], known.word) {
			shape, limit.resource = shape[:verb]+"*"+shape[verb+len(known.word):], known.resource
			break
		}
	}
	limit.kind = limitShapes[shape]
	return limit, limit.kind != ""
}

func (l namedLimit) meaning() meaning {
	owner := "account"
	if l.ofQOS {
		owner = "QOS"
	}
	noun := map[quota.Resource]string{"gres/": "GPU/GRES", "license/": "licence", "bb/": "burst buffer", "": "resource", quota.Billing: "billing"}[l.resource]
	if noun == "" {
		noun = l.resource.Noun()
	}
	switch l.kind {
	case quota.GrpTRESMins:
		return meaning{BudgetSpent, "over " + owner + "'s " + noun + " quota"}
	case quota.GrpWall:
		return meaning{BudgetSpent, "over " + owner + "'s time quota"}
	case quota.MaxWallPJ:
		return meaning{OutOfBounds, "too long for its " + owner}
	case quota.MinTRESPJ:
		return meaning{OutOfBounds, "under QOS's " + noun + " minimum"}
	case quota.MaxTRESPJ, quota.MaxTRESPN:
		return meaning{OutOfBounds, "over " + owner + "'s " + noun + " maximum"}
	case quota.MaxTRESMinsPJ:
		return meaning{OutOfBounds, "over " + owner + "'s " + noun + "-time maximum"}
	}
	switch kind := string(l.kind); {
	case strings.Contains(kind, "Jobs"):
		noun = "job"
	case l.kind.IsTime():
		noun += "-time"
	}
	switch kind := string(l.kind); {
	case strings.HasSuffix(kind, "PA"):
		owner = "account"
	case strings.HasPrefix(kind, "Max"):
		owner = "user"
	}
	return meaning{LimitInUse, owner + " is at its " + noun + " limit"}
}
