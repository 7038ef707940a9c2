// Package notify turns Slurm's calls of MailProg into mail that arrives: it reads the event, waits for accounting,
// and spools and delivers messages. It also chooses who gets a digest. A Writer writes what the messages say.
package notify

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Kind is what happened to a job, in Slurm's words.
type Kind string

// The kinds of event. Failed is Ended for a user who asked for mail on failure.
const (
	Unknown           Kind = ""
	Began             Kind = "Began"
	Ended             Kind = "Ended"
	Failed            Kind = "Failed"
	Requeued          Kind = "Requeued"
	InvalidDependency Kind = "Invalid dependency"
	StageOut          Kind = "StageOut/Teardown"
	TimeLimit         Kind = "Reached time limit"
	NearTimeLimit     Kind = "Reached part of time limit"
)

// Event is one call of MailProg. Before 21.08 there is only the subject, and the cluster's name.
type Event struct {
	Kind Kind
	// Subject is Slurm's own.
	Subject string
	// Ref names the job, the task or, if IsArray, the whole array.
	Ref     job.Ref
	IsArray bool
	// Tasks is the size of an array.
	Tasks units.Maybe[int]
	Name  string

	Cluster, User, Account, Partition, Nodes string

	Queued, RunTime units.Maybe[time.Duration]
	// LimitUsed is the share of its time limit that a job NearTimeLimit has reached.
	LimitUsed units.Ratio
	// State is unknown for an array, where Slurm names only one task's. ExitStatus is then the highest.
	State      job.State
	ExitStatus units.Maybe[int]
}

// IsEnd reports whether the job, or the whole array, has ended.
func (e *Event) IsEnd() bool { return e.Kind == Ended || e.Kind == Failed }

// subjectPattern reads the id at the very start and the event at the very end. All between them is the job's name,
// so a name that looks like an id or an event changes neither.
var subjectPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)^Slurm (?:Array (?:Task|Summary) )?Job_id=(\d+(?:_\d+)?)(_\*)?` +
		`(?: \(\d+\))? Name=(.*) (Began|Ended|Failed|Requeued|Invalid dependency|StageOut/Teardown|` +
		`Reached (?:(\d+)% of )?time limit)(?: time [\d:-]+)?((?:, [^,]+)*)$`)
})

// ParseEvent reads a call's subject and environment. A subject of another form gives the kind Unknown.
func ParseEvent(subject string, getenv func(string) string) Event {
	event := Event{Subject: subject, Cluster: getenv("SLURM_CLUSTER_NAME")}
	parts := subjectPattern().FindStringSubmatch(subject)
	if parts == nil {
		return event
	}
	id, err := job.ParseID(parts[1])
	if err != nil {
		return event
	}
	event.Ref, event.IsArray, event.Name, event.Kind = job.Ref{ID: id}, parts[2] != "", parts[3], Kind(parts[4])
	if percent, err := strconv.Atoi(parts[5]); err == nil {
		event.Kind, event.LimitUsed = NearTimeLimit, units.Ratio(percent)/100
	}
	for detail := range strings.SplitSeq(parts[6], ", ") {
		event.addDetail(detail)
	}
	event.User, event.Account = getenv("SLURM_JOB_USER"), getenv("SLURM_JOB_ACCOUNT")
	if event.IsArray { // its other variables are those of one task
		count, err := strconv.Atoi(getenv("SLURM_ARRAY_TASK_COUNT"))
		event.Tasks = units.KnownIf(count, err == nil)
	} else {
		event.Partition, event.Nodes = getenv("SLURM_JOB_PARTITION"), getenv("SLURM_JOB_NODELIST")
	}
	return event
}

func (e *Event) addDetail(detail string) {
	last := detail[strings.LastIndexByte(detail, ' ')+1:]
	clock, clockErr := units.ParseClock(last)
	switch {
	case strings.HasPrefix(detail, "Queued time "):
		e.Queued = units.KnownIf(clock.Duration(), clockErr == nil)
	case strings.HasPrefix(detail, "Run time "):
		e.RunTime = units.KnownIf(clock.Duration(), clockErr == nil)
	case strings.HasPrefix(detail, "ExitCode "), strings.HasPrefix(detail, "MaxExitCode "):
		status, err := strconv.Atoi(strings.Trim(last[strings.IndexByte(last, '-')+1:], "[]"))
		e.ExitStatus = units.KnownIf(status, err == nil)
	case !e.IsArray:
		if state, err := job.ParseState(detail); err == nil {
			e.State = state
		}
	}
}

// EndOf makes the event that Slurm would send as the jobs end, for a preview.
func EndOf(ref job.Ref, jobs []*job.Job) Event {
	j := jobs[0]
	isArray := j.ID.InArray() && ref.Kind != job.Task
	return Event{Kind: Ended, Ref: ref, IsArray: isArray, Name: j.Name, Cluster: j.Cluster, User: j.User}
}
