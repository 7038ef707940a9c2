package advice

import (
	"cmp"
	"maps"
	"math"
	"path"
	"slices"
	"sort"
	"strings"
	"unique"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sbatch"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/model/workload"
)

// Workloads advises on every workload among the jobs, each from its own user's history, and ranks them.
func Workloads(jobs []*job.Job, options Options) (all []Advice) {
	for _, own := range byUser(jobs) {
		all = append(all, Learn(own, options).Drain()...)
	}
	Rank(all)
	return all
}

// WorkloadOf returns the workload that a job belongs to.
func WorkloadOf(j *job.Job) workload.ID { return requestOf(j).workload }

// JobsNamed keeps the jobs whose name fits a pattern, or failing that those of the workload that it names.
func JobsNamed(jobs []*job.Job, name string) []*job.Job {
	glob, id := job.NewGlob(name), workload.Identify(workload.Clues{Name: name})
	named := where(jobs, func(j *job.Job) bool { return glob.Matches(j.Name) })
	if len(named) > 0 {
		return named
	}
	return where(jobs, func(j *job.Job) bool {
		own := WorkloadOf(j)
		return own == id || glob.Matches(own.Name) || stem(own.Name) == name
	})
}

func stem(name string) string { return strings.TrimRight(name, "*-_.") }

// Rank puts the changes first, the largest saving at the top.
func Rank(all []Advice) {
	place := map[Verdict]int{AboutRight: 1, TooLittleEvidence: 2}
	sort.Slice(all, func(i, j int) bool { // by index, since advice is too large to copy for each comparison
		a, b := &all[i], &all[j]
		return cmp.Or(
			cmp.Compare(place[a.Verdict()], place[b.Verdict()]), cmp.Compare(b.Saving.Worth(), a.Saving.Worth()),
			cmp.Compare(b.Runs, a.Runs), cmp.Compare(a.Name, b.Name), cmp.Compare(a.User, b.User),
			cmp.Compare(a.Cluster, b.Cluster), a.LastEnd.Compare(b.LastEnd)) < 0
	})
}

// Drain advises on each workload, in no order, and lets go of it. The history is empty afterwards.
func (h *History) Drain() []Advice {
	// In the order that they were made, so that whole pages of memory come free.
	tracks := where(slices.Collect(maps.Values(h.tracks)), func(t *track) bool { return t.latest != nil })
	slices.SortFunc(tracks, func(a, b *track) int { return a.runs[0].submit.Compare(b.runs[0].submit) })
	h.tracks = nil
	all := make([]Advice, len(tracks))
	for i, t := range tracks {
		all[i], tracks[i] = h.advise(&t.latest.request, t, t.latest.id), nil
	}
	return all
}

// RaisesALimit reports whether any workload is advised more memory or time.
func (h *History) RaisesALimit() bool {
	for _, t := range h.tracks {
		if t.latest != nil {
			p := h.plan(&t.latest.request, t, h.options.KeepCPUs, burst{})
			if p.answers[memory].verdict == Raise || p.answers[wallTime].verdict == Raise {
				return true
			}
		}
	}
	return false
}

// Named advises on the workloads that a name stands for: a workload's own, a job's, or a pattern of either.
func (h *History) Named(name string) []Advice {
	glob, id := job.NewGlob(name), workload.Identify(workload.Clues{Name: name})
	found := h.adviseEach(func(t *track) bool {
		return glob.Matches(t.name()) || slices.ContainsFunc(t.runs, func(n *run) bool { return glob.Matches(n.name) })
	})
	if len(found) > 0 {
		return found
	}
	return h.adviseEach(func(t *track) bool { return t.latest.workload == id || stem(t.name()) == name })
}

func (h *History) adviseEach(wanted func(*track) bool) []Advice {
	tracks := where(slices.Collect(maps.Values(h.tracks)), func(t *track) bool { return t.latest != nil && wanted(t) })
	all := make([]Advice, len(tracks))
	for i, t := range tracks {
		all[i] = h.advise(&t.latest.request, t, t.latest.id)
	}
	Rank(all)
	return all
}

// ForJob advises on submitting a job again, whether or not it has ended.
func (h *History) ForJob(j *job.Job) Advice {
	r := requestOf(j)
	return h.advise(&r, h.trackOf(&r), j.ID)
}

// ForScript advises on what a script's #SBATCH lines declare.
func (h *History) ForScript(declared sbatch.Request) Advice {
	id := workload.Identify(workload.Clues{Name: declared.Name, Comment: declared.Comment, Command: declared.Command})
	t := cmp.Or(h.tracks[key{ID: id}], h.trackSubmitting(declared.Command[0]))
	past, like := &request{place: unique.Make(place{})}, job.ID{}
	if t != nil && t.latest != nil {
		past, like, id = &t.latest.request, t.latest.id, t.latest.workload
	}
	r := h.requestFrom(&declared, id, past)
	p := h.plan(&r, h.trackOf(&r), h.options.KeepCPUs, burst{})
	isAsAdvised := len(p.track.runs) > 0 && r.shape != past.shape && h.advisedFor(r, past) == r.shape
	if isAsAdvised {
		p.keepUntriedLimits()
	}
	a := h.describeWithSplit(&p, like)
	if isAsAdvised && !a.Verdict().IsChange() {
		a.IsTaken = true
		a.Notes = slices.DeleteFunc(a.Notes, func(n Note) bool { return n.Code == requestChangedNote })
	}
	return a
}

// advisedFor returns the size that a script would be advised, if it still had that of a past run.
func (h *History) advisedFor(script request, past *request) shape {
	t := h.trackOf(&script)
	declared := *script.declared
	declared.CPUsPerTask = past.declared.CPUsPerTask
	script.shape, script.granted, script.declared = past.shape, past.granted, &declared
	p := h.plan(&script, t, h.options.KeepCPUs, burst{})
	return shape{
		script.nodes, p.cpus.total, p.gpus,
		units.Bytes(math.Round(p.answers[memory].limit)), units.Seconds(p.answers[wallTime].limit).Duration(),
	}
}

// trackSubmitting finds the workload that last ran a script, under a name given on the command line.
func (h *History) trackSubmitting(script string) *track {
	var found *track
	for _, t := range h.tracks {
		if t.latest == nil {
			continue
		}
		command, isLater := t.latest.declared.Command, found == nil || t.latest.id.Compare(found.latest.id) > 0
		if isLater && len(command) > 0 && path.Base(command[0]) == path.Base(script) {
			found = t
		}
	}
	return found
}

// advise sizes a request.
func (h *History) advise(r *request, t *track, like job.ID) Advice {
	p := h.plan(r, t, h.options.KeepCPUs, burst{})
	return h.describeWithSplit(&p, like)
}

// describeWithSplit also tries a split of the array, where the job like the plan's is an array's task.
func (h *History) describeWithSplit(p *plan, like job.ID) Advice {
	a := h.describe(p)
	a.Split = h.split(p, like)
	return a
}

// name is the jobs' own name while they all have the same, and otherwise what they share.
func (t *track) name() string {
	id := t.latest.workload
	if id.Vague {
		return id.Name + " (" + t.latest.label() + ")"
	} else if !t.manyNames && id.Name == workload.Pattern(t.latest.name) {
		return t.latest.name
	}
	return id.Name
}
