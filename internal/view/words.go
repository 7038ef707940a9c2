package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/analysis/findings"
	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
)

// StateStyle is the colour of a state.
func StateStyle(state job.State) doc.Tone {
	switch {
	case state == job.Completed:
		return doc.Good
	case state.IsFailure():
		return doc.Bad
	case state.IsActive():
		return doc.Command
	}
	return doc.Warning
}

// ShareStyle is the colour of an efficiency: most of what was asked for should be used.
func ShareStyle(share units.Maybe[units.Ratio]) doc.Tone {
	switch value, known := share.Get(); {
	case !known:
		return doc.Normal
	case value < 0.25:
		return doc.Bad
	case value < 0.5 || value > 1.05:
		return doc.Warning
	}
	return doc.Good
}

// Peak writes a memory peak with how far it can be trusted.
func Peak(peak units.Bytes, basis job.Basis) string {
	switch basis {
	case job.Estimate:
		return "about " + peak.String()
	case job.LowerBound:
		return "at least " + peak.String()
	}
	return peak.String()
}

// StateCounts writes "57 completed, 3 failed".
func StateCounts(totals *usage.Totals) string {
	var parts []string
	for _, state := range totals.StatesInOrder() {
		parts = append(parts, units.FormatCount(totals.States[state])+" "+stateWord(state))
	}
	return strings.Join(parts, ", ")
}

func stateWord(state job.State) string {
	if state == "" {
		return "unknown"
	}
	return strings.ToLower(strings.ReplaceAll(string(state), "_", " "))
}

// Owner writes "ana (bio)", or as much of it as is known.
func Owner(j *job.Job) string {
	if j.Account == "" {
		return j.User
	}
	return strings.TrimSpace(j.User + " (" + j.Account + ")")
}

// Charge tells the hours of a job or group, and how many of them went unused. It is empty if nothing was charged.
func Charge(totals *usage.Totals, account string) string {
	return doc.Words(" ", coreCharge(totals, account), otherCharges(totals))
}

func coreCharge(totals *usage.Totals, account string) string {
	charged := totals.CPUAllocated().Or(0)
	if charged == 0 {
		return ""
	}
	sentence := charged.Of("core") + " charged"
	if account != "" {
		sentence += " to " + account
	}
	if size, _ := charged.Unit(); !totals.CPUUnused().IsKnown() || totals.CPUUnused().Or(0) == 0 &&
		totals.Unmeasured() > 0 {
		sentence += "."
	} else {
		unused := units.FormatNumber(float64(totals.CPUUnused().Or(0) / size))
		switch {
		case unused == units.FormatNumber(float64(charged/size)):
			unused = "Almost all"
		case unused == "0":
			unused = "None"
		case totals.Unmeasured() > 0:
			unused = "At least " + unused
		}
		sentence = unused + " of the " + sentence + " went unused."
	}
	return sentence
}

func otherCharges(totals *usage.Totals) string {
	var also []string
	if gpu := totals.GPUAllocated().Or(0); gpu > 0 {
		also = append(also, gpu.Of("GPU"))
	}
	if billing := totals.Billing().Or(0); billing > 0 && billing != totals.CPUAllocated().Or(0) {
		also = append(also, billing.Of("billing")+" in all")
	}
	if len(also) == 0 {
		return ""
	}
	return "Also charged: " + strings.Join(also, "; ") + "."
}

func findingsSection(found []findings.Finding) doc.Section {
	return doc.Section{Topic: "Findings", IsHalf: true, Blocks: blocks(findingNotes(found))}
}

// pastFindingsSection is for a job that has been run again, whose failures need no action.
func pastFindingsSection(found []findings.Finding) doc.Section {
	section, notes := findingsSection(nil), findingNotes(found)
	for i, finding := range found {
		if finding.Severity == findings.Failure {
			notes[i].Tone, notes[i].Action = doc.Faint, ""
		}
	}
	section.Blocks = blocks(notes)
	return section
}

func findingNotes(found []findings.Finding) doc.Notes {
	kinds := map[findings.Severity]doc.Note{
		findings.Failure: {Tone: doc.Bad, Label: "Failure"}, findings.Waste: {Tone: doc.Warning, Label: "Waste"},
		findings.Risk: {Tone: doc.Warning, Label: "Risk"}, findings.Remark: {Tone: doc.Faint, Label: "Remark"},
	}
	var notes doc.Notes
	for _, finding := range found {
		note := kinds[finding.Severity]
		note.Text, note.Action = Evidence(finding), Action(finding)
		notes = append(notes, note)
	}
	return notes
}

// GroupCPU shows the jobs whose use is known, on both sides of the ratio.
func GroupCPU(totals *usage.Totals) doc.Meter {
	share := totals.CPUEfficiency()
	meter := doc.Meter{Label: "CPU", Share: share, Tone: ShareStyle(share), Detail: "use not recorded"}
	if share.IsKnown() {
		meter.Detail = fmt.Sprintf("%s used of %s allocated",
			totals.CPUBusy().Or(0).InHours(), totals.CPUMeasured().Or(0).InHours())
	}
	return meter
}

// minor marks more columns that a phone drops.
func minor[T any](fields field.Table[T], names ...string) field.Table[T] {
	fields = slices.Clone(fields)
	for i, f := range fields {
		fields[i].IsMinor = f.IsMinor || slices.Contains(names, cmp.Or(f.Short, f.Name))
	}
	return fields
}

// plot makes a chart's value of a figure, in units of some size.
func plot[T units.Number](figure units.Maybe[T], size T) units.Maybe[float64] {
	return units.KnownIf(float64(figure.Or(0))/float64(size), figure.IsKnown())
}

// Capital starts one of sfit's own phrases with a capital.
func Capital(phrase string) string {
	if phrase == "" {
		return ""
	}
	return strings.ToUpper(phrase[:1]) + phrase[1:]
}
