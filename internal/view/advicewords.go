package view

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/analysis/scaling"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
)

const (
	alreadyTaken         = "already as advised"
	alreadyTakenSentence = "The script already has the advised request."
)

// AdviceSummary is the advice in one line, without the workload's name.
func AdviceSummary(a *advice.Advice) string {
	changes := strings.Join(slices.Concat(
		sizingChange("CPUs", a.CPUs, strconv.Itoa), sizingChange("GPUs", a.GPUs, strconv.Itoa),
		sizingChange("memory", a.MemoryPerNode, units.Bytes.String), sizingChange("time", a.Time, units.FormatDuration),
	), ", ")
	notable := a.Saving.Notable()
	month, verdict := AdviceAmount(notable.PerMonth()), a.Verdict()
	dearer := units.KnownIf(", but may cost more", a.Saving.MoneyPerRun.Or(0) < 0).Or("")
	switch {
	case a.IsTaken:
		return alreadyTaken
	case whyKept(a) != "":
		return whyKept(a)
	case verdict == advice.AboutRight:
		return "already about right"
	case verdict == advice.TooLittleEvidence:
		return "too little evidence"
	case a.MemoryPerNode.Verdict == advice.Raise && a.MemoryPerNode.Killed > 0:
		return changes + "; it ran out of memory"
	case a.Time.Verdict == advice.Raise && a.Time.Killed > 0:
		return changes + "; it ran out of time"
	case month != "":
		return changes + "; frees " + month + " a month" + MonthlyMoney(&a.Saving) + dearer
	case AdviceAmount(notable.PerRun) != "":
		return changes + "; frees " + AdviceAmount(notable.PerRun) + " a run" + dearer
	case verdict == advice.Lower:
		return changes + "; it may start sooner" + dearer
	}
	return changes + "; it came close to its limit"
}

// whyKept tells in a few words why a request stays as it is, where that is not because it fits.
func whyKept(a *advice.Advice) string {
	_, isCapped := a.NoteOf(advice.CeilingNotes...)
	note, _ := a.NoteOf(string(advice.OnPurpose), string(advice.Unconfirmed), string(advice.BudgetSpent))
	switch {
	case a.Verdict().IsChange():
		return ""
	case isCapped:
		return "needs more than is allowed"
	}
	return map[advice.Restraint]string{
		advice.OnPurpose: "runs to its limit", advice.Unconfirmed: "wait for its runs to end",
		advice.BudgetSpent: "less is too risky",
	}[advice.Restraint(note.Code)]
}

func sizingChange[T units.Number](name string, s advice.Sizing[T], format func(T) string) []string {
	switch {
	case !s.Verdict.IsChange():
		return nil
	case !s.Asked.IsKnown():
		return []string{name + " unlimited to " + format(s.Advised.Or(0))}
	}
	return []string{name + " " + format(s.Asked.Or(0)) + " to " + format(s.Advised.Or(0))}
}

// AdviceAmount lists what is saved, such as "120 core-hours and 900 GiB-hours". It is empty where nothing is.
func AdviceAmount(a advice.Amount) string {
	var parts []string
	for i, part := range []units.Seconds{a.CPU, a.GPU, a.Memory} {
		if part >= 1 {
			parts = append(parts, part.Of([]string{"core", "GPU", "GiB"}[i]))
		}
	}
	if len(parts) == 3 {
		return parts[0] + ", " + parts[1] + " and " + parts[2]
	}
	return strings.Join(parts, " and ")
}

// adviceNotes has each note's sentence by its code. What is in braces is filled in from the note.
var adviceNotes = map[string]string{
	"request_changed": "It asks for more than its last run did. " +
		"sfit takes that to mean a larger input, and leaves more room.",
	"partition_limit":   "It needs more {resource} than the {limit} that the partition {holder} allows.",
	"qos_limit":         "It needs more {resource} than the {limit} that the QOS {holder} allows.",
	"association_limit": "It needs more {resource} than the {limit} that you may ask for in the account {holder}.",
	"runs_to_limit": "It seems to run to its time limit on purpose and go on in another job, so more time is not " +
		"advised. If it should finish in one run, ask for more.",
	"unconfirmed": "It could ask for less {resource}, but {runs} would depend on that, and none has ended yet. " +
		"Ask again when one has completed.",
	"budget_spent": "Less {resource} is not advised: in the past, such advice would have killed {runs}, " +
		"which is more than the risk allows. If you know your input, use --margin.",
	"try_first": "Try at most {runs} first. Submit the rest when one has completed.",
	"no_history": "The history did not come in time or could not be read, so this is from these runs alone. " +
		"`sfit advise` waits for it, and may differ.",
	"killed_for_memory": "{runs} ran out of memory, so the real need is unknown and may be higher still.",
	"killed_for_time":   "{runs} ran out of time, so the real need is unknown and may be higher still.",
	"killed_earlier": "{earlier runs} ran out of {resource}, but later ones completed, so the limit can stay. " +
		"To repeat {job}, ask for {limit}.",
	"idle_timeout": "Its last run sat idle until the time limit, so more time is not advised.",
	"first_node_only": "Slurm saw work on its first node only. " +
		"Start an MPI program with srun; for any other, ask for --nodes=1.",
	"other_request_memory": "The run with most memory had another request ({request}). " +
		"With this one it used at most {memory}.",
	"other_request_time": "The longest run had another request ({request}). With this one it took at most {time}.",
	"page_cache": "Its memory was full, but that may be cached files, which fill any limit. " +
		"Raise it only if a run is killed.",
	"memory_form": "--mem replaces any --mem-per-cpu or --mem-per-gpu line.",
	"tasks_form":  "--ntasks replaces any number of tasks that the script sets.",
	"fullest_node": "--mem is per node, and is sized for the fullest of {count}: " +
		"keep the tasks spread as they were.",
	"memory_per_cpu_limit": "The partition allows {memory} per CPU, so Slurm will add CPUs to give this memory.",
	"slower": "On fewer CPUs a run takes at most {figure} times as long; the time limit allows for that. " +
		"If the script sets a number of threads, lower it too.",
	"whole_nodes": "It holds whole nodes ({count} CPUs) and keeps {figure} busy: " +
		"leave out --exclusive, or use a shared partition.",
	"tasks_kept": "Its {count} tasks were idle much of the time. " +
		"Their number decides how the work is divided, so it stays: `sfit scaling` can test fewer.",
	"gpus_idle": "It hardly used a GPU. If that is as intended, request none, in a partition without GPUs.",
	"gpu_light": "Its GPU was busy less than half of the time, and held at most {memory}. " +
		"A smaller GPU, or a MIG slice, may do.",
	"gpus_underused": "Its GPUs were lightly loaded. " +
		"Their number stays, since it may need their memory: try a run with fewer.",
	"see_scaling": "`sfit scaling` suggests {cpus}, but from runs too few or too uneven to act on. " +
		"The advice follows how busy the CPUs were.",
}

// measuredKills replace the notes on kills once the need is known.
var measuredKills = map[string]string{
	"killed_for_memory": "{runs} ran out of memory. With more, the same work completed and used up to {memory}.",
	"killed_for_time":   "{runs} ran out of time. With more, the same work completed and took up to {time}.",
}

// remedies are for a need that is above a limit.
var remedies = map[string]string{
	"memory": "Divide the work, or spread it over more nodes.",
	"time":   "Divide the work, or save checkpoints and go on in another job.",
}

// AdviceNote is a note's text.
func AdviceNote(n advice.Note) string {
	sentence := adviceNotes[n.Code]
	const compared = "`sfit scaling` compared its runs and recommends {cpus}. "
	if n.IsFirm && n.IsFollowed {
		sentence = compared + "The advice does not go above that."
	} else if n.IsFirm {
		sentence = compared +
			"The advice has more, since asking for fewer would save little, change its tasks or nodes, or pass a limit."
	}
	limit := units.FormatDuration(n.Time)
	if n.Resource == "memory" {
		limit = n.Memory.Slurm()
	}
	if n.Code == advice.TryFirstNote && n.Count == 1 {
		sentence = "Let one run complete with this request before you submit more."
	}
	if measured, isKill := measuredKills[n.Code]; isKill && (n.Memory > 0 || n.Time > 0) {
		sentence = measured
	}
	if slices.Contains(advice.CeilingNotes, n.Code) {
		sentence = doc.Words(" ", sentence, remedies[n.Resource])
	}
	if n.Partition != "" {
		sentence += " The partition {partition} allows it, if you may use that."
	}
	return strings.NewReplacer("{resource}", n.Resource, "{request}", n.Request, "{job}", n.Job.String(),
		"{holder}", n.Holder.Name, "{partition}", n.Partition, "{limit}", limit,
		"{count}", strconv.Itoa(n.Count), "{cpus}", units.Plural(n.Count, "CPU"),
		"{runs}", units.Plural(n.Count, "run"), "{earlier runs}", units.Plural(n.Count, "earlier run"),
		"{figure}", fmt.Sprintf("%.1f", n.Figure),
		"{memory}", n.Memory.String(), "{time}", units.FormatDuration(n.Time)).Replace(sentence)
}

// ScalingProblem says how the runs of a study do not fit.
func ScalingProblem(p scaling.Problem) string {
	return map[string]string{
		"different_inputs": "Runs with the same CPUs differ by about " + p.Gap.String() + " in time, " +
			"so they probably had different inputs. Name the ids of runs that did the same work.",
		"short_runs": "Some runs took under " + scaling.ShortRun.String() +
			", where start-up and rounding to seconds distort the fit. Use a larger input.",
		"slowdown": fmt.Sprintf("More CPUs made it slower: %s on %d, but %s on %d. Amdahl's law does not cover that, "+
			"so counts above %[2]d are left out of the fit.",
			units.FormatDuration(p.Fastest.Time), p.Fastest.CPUs, units.FormatDuration(p.Largest.Time), p.Largest.CPUs),
		"superlinear": "More CPUs sped it up by more than their number. " +
			"The larger runs probably had smaller inputs, or fitted in cache.",
		"poor_fit": "The times stray from Amdahl's law by up to " + p.Gap.String() +
			": the runs may have had different inputs or different nodes.",
		"one_cpu":         "Every run had one CPU, which tells nothing of more.",
		"cpu_use_unknown": fmt.Sprintf("Every run had %d CPUs, and their use was not recorded.", p.Largest.CPUs),
	}[p.Code]
}
