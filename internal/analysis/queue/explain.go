package queue

import (
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/quota"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sched"
)

// Situation is what explanations draw on. Any part but Now may be missing: they then say less.
type Situation struct {
	Now   time.Time
	Facts cluster.Facts
	// Cluster is set where commands must name it.
	Cluster string
	// Queue is every job that the caller may see. IsWhole says that none is hidden.
	Queue   []*sched.Entry
	IsWhole bool

	Limits       *quota.Rules
	Priorities   map[sched.PriorityKey]sched.Priority
	NodeStates   []cluster.NodeStatus
	Reservations []sched.Reservation
	Licences     []sched.Licence
	// Ended has accounting's records of the jobs that others depend on.
	Ended []*job.Job
	// Started has the jobs that started in the last SimilarOver.
	Started []*job.Job

	lines    Lines
	places   map[job.Number]Place
	byNumber map[job.Number][]*sched.Entry
}

// inquiry is one explanation in the making.
type inquiry struct {
	*Situation
	*Explanation
	Now time.Time
	// visited holds the outlook of each job met while following dependencies.
	visited map[job.Number]Outlook
}

// Explain finds out why an entry waits.
func (s *Situation) Explain(e *sched.Entry) Explanation {
	s.index()
	x := s.inquire(e, map[job.Number]Outlook{})
	if e.State.IsWaiting() && x.Outlook.WillStart().Or(false) {
		if e.Start.After(s.Now) {
			x.Estimate = e.Start
		}
		x.Similar = similarWaits(e, s.Started)
	}
	return *x
}

func (s *Situation) index() {
	if s.byNumber != nil {
		return
	}
	s.byNumber = map[job.Number][]*sched.Entry{}
	for _, e := range s.Queue {
		s.byNumber[e.ID.Number] = append(s.byNumber[e.ID.Number], e)
		if e.Raw != e.ID.Number {
			s.byNumber[e.Raw] = append(s.byNumber[e.Raw], e)
		}
	}
	if s.IsWhole {
		s.lines = LinesOf(s.Queue, s.Now)
		s.places = s.lines.Places()
	}
}

func (s *Situation) inquire(e *sched.Entry, visited map[job.Number]Outlook) *Explanation {
	x := &Explanation{PlacedEntry: *placed(e, s.places, s.Now), Now: s.Now, Cause: e.Reason.Key()}
	x.In = s.Facts.Partition(x.Place.Or(Place{Partition: e.Partitions()[0]}).Partition)
	q := &inquiry{s, x, s.Now, visited}
	visited[e.Raw] = CannotTell
	if e.State.IsWaiting() {
		q.byFamily()
		q.lookAhead()
		q.lookForHold()
	} else {
		q.notWaiting()
	}
	visited[e.Raw] = x.Outlook
	return x
}

func (q *inquiry) byFamily() {
	switch q.Reason.Family() {
	case sched.Queueing:
		q.queueing()
	case sched.OwnCondition:
		q.ownCondition()
	case sched.NeedsPerson:
		q.needsPerson()
	case sched.PartitionBar:
		q.partitionBar()
	case sched.NodesAway:
		q.nodesAway()
	case sched.LimitInUse, sched.BudgetSpent, sched.OutOfBounds:
		q.overLimit()
	default:
		q.suggest(ShowRecord, "scontrol", "show", "job", q.Raw.String())
	}
}

func (q *inquiry) notWaiting() {
	q.Outlook = EndedUnstarted
	if q.State.IsActive() || q.Job().HasStarted() && !q.Start.IsZero() {
		q.Outlook = HasStarted
		q.suggest(SeeUse, "sfit", q.ID.String())
	}
}

// FromRecord returns a job that has left the queue as an entry.
func FromRecord(j *job.Job) *sched.Entry {
	e := &sched.Entry{
		ID: j.ID, Raw: j.Raw, Name: j.Name, User: j.User, Account: j.Account, QOS: j.QOS, Partition: j.Partition,
		State: j.State, Priority: j.Priority, Submit: j.Submit, Eligible: j.Eligible, Start: j.Start, End: j.End,
		Elapsed: j.Elapsed, TimeLimit: j.TimeLimit, NodeList: j.NodeList,
		Resources: job.Resources{CPUs: j.CPUs(), Nodes: j.Nodes(), GPUs: j.GPUs(), Memory: j.Memory()},
	}
	if j.Elapsed.Or(0) == 0 && j.State == job.Cancelled {
		e.Start = time.Time{} // before 22.05, such a job's start is its end
	}
	return e
}
