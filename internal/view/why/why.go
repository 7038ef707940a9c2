// Package why has the words for what decides when jobs start: the reasons to wait, limits and fairshare. It returns
// plain text, which views place in their documents.
package why

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/queue"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// prose is a paragraph in the making.
type prose []string

func (p *prose) say(format string, args ...any) { *p = append(*p, fmt.Sprintf(format, args...)) }

func (p prose) String() string { return strings.Join(p, " ") }

// telling is the causes of one job's wait in the making.
type telling struct {
	*queue.Explanation
	prose
	// words is Words, which the table of meanings may not name, since Words reads that table.
	words func(sched.Reason) string
}

// Text returns the causes and the outlook as one paragraph.
func Text(x queue.Explanation) string { return strings.TrimSpace(Causes(x) + " " + Outlook(x)) }

// Causes says why a job waits, the main cause first, or else that it does not wait.
func Causes(x queue.Explanation) string {
	t := &telling{Explanation: &x, words: Words}
	m, isKnown := meanings[x.Cause]
	switch {
	case x.State.IsActive():
		t.say("It is not waiting: it started at %s.", units.FormatTime(x.Start))
	case x.Outlook == queue.HasStarted:
		t.say("It is not waiting: it started at %s, and has ended.", units.FormatTime(x.Start))
	case x.Outlook == queue.EndedUnstarted:
		t.say("It is not waiting: it ended before it started.")
	case x.Sibling != nil:
		t.say("All the components of a heterogeneous job start together, and %s waits: %s.",
			x.Sibling.ID, Waits(x.Sibling.Entry))
	case len(x.FailedPilots) > 0:
		t.failedPilots()
	case isKnown:
		t.tell(m)
	case x.Reason.Family() == sched.Unknown:
		t.say("Slurm gives the reason %q, which sfit does not know.", x.Reason)
	default:
		t.ownLimit()
	}
	t.nodes()
	if x.IsLimitHidden {
		t.say("Slurm shows one reason at a time, and there is another.")
		t.limit(x.Limit)
	}
	if x.IsHeld() && !x.Reason.IsStuck() {
		t.say("It is also on hold.")
	}
	return t.String()
}

func (t *telling) tell(m meaning) {
	if m.cause != "" {
		t.say("%s", t.fill(m.cause))
	}
	if m.details != nil {
		m.details(t)
	}
}

// fill puts the job's own words and figures in the places of the $names in a sentence.
func (t *telling) fill(sentence string) string {
	return os.Expand(sentence, func(name string) string {
		switch name {
		case "room":
			return t.moment(t.Limit.RoomAt)
		case "groups", "accounts", "qoss":
			return t.admitted(map[string]string{"groups": "Groups", "accounts": "Accounts", "qoss": "Qos"}[name])
		}
		return map[string]string{
			"user": t.User, "account": t.Account, "qos": cmp.Or(t.QOS, "unnamed"), "partition": t.In.Name,
			"where": t.where(), "asked": t.asked(), "blocker": t.Blocker.String(), "reason": string(t.Reason),
		}[name]
	})
}

// moment writes a time to come: "2026-03-18 22:00 (in 8h)".
func (t *telling) moment(at time.Time) string {
	if !at.After(t.Now) {
		return units.FormatTime(at)
	}
	return units.FormatTime(at) + " (in " + units.FormatRoughly(at.Sub(t.Now)) + ")"
}

// asked writes the job's request: "16 CPUs and 32 GiB on 2 whole nodes".
func (t *telling) asked() string {
	var parts []string
	if cpus, known := t.CPUs.Get(); known {
		parts = append(parts, units.Plural(cpus, "CPU"))
	}
	if gpus := t.GPUs.Or(0); gpus > 0 {
		parts = append(parts, units.Plural(gpus, strings.TrimSpace(t.GPUType+" GPU")))
	}
	if memory, known := t.Memory.Get(); known {
		parts = append(parts, memory.String())
	}
	node := "node"
	if t.IsExclusive {
		node = "whole node"
	}
	text := list(parts) + " on " + units.Plural(t.Nodes.Or(1), node)
	if t.Features != "" {
		text += " with the features " + t.Features
	}
	if t.RequiredNodes != "" {
		text += ", including " + t.RequiredNodes
	}
	return text
}

func (t *telling) where() string {
	if names := t.Partitions(); len(names) > 1 {
		return "partitions " + list(names)
	}
	return "partition " + t.Partition
}

// admitted is where, with the partition's list of those that it lets in or keeps out.
func (t *telling) admitted(kind string) string {
	if allowed := t.In.Settings["Allow"+kind]; allowed != "" && allowed != "ALL" {
		return t.where() + ", which takes only " + list(strings.Split(allowed, ","))
	}
	if denied := t.In.Settings["Deny"+kind]; denied != "" {
		return t.where() + ", which refuses " + list(strings.Split(denied, ","))
	}
	return t.where()
}

// TimeLimit writes a job's time limit, or nothing for a job that has none.
func TimeLimit(e *sched.Entry) string {
	if limit, known := e.TimeLimit.Get(); known {
		return units.FormatDuration(limit)
	}
	if e.IsLimitOverAYear {
		return "more than a year"
	}
	return ""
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
	return strings.Join(items[:mostNamed-1], ", ") + " and " + units.FormatCount(len(items)-mostNamed+1) + " more"
}
