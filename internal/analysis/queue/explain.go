package queue

import (
	"fmt"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/quota"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/model/units"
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

// Explanation is why one job waits, and what would help.
type Explanation struct {
	PlacedEntry
	// Causes are sentences, the main one first.
	Causes []string
	// WillStart is false where somebody must act, and unknown where sfit cannot tell. Outlook says it in words.
	WillStart units.Maybe[bool]
	Outlook   string
	// Estimate is Slurm's, and is left out for a job that will not start.
	Estimate time.Time
	// Limit is the one that holds the job, and Needed what the job would add to it.
	Limit    *quota.Quota
	Needed   units.Maybe[limits.Amount]
	Standing *Standing
	Similar  *SimilarWaits
	Remedies []Remedy
}

// Remedy is something that would help, and the words of the command that does it.
type Remedy struct {
	What    string
	Command []string
}

// Text returns the causes and the outlook as one paragraph.
func (x *Explanation) Text() string {
	return strings.TrimSpace(strings.Join(x.Causes, " ") + " " + x.Outlook)
}

// inquiry is one explanation in the making.
type inquiry struct {
	*Situation
	*Explanation
	// visited holds the verdict on each job met while following dependencies.
	visited map[job.Number]units.Maybe[bool]
}

// Explain says why an entry waits.
func (s *Situation) Explain(e *sched.Entry) Explanation {
	s.index()
	q := s.inquire(e, map[job.Number]units.Maybe[bool]{})
	if e.State.IsWaiting() && q.WillStart.Or(true) {
		if e.Start.After(s.Now) {
			q.Estimate = e.Start
		}
		q.Similar = similarWaits(e, s.Started)
	}
	return *q.Explanation
}

func (s *Situation) index() {
	if s.byNumber != nil {
		return
	}
	s.byNumber = map[job.Number][]*sched.Entry{}
	for _, e := range s.Queue {
		if s.byNumber[e.ID.Number] = append(s.byNumber[e.ID.Number], e); e.Raw != e.ID.Number {
			s.byNumber[e.Raw] = append(s.byNumber[e.Raw], e)
		}
	}
	if s.IsWhole {
		s.lines = LinesOf(s.Queue, s.Now)
		s.places = s.lines.Places()
	}
}

func (s *Situation) inquire(e *sched.Entry, visited map[job.Number]units.Maybe[bool]) *inquiry {
	q := &inquiry{s, &Explanation{PlacedEntry: PlacedEntry{e, units.NonZero(s.places[e.Raw]), e.Wait(s.Now), e.Held(s.Now)}}, visited}
	visited[e.Raw] = units.Maybe[bool]{}
	if !e.State.IsWaiting() {
		q.notWaiting()
	} else {
		q.byFamily()
		q.lookAhead()
	}
	visited[e.Raw] = q.WillStart
	return q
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
		q.say("Slurm gives the reason %q, which sfit does not know.", q.Reason)
		q.Outlook = "sfit cannot tell whether it will start on its own."
		q.suggest("See all that Slurm has on it, to show your administrator", q.command("scontrol", "show", "job", q.Raw.String()))
	}
}

func (q *inquiry) notWaiting() {
	q.WillStart = units.Known(q.Job().HasStarted() && !q.Start.IsZero())
	switch {
	case q.State.IsActive():
		q.say("It is not waiting: it started at %s.", units.FormatTime(q.Start))
		q.suggest("See what it uses", q.command("sfit", q.ID.String()))
	case q.WillStart.Or(false):
		q.say("It is not waiting: it started at %s, and has ended.", units.FormatTime(q.Start))
		q.suggest("See what it used", q.command("sfit", q.ID.String()))
	default:
		q.say("It is not waiting: it ended before it started.")
	}
}

// FromRecord returns a job that has left the queue as an entry.
func FromRecord(j *job.Job) *sched.Entry {
	e := &sched.Entry{
		ID: j.ID, Raw: j.Raw, Name: j.Name, User: j.User, Account: j.Account, QOS: j.QOS, Partition: j.Partition, State: j.State,
		Priority: j.Priority, Submit: j.Submit, Eligible: j.Eligible, Start: j.Start, End: j.End, Elapsed: j.Elapsed, TimeLimit: j.TimeLimit,
		Resources: job.Resources{CPUs: j.CPUs(), Nodes: j.Nodes(), GPUs: j.GPUs(), Memory: j.Memory()}, NodeList: j.NodeList,
	}
	if j.Elapsed.Or(0) == 0 && j.State == job.Cancelled {
		e.Start = time.Time{} // before 22.05, such a job's start is its end
	}
	return e
}

func (q *inquiry) say(format string, args ...any) {
	q.Causes = append(q.Causes, fmt.Sprintf(format, args...))
}

func (q *inquiry) willStart(when string, args ...any) {
	q.WillStart, q.Outlook = units.Known(true), "It will start on its own"+fmt.Sprintf(when, args...)+"."
}

func (q *inquiry) willNotStart() {
	q.WillStart, q.Outlook = units.Known(false), "It will not start on its own."
}

func (q *inquiry) needsAdministrator(what string) {
	q.WillStart, q.Outlook = units.Known(false), "It will not start until an administrator "+what+"."
}

// moment writes a time to come: "2026-03-18 22:00 (in 8h)".
func (s *Situation) moment(t time.Time) string {
	if !t.After(s.Now) {
		return units.FormatTime(t)
	}
	return units.FormatTime(t) + " (in " + units.FormatDuration(Roughly(t.Sub(s.Now))) + ")"
}

// Roughly drops the seconds of anything longer than a few minutes.
func Roughly(d time.Duration) time.Duration {
	if d < 5*time.Minute {
		return d
	}
	return d.Round(time.Minute)
}

// list writes "a", "a and b" or "a, b, c and 4 more".
func list(items []string) string {
	const mostNamed = 4
	switch last := len(items) - 1; {
	case last < 1:
		return strings.Join(items, "")
	case last < mostNamed:
		return strings.Join(items[:last], ", ") + " and " + items[last]
	}
	return fmt.Sprintf("%s and %s more", strings.Join(items[:mostNamed-1], ", "), units.FormatCount(len(items)-mostNamed+1))
}
