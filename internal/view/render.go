package view

import (
	"strings"

	"github.com/sfit-hpc/sfit/internal/analysis/findings"
	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/screen"
)

// labelWidth aligns the values after "Memory", "Output" and the like.
const labelWidth = 8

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

// printMeter prints one labelled bar, with its percentage and the figures behind it.
func printMeter(s *screen.Screen, label screen.Text, share units.Maybe[units.Ratio], style doc.Tone, detail string) {
	const widest, narrowest, roomForText = 20, 5, 50
	width := widest
	if s.Width > 0 {
		width = min(max(s.Width-roomForText, narrowest), widest)
	}
	if value, known := share.Get(); known {
		s.Item(label.Left(labelWidth)+s.Bar(share, width, style)+s.Paint(doc.Strong, value.String()).Right(6)+"   ", screen.Plain(detail))
	} else {
		s.Item(label.Left(labelWidth), screen.Plain(detail))
	}
}

// printFact prints a labelled line, unless there is nothing to say.
func printFact(s *screen.Screen, label, text screen.Text) {
	if text != "" {
		s.Item(s.Tint(doc.Faint, label).Left(labelWidth), text)
	}
}

// printFindings starts with a blank line, unless there are none.
func printFindings(s *screen.Screen, found []findings.Finding) {
	if len(found) > 0 {
		s.Line()
	}
	for _, finding := range found {
		mark := s.Paint(doc.Warning, "! ")
		switch finding.Severity {
		case findings.Failure:
			mark = s.Tint(doc.Bad, s.Glyph("✗ ", "x "))
		case findings.Remark:
			mark = s.Paint(doc.Faint, "- ")
		}
		s.Item(mark, screen.Plain(Evidence(finding)+" "+Action(finding)))
	}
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

// Charge tells what a job or group cost, and how much of that went unused. It is empty if nothing was charged.
func Charge(totals *usage.Totals, account string) string {
	charged := totals.CPUAllocated().Or(0)
	if charged == 0 {
		return ""
	}
	sentence := charged.Of("core") + " charged"
	if account != "" {
		sentence += " to " + account
	}
	if size, _ := charged.Unit(); !totals.CPUUnused().IsKnown() || totals.CPUUnused().Or(0) == 0 && totals.Unmeasured() > 0 {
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
	var also []string
	if gpu := totals.GPUAllocated().Or(0); gpu > 0 {
		also = append(also, gpu.Of("GPU"))
	}
	if billing := totals.Billing().Or(0); billing > 0 && billing != charged {
		also = append(also, billing.Of("billing")+" in all")
	}
	if len(also) > 0 {
		sentence += " Also charged: " + strings.Join(also, "; ") + "."
	}
	return sentence
}
