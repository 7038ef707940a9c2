package now

import (
	"fmt"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/app/live"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/view/why"
)

// Lines tell more of one row of the full screen.
type Lines []doc.Span

func (l *Lines) say(tone doc.Tone, format string, args ...any) {
	*l = append(*l, doc.Span{Text: fmt.Sprintf(format, args...), Tone: tone})
}

// NotRunning tells of a job that waits, or is over.
func NotRunning(row *live.Row, at time.Time) (lines Lines) {
	if row.State.HasEnded() {
		lines.say(doc.Normal, "It is over: %s. Enter shows its report.", Outcome(row))
		return lines
	}
	lines.say(NoteStyle(row), "Waiting: %s (%s)", why.Waits(row.Entry), row.Reason)
	if limit := why.TimeLimit(row.Entry); limit != "" {
		lines.say(doc.Normal, "Asks for %s, with a time limit of %s.", request(row.Entry), limit)
	} else {
		lines.say(doc.Normal, "Asks for %s, with no time limit.", request(row.Entry))
	}
	if !row.Submit.IsZero() {
		lines.say(doc.Normal, "Submitted %s ago.", units.FormatDuration(max(at.Sub(row.Submit), 0)))
	}
	if row.Estimate().After(at) {
		lines.say(doc.Normal, "Slurm expects it to start at %s.", units.FormatTime(row.Start))
	}
	if !row.IsArray() {
		lines.say(doc.Faint, "Enter tells why, and what would help.")
	}
	return lines
}

func growthWords(fullIn units.Maybe[time.Duration]) string {
	if !fullIn.IsKnown() {
		return ""
	}
	return "At its present growth, memory reaches the limit in about " + units.FormatRoughly(fullIn.Or(0)) + "."
}

// Remarks spell out the note of a job that has started, the most urgent first. The age is that of its figures.
func Remarks(row *live.Row, age string, countsPageCache bool) (lines Lines) {
	use, flags := row.Use, row.Flags()
	switch {
	case row.State != job.Running:
		lines.say(doc.Normal, "It is %s.", row.State)
	case row.IsHidden:
		lines.say(doc.Faint, live.OwnerOnly)
	case use.Failure != "" && use.At.IsZero():
		lines.say(doc.Warning, "Not measured: %s.", use.Failure)
	case use.Failure != "":
		lines.say(doc.Warning, "These figures are %s old: %s.", age, use.Failure)
	case use.At.IsZero():
		lines.say(doc.Faint, "Not sampled yet: jobs take turns, to spare Slurm's controller.")
	}
	if slices.Contains(flags, live.NearMemoryLimit) {
		switch {
		case row.IsOverMemory() && countsPageCache:
			lines.say(doc.Bad, "Memory is over the request. Here that counts cached files, which do no harm.")
		case row.IsOverMemory():
			lines.say(doc.Bad, "It holds more memory than it asked for, which other jobs on its nodes may need.")
		case countsPageCache:
			lines.say(doc.Bad, "Memory is near the limit. Here that counts cached files, which do no harm.")
		case row.Nodes.Or(1) > 1:
			lines.say(doc.Bad, "Its fullest node may hold %s of its memory limit.", use.FullestNode.Or(0))
		default:
			lines.say(doc.Bad, "Memory is near the limit: Slurm may kill the job if it grows.")
		}
	}
	if slices.Contains(flags, live.MemoryGrowing) && countsPageCache {
		lines.say(doc.Warning, "%s Here that counts cached files, which do no harm.", growthWords(row.MemoryFullIn()))
	} else if slices.Contains(flags, live.MemoryGrowing) {
		lines.say(doc.Bad, "%s", growthWords(row.MemoryFullIn()))
	}
	if slices.Contains(flags, live.NearTimeLimit) {
		lines.say(doc.Warning, "Slurm will stop it in %s. Only an administrator can raise the limit.",
			field.Duration(row.TimeLeft()))
	}
	switch {
	case !slices.Contains(flags, live.Idle):
	case row.IsArray():
		lines.say(doc.Warning, "A task has been idle for %s. Space unfolds the array.", units.FormatDuration(use.Quiet))
	case !use.CPU.IsKnown():
		lines.say(doc.Warning, "It has used next to no CPU since it started.")
	default:
		lines.say(doc.Warning, "Idle for %s. If it is stuck or forgotten: scancel %s",
			units.FormatDuration(use.Quiet), row.ID)
	}
	if counts := live.Count(row); row.IsArray() && counts.Sampled > 0 {
		lines.say(doc.Faint, "Per task: mean CPU and highest memory. %d of %d sampled.",
			counts.Sampled, counts.Running)
	}
	return lines
}
