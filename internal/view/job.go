package view

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/review"
	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
)

// ReportOptions adds lists to a report. A page has them in any case.
type ReportOptions struct {
	Steps, Tasks, Samples bool
	// Sort orders the tasks.
	Sort []string
	// States, if there are any, chooses the tasks in the table.
	States []job.State
	// Fail watches for a job that has not completed.
	Fail bool
}

func (o ReportOptions) outcome(isUndone bool) Outcome {
	if o.Fail && isUndone {
		return ConditionHolds
	}
	return Done
}

// reportFields are those of each job in a report.
var reportFields = slices.Concat(JobFields, BillFields((*review.Line).Bill))

// Reports shows jobs, arrays and heterogeneous jobs.
func Reports(reports []review.Report, options ReportOptions) (Forms, error) {
	var lines []*review.Line
	var jobs []*job.Job
	for _, report := range reports {
		jobs, lines = append(jobs, report.Jobs()...), append(lines, report.Lines()...)
	}
	_, lines, err := Arrange(Layout{Sort: options.Sort}, JobFields, nil, lines)
	forms := Forms{JSON: func() []field.Member { return reportJSON(reports, options) }, CSV: CSVOf(reportFields, lines)}
	forms.Outcome = options.outcome(slices.ContainsFunc(reports, review.Report.IsUndone))
	if options.Steps {
		forms.CSV = CSVOf(StepFields, StepRows(jobs...))
	}
	if options.Samples {
		forms.CSV = CSVOf(sampleFields, sampleRows(jobs...))
	}
	forms.Document = func() *doc.Document {
		var parts []*doc.Document
		for _, report := range reports {
			parts = append(parts, Report(report, options))
		}
		return doc.Join("Jobs", parts...)
	}
	return forms, err
}

// Report is the document of one id. It leads with the verdict, and ends with what to paste.
func Report(report review.Report, options ReportOptions) (d *doc.Document) {
	switch {
	case report.Job != nil:
		d = jobReport(report, options)
	case report.Array != nil:
		d = arrayReport(report, options)
	default:
		d = heterogeneousReport(report.Heterogeneous, options)
	}
	addCauses(d, report.Causes)
	if options.Samples {
		d.Add(samplesSection(report.Jobs()))
	}
	for _, x := range report.Why {
		section := doc.Section{Topic: "Why " + x.Label() + " waits", Blocks: whyBlocks(x, false)}
		if report.Job == nil {
			section.Title = section.Topic
		}
		d.Add(section)
	}
	first := report.Jobs()[0]
	if report.Work != nil {
		leadWithWork(d, report.Work, first.ID.Number)
	}
	workload := usage.WorkloadOf(first)
	d.Trail = []doc.Link{
		{Text: first.Account, To: pageOf("accounts", first.Account)}, {Text: first.User, To: pageOf("users", first.User)},
		{Text: workload, To: workloadPage(first.User, workload)},
	}
	if whole := (job.ID{Number: first.ID.Number}); report.Job != nil && first.ID.Kind != job.Plain {
		d.Trail = append(d.Trail, link("all of "+whole.String(), jobPage(whole))...)
	}
	return d
}

func jobReport(report review.Report, options ReportOptions) *doc.Document {
	r := report.Job
	d := &doc.Document{Heading: JobHeading(r.ID.String(), r.Job)}
	if wait, known := r.Wait().Get(); known {
		d.Byline = append(d.Byline, "waited "+units.FormatDuration(wait))
	}
	if elapsed := r.Elapsed.Or(0); elapsed > 0 && r.State.IsActive() {
		d.Byline = append(d.Byline, "ran "+units.FormatDuration(elapsed)+" so far")
	} else if elapsed > 0 {
		d.Byline = append(d.Byline, "ran "+units.FormatDuration(elapsed))
	}
	var use doc.Block = doc.Text(NotStarted(r.Job))
	if r.HasStarted() {
		use = meters(r)
	}
	found := findingsSection(r.Findings)
	if report.Work.RanAgain(r.Job) {
		found = pastFindingsSection(r.Findings)
	}
	d.Add(doc.Section{Topic: "What it used", Blocks: blocks(use, sources(r))}, found)
	d.Add(timelineSections(r)...)
	d.Add(doc.Section{Topic: "Details", IsHalf: true, Blocks: blocks(jobFacts(r))})
	if options.Steps {
		d.Add(stepsSection([]*job.Job{r.Job}))
	}
	d.Add(againSection(report), nextSection(r.ID, r.Next, r.Findings, r.Job))
	if !options.Steps {
		d.Add(doc.Section{Topic: "Steps", IsExtra: true, Blocks: blocks(stepsTable(StepRows(r.Job)))})
	}
	return d
}

// JobHeading names a job, its state and its owner.
func JobHeading(id string, j *job.Job) doc.Heading {
	return doc.Heading{
		Kind: "Job", Title: doc.Words(" ", id, j.Name), Byline: []string{Owner(j)},
		Badge: doc.Span{Text: string(j.State), Tone: StateStyle(j.State)},
	}
}

// NotStarted stands in for the meters of a job that has not run.
func NotStarted(j *job.Job) string {
	sentence := "The job never started, so it used nothing."
	if j.State.IsWaiting() {
		sentence = "The job has not started yet."
	}
	if asked := Asked(j); asked != "" {
		sentence += " Its request: " + asked + "."
	}
	return sentence
}

// Asked writes a job's size: "4 cores, 32 GiB, 1d".
func Asked(j *job.Job) string {
	var parts []string
	if cpus, known := j.CPUs().Get(); known {
		parts = append(parts, units.Plural(cpus, "core"))
	}
	if gpus := j.GPUs().Or(0); gpus > 0 {
		parts = append(parts, units.Plural(gpus, "GPU"))
	}
	if memory, known := j.Memory().Get(); known {
		parts = append(parts, memory.String())
	}
	if limit, known := j.TimeLimit.Get(); known {
		parts = append(parts, units.FormatDuration(limit))
	}
	return strings.Join(parts, ", ")
}

// shortestHoldShown leaves out the second or two that Slurm itself takes.
const shortestHoldShown = 5 * time.Second

func earlierAttempt(j *job.Job) string {
	text, use := string(j.State), j.Usage()
	if elapsed, known := j.Elapsed.Get(); known {
		text += " after " + units.FormatDuration(elapsed)
	}
	if cpu, known := use.CPUUsed.Get(); known {
		text += ", " + cpu.InHours() + " of CPU time"
	}
	if peak, known := use.MemoryPeak.Get(); known {
		text += ", peak " + Peak(peak, use.MemoryBasis)
	}
	return text + "; counted in the hours"
}

func resizeWords(whole, part *job.Job) string {
	after := units.FormatDuration(part.Start.Sub(whole.Start))
	cpus, cpusKnown := part.CPUs().Get()
	memory, memoryKnown := part.Memory().Get()
	if !cpusKnown || !memoryKnown {
		return fmt.Sprintf("after %s; the hours allow for that", after)
	}
	return fmt.Sprintf("after %s, to %s and %s; the hours allow for that", after, units.Plural(cpus, "core"), memory)
}

// jobFacts returns what is recorded of a job besides its use.
func jobFacts(r *review.Job) (facts doc.Facts) {
	facts.Add("Hours", Charge(&r.AllAttempts, r.Account))
	facts.Add("Cost", BillWords(r.Bill, &r.AllAttempts))
	ending := Ending(r.Job, r.Facts.Version())
	if !r.End.IsZero() && ending != "" {
		ending += ", at " + units.FormatTime(r.End)
	}
	if r.State == job.Running || r.State == job.Pending { // the heading says as much
		facts.AddDetail("State", ending)
	} else {
		facts.Add("State", ending)
	}
	if held := r.Held().Or(0); held >= shortestHoldShown && r.HasStarted() {
		facts.Add("Held", units.FormatDuration(held)+" before its wait began: on hold, deferred, or waiting for another job")
	}
	for i, attempt := range r.Earlier {
		facts.Add(fmt.Sprintf("Try %d", i+1), earlierAttempt(attempt))
	}
	for i := 1; i < len(r.Parts); i++ {
		facts.Add("Resized", resizeWords(r.Job, r.Parts[i]))
	}
	where := r.NodeList
	if r.Partition != "" && where != "" {
		where += ", in partition " + r.Partition
	}
	facts.Add("Nodes", where)
	if r.WorkDir != "" {
		isInOutput := path.Dir(r.OutputFile()) == r.WorkDir
		facts = append(facts, doc.Fact{Label: "Workdir", Text: r.WorkDir, IsCode: true, IsDetail: isInOutput})
	}
	facts.AddCode("Output", r.OutputFile())
	return facts
}

func heterogeneousReport(whole *review.Heterogeneous, options ReportOptions) *doc.Document {
	d := &doc.Document{Heading: doc.Heading{Kind: "Heterogeneous job"}}
	for _, component := range whole.Components {
		d.Include(jobReport(review.Report{Job: component}, options))
	}
	sums := doc.Meters{GroupCPU(&whole.Totals)}
	if share := units.Divide(whole.MemoryPeak, whole.MemoryAllocated); share.IsKnown() {
		detail := fmt.Sprintf("%s of %s", whole.MemoryPeak.Or(0), whole.MemoryAllocated.Or(0))
		sums = append(sums, doc.Meter{Label: "Memory", Share: share, Tone: ShareStyle(share), Detail: detail})
	}
	var facts doc.Facts
	facts.Add("Hours", Charge(&whole.Totals, whole.Components[0].Account))
	facts.Add("Cost", BillWords(whole.Bill, &whole.Totals))
	title := fmt.Sprintf("%s, all %d components", whole.Number, len(whole.Components))
	d.Add(doc.Section{Title: title, Blocks: blocks(sums, facts)})
	return d
}

// Rerun is the failed tasks, for sbatch --array. With none it fails, since sbatch would take that for no array at all.
func Rerun(failed job.Tasks) Forms {
	if len(failed) == 0 {
		return Forms{Document: Verbatim(), Outcome: Failed}
	}
	return Forms{Document: Verbatim(failed.String())}
}
