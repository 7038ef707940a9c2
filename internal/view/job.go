package view

import (
	"fmt"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/review"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/screen"
)

// ReportOptions adds lists to a report.
type ReportOptions struct{ Steps, Tasks bool }

// Report prints a job, an array or a heterogeneous job.
func Report(s *screen.Screen, report review.Report, options ReportOptions) {
	switch {
	case report.Job != nil:
		printJob(s, report.Job, options)
	case report.Array != nil:
		printArray(s, report.Array, options)
	default:
		printHeterogeneous(s, report.Heterogeneous, options)
	}
	for _, explanation := range report.Why {
		if report.Job == nil {
			s.Line()
			s.Line(s.Paint(doc.Strong, "Why "+explanation.Label()+" waits"))
		}
		whyDetails(s, explanation, false)
	}
}

func printJob(s *screen.Screen, r *review.Job, options ReportOptions) {
	printHeadline(s, r.Job)
	s.Line()
	if r.HasStarted() {
		for _, meter := range Meters(r) {
			printMeter(s, screen.Plain(meter.Label), meter.Share, meter.Style, meter.Detail)
		}
	} else {
		s.Paragraph(screen.Plain(NotStarted(r.Job)))
	}
	printFindings(s, r.Findings)
	s.Line()
	for _, fact := range Facts(r) {
		if fact.IsPath {
			s.Line(s.Paint(doc.Faint, fact.Label).Left(labelWidth), screen.Plain(fact.Text))
		} else {
			printFact(s, screen.Plain(fact.Label), screen.Plain(fact.Text))
		}
	}
	if options.Steps {
		printSteps(s, []*job.Job{r.Job})
	}
	printNext(s, r.ID, r.Next)
}

func printHeadline(s *screen.Screen, j *job.Job) {
	var waited, ran screen.Text
	if wait, known := j.Wait().Get(); known {
		waited = screen.Plain("waited " + units.FormatDuration(wait))
	}
	if elapsed := j.Elapsed.Or(0); elapsed > 0 {
		if ran = screen.Plain("ran " + units.FormatDuration(elapsed)); j.State.IsActive() {
			ran += " so far"
		}
	}
	s.Paragraph(screen.Join("  ", reportTitle(s, j.ID.String(), j.Name), s.Paint(StateStyle(j.State), string(j.State)), screen.Plain(Owner(j)), waited, ran))
}

func reportTitle(s *screen.Screen, id, name string) screen.Text {
	title := screen.Plain(strings.TrimSpace(id + " " + name))
	if s.Width > 0 {
		title = s.Cut(title, s.Width)
	}
	return s.Tint(doc.Strong, title)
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

// Fact is one labelled detail of a job. A path must not be wrapped.
type Fact struct {
	Label, Text string
	IsPath      bool
}

// Facts returns what is recorded of a job besides its use.
func Facts(r *review.Job) []Fact {
	var facts []Fact
	add := func(label, text string, isPath bool) {
		if text != "" {
			facts = append(facts, Fact{label, text, isPath})
		}
	}
	add("Hours", Charge(&r.AllAttempts, r.Account), false)
	ending := Ending(r.Job, r.Facts.Version())
	if !r.End.IsZero() && ending != "" {
		ending += ", at " + units.FormatTime(r.End)
	}
	add("State", ending, false)
	if held := r.Held().Or(0); held >= shortestHoldShown && r.HasStarted() {
		add("Held", units.FormatDuration(held)+" before its wait began: on hold, deferred, or waiting for another job", false)
	}
	for i, attempt := range r.Earlier {
		add(fmt.Sprintf("Try %d", i+1), earlierAttempt(attempt), false)
	}
	where := r.NodeList
	if r.Partition != "" && where != "" {
		where += ", in partition " + r.Partition
	}
	add("Nodes", where, false)
	add("Workdir", r.WorkDir, true)
	add("Output", r.OutputFile(), true)
	return facts
}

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

func printHeterogeneous(s *screen.Screen, whole *review.Heterogeneous, options ReportOptions) {
	for _, component := range whole.Components {
		printJob(s, component, options)
		s.Line()
	}
	s.Line(s.Paint(doc.Strong, fmt.Sprintf("%s, all %d components", whole.Number, len(whole.Components))))
	s.Line()
	printGroupCPU(s, &whole.Totals, "")
	if peak, known := whole.MemoryPeak.Get(); known && whole.MemoryAllocated.IsKnown() {
		share := units.Divide(whole.MemoryPeak, whole.MemoryAllocated)
		printMeter(s, "Memory", share, ShareStyle(share), fmt.Sprintf("%s of %s", peak, whole.MemoryAllocated.Or(0)))
	}
	printFact(s, "Hours", screen.Plain(Charge(&whole.Totals, whole.Components[0].Account)))
}
