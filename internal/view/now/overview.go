package now

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/analysis/quota"
	"github.com/sfit-hpc/sfit/internal/analysis/review"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/live"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/view"
	"github.com/sfit-hpc/sfit/internal/view/why"
)

// Overview yields each panel as soon as it and those above it are in, and whether a gap should follow it.
// Together they fit a terminal of the given height.
func Overview(o *live.Overview, height int) iter.Seq2[*doc.Document, bool] {
	const otherLines, fewestRows, mostQuotas = 18, 4, 3
	room := max(height-otherLines, fewestRows)
	queue := func(snapshot *live.Snapshot) (*doc.Document, bool) { return queuePanel(o.Scope, snapshot, room), true }
	quotas := func(all []*quota.Quota) (*doc.Document, bool) {
		return quotaPanel(o.InUse(all), len(all) > 0, min(room/fewestRows, mostQuotas)), false
	}
	ended := func(rows []*review.Line) (*doc.Document, bool) { return endedPanel(rows, o.MoreEnded()) }
	best := func(changes []advice.Advice) (*doc.Document, bool) { return AdvicePanel(changes), false }
	return func(yield func(*doc.Document, bool) bool) {
		_ = yield(panel("Queue", o.Queue, queue)) && yield(panel("Ended", o.Ended, ended)) &&
			yield(panel("Quota", o.Quotas, quotas)) && yield(panel("Advice", o.Advice, best))
	}
}

func panel[T any](label string, p *live.Panel[T], show func(T) (*doc.Document, bool)) (*doc.Document, bool) {
	value, err := p.Wait()
	if err != nil {
		return doc.Of(doc.Facts{{Label: label, Text: "unknown: " + err.Error(), Tone: doc.Warning}}), false
	}
	return show(value)
}

// OverviewJSON waits for every panel, and has null for one that failed.
func OverviewJSON(o *live.Overview) view.Forms {
	var members, failures []field.Member
	add := func(name string, err error, rows func() field.Value) {
		if err != nil {
			rows = func() field.Value { return field.Value{} }
			failures = append(failures, field.Named(name, field.Text(err.Error())))
		}
		members = append(members, field.Named(name, rows()))
	}
	snapshot, err := o.Queue.Wait()
	add("jobs", err, func() field.Value { return jobFields.List(live.Unfold(snapshot.Rows)) })
	ended, err := o.Ended.Wait()
	add("ended", err, func() field.Value { return view.JobFields.List(ended) })
	quotas, err := o.Quotas.Wait()
	add("quotas", err, func() field.Value {
		return field.List(quotas, func(q *quota.Quota) field.Value { return view.QuotaFields.Object(q) })
	})
	best, err := o.Advice.Wait()
	add("advice", err, func() field.Value { return view.AdviceFields.List(best) })
	members = append(members, field.Named("failures", field.Object(failures...)))
	return view.Forms{JSON: func() []field.Member { return members }}
}

// headed names a table by the header of its first column, which saves a line.
func headed[T any](header string, columns field.Table[T]) field.Table[T] {
	columns[0].Header = header
	return columns
}

// queuePanel has the running and the waiting jobs in at most so many rows, those that need attention first.
func queuePanel(scope app.Scope, snapshot *live.Snapshot, room int) *doc.Document {
	rows := slices.DeleteFunc(slices.Clone(snapshot.Rows), func(r row) bool { return r.State.HasEnded() })
	d := tallied("Jobs "+view.Scope(scope), snapshot.At, Tally(snapshot.Counts, false))
	urgency := map[doc.Tone]int{doc.Bad: 2, doc.Warning: 1}
	slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(urgency[NoteStyle(b)], urgency[NoteStyle(a)]) })
	running, waiting := splitWaiting(rows)
	if len(rows) > room {
		room-- // for the line that counts the rest
	}
	forRunning := min(len(running), max(room-len(waiting), (room+1)/2))
	forWaiting := min(len(waiting), room-forRunning)
	rest := slices.Concat(running[forRunning:], waiting[forWaiting:])
	running, waiting = running[:forRunning], waiting[:forWaiting]
	columns := func(header string, more ...field.Field[row]) field.Table[row] {
		return headed(header, append(jobFields.Only("id", "name", "cpus"), more...))
	}
	last := withNote(columns("RUNNING", useColumns(running)...), running, "Note", runningNote)
	d.Say(last)
	if len(waiting) > 0 {
		last = withNote(columns("WAITING", submittedColumn(snapshot.At)), waiting, "Why", fullNote)
		d.Say(last)
	}
	if len(rest) > 0 {
		last.EndWith(doc.Span{Text: "and more in `sfit top`: " + Tally(live.Count(rest...), false), Tone: doc.Faint})
	}
	return d
}

func runningNote(r row) string {
	uncounted := *r
	uncounted.Tasks = nil // the title has the counts
	note := fullNote(&uncounted)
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

func endedPanel(rows []*review.Line, more int) (*doc.Document, bool) {
	const days = int(live.EndedWithin / units.Day)
	if len(rows) == 0 {
		none := "none in the last " + units.Plural(days, "day")
		return doc.Of(doc.Facts{{Label: "Ended", Text: none}}), false
	}
	columns := append(view.JobFields.Only("id", "name", "state", "elapsed", "cpu_eff", "mem_eff"), firstFinding)
	columns[3].Spare = 1
	table := headed("ENDED", columns).Of(rows)
	if more > 0 {
		rest := fmt.Sprintf("and %s more in `sfit jobs --since %dd`", units.FormatCount(more), days)
		table.EndWith(doc.Span{Text: rest, Tone: doc.Faint})
	}
	return doc.Of(table), true
}

func quotaPanel(quotas []*quota.Quota, anyExists bool, most int) *doc.Document {
	const low = 0.9
	var facts doc.Facts
	if !anyExists {
		facts.Add("Quota", "no limit on your hours was found")
	} else if len(quotas) == 0 {
		facts.Add("Quota", "no quota applies to your recent jobs; `sfit quota` lists them all")
	}
	for i := range min(len(quotas), most) {
		facts.Add("Quota", why.LimitSummary(quotas[i]))
		if quotas[i].Reaches(low) {
			facts[i].Tone = doc.Warning
		}
	}
	return doc.Of(facts)
}

// AdvicePanel has the change that would save most. One too small to matter gets no line.
func AdvicePanel(changes []advice.Advice) *doc.Document {
	if len(changes) == 0 {
		return doc.Of(doc.Facts{{Label: "Advice", Text: "your recent jobs show nothing to change"}})
	}
	best := &changes[0]
	if !best.Matters() {
		return doc.Of()
	}
	gain := "may start sooner if it asks for less"
	switch month := best.Saving.PerMonth().Notable(); {
	case best.Verdict() == advice.Raise:
		gain = "needs more than it asks for"
	case month.CPU >= 1 || month.GPU >= 1:
		gain = "would save " + view.AdviceAmount(advice.Amount{CPU: month.CPU, GPU: month.GPU}) + " a month"
		gain += view.MonthlyMoney(&best.Saving)
	case month.Memory >= 1:
		gain = "would free " + month.Memory.Of("GiB") + " of memory a month"
	}
	return doc.Of(doc.Facts{
		{Label: "Advice", Text: fmt.Sprintf("%s %s; see `sfit advise`:", best.Name, gain)},
		{Text: "#SBATCH " + best.Sbatch(), Tone: doc.Command, IsCode: true},
	})
}
