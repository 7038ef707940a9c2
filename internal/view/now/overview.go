package now

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/analysis/quota"
	"github.com/sfit-hpc/sfit/internal/analysis/review"
	"github.com/sfit-hpc/sfit/internal/app/live"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/output/screen"
	"github.com/sfit-hpc/sfit/internal/view"
	"github.com/sfit-hpc/sfit/internal/view/why"
)

// The labels of the overview's panels.
const (
	QueueLabel  = "Queue"
	EndedLabel  = "Ended"
	QuotaLabel  = "Quota"
	AdviceLabel = "Advice"
)

func printPanel(s *screen.Screen, label string, text screen.Text) {
	s.Item(s.Paint(doc.Strong, label).Left(len(AdviceLabel)+2), text)
}

// PrintFailure stands in for a panel that could not be read.
func PrintFailure(s *screen.Screen, label string, err error) {
	printPanel(s, label, s.Tint(doc.Warning, screen.Textf("unknown: %v", err)))
}

// headed names a table by the header of its first column, which saves a line.
func headed[T any](header string, columns field.Table[T]) field.Table[T] {
	columns[0].Header = header
	return columns
}

// PrintQueue prints the running and the waiting jobs in at most so many rows, those that need attention first.
func PrintQueue(s *screen.Screen, rows []*live.Row, scope string, at time.Time, room int) {
	rows = slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return r.State.HasEnded() })
	s.Paragraph(screen.Textf("%s at %s: %s", s.Paint(doc.Strong, scope), units.FormatTime(at), Tally(live.Count(rows...), false)))
	s.Line()
	urgency := map[doc.Tone]int{doc.Bad: 2, doc.Warning: 1}
	slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(urgency[NoteStyle(b)], urgency[NoteStyle(a)]) })
	running, waiting := splitWaiting(rows)
	if len(rows) > room {
		room-- // for the line that counts the rest
	}
	forRunning := min(len(running), max(room-len(waiting), (room+1)/2))
	forWaiting := min(len(waiting), room-forRunning)
	if shown := running[:forRunning]; len(shown) > 0 {
		columns := append(JobFields.Only("id", "name", "cpus"), useColumns(shown)...)
		headed("RUNNING", withNote(s, columns, shown, "NOTE", runningNote)).Print(s, shown)
		if forWaiting > 0 {
			s.Line()
		}
	}
	if shown := waiting[:forWaiting]; len(shown) > 0 {
		columns := append(JobFields.Only("id", "name", "cpus"), submittedColumn(at))
		headed("WAITING", withNote(s, columns, shown, "WHY", Note)).Print(s, shown)
	}
	if rest := slices.Concat(running[forRunning:], waiting[forWaiting:]); len(rest) > 0 {
		s.Line(s.Tint(doc.Faint, screen.Textf("  and more in `sfit top`: %s", Tally(live.Count(rest...), false))))
	}
	if len(rows) > 0 {
		s.Line()
	}
}

func runningNote(r row) string {
	uncounted := *r
	uncounted.Tasks = nil // the title has the counts
	note := Note(&uncounted)
	if note == "" && r.Use.At.IsZero() {
		return "not sampled"
	}
	return note
}

var codeInWords = strings.NewReplacer("_", " ", "cpu", "CPU", "gpu", "GPU")

// firstFinding is the costliest.
var firstFinding = field.Field[*review.Line]{Header: "FINDING", Value: func(r *review.Line) field.Value {
	found := r.Findings()
	if len(found) == 0 {
		return field.Value{}
	}
	return field.Text(codeInWords.Replace(string(found[0].Code)))
}}

// PrintEnded prints the last jobs that ended within a time.
func PrintEnded(s *screen.Screen, rows []*review.Line, within time.Duration) {
	if len(rows) == 0 {
		printPanel(s, EndedLabel, screen.Textf("none in the last %s", units.Plural(int(within/units.Day), "day")))
		return
	}
	columns := append(view.JobFields.Only("id", "name", "state", "elapsed", "cpu_eff", "mem_eff"), firstFinding)
	columns[3].Spare = 1
	headed("ENDED", columns).Print(s, rows)
	s.Line()
}

// PrintQuotas prints what is left of each quota.
func PrintQuotas(s *screen.Screen, quotas []quota.Quota) {
	const low = 0.9
	if len(quotas) == 0 {
		printPanel(s, QuotaLabel, "no limit on your hours was found")
	}
	for i := range quotas {
		style := doc.Normal
		if quotas[i].Reaches(low) {
			style = doc.Warning
		}
		printPanel(s, QuotaLabel, s.Paint(style, why.LimitSummary(&quotas[i])))
	}
}

// PrintAdvice prints the change that would save most, if there is one. One too small to matter gets no line.
func PrintAdvice(s *screen.Screen, best *advice.Advice) {
	if best == nil {
		printPanel(s, AdviceLabel, "your recent jobs show nothing to change")
		return
	}
	if !best.Matters() {
		return
	}
	gain := "would shorten its wait"
	switch month := best.Saving.PerMonth().Notable(); {
	case best.Verdict() == advice.Raise:
		gain = "needs more than it asks for"
	case month.CPU >= 1 || month.GPU >= 1:
		gain = "would save " + view.AdviceAmount(advice.Amount{CPU: month.CPU, GPU: month.GPU}) + " a month"
	case month.Memory >= 1:
		gain = "would free " + month.Memory.Of("GiB") + " of memory a month"
	}
	printPanel(s, AdviceLabel, screen.Textf("%s %s (`sfit advise`):", s.Paint(doc.Strong, best.Name), gain))
	s.Line(screen.Spaces(len(AdviceLabel)+2), s.Paint(doc.Command, "#SBATCH "+best.Sbatch()))
}
