package view

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app/report"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
)

// reported completes the forms of a report with what all have: a title and a scope.
func reported[T any](answer report.Answer[T], title string, forms Forms, sections func() []doc.Section) Forms {
	figures := forms.JSON
	forms.JSON = func() []field.Member { return append(figures(), ScopeJSON(answer.Scope.Filter)) }
	forms.Document = func() *doc.Document {
		d := Titled(title, Scope(answer.Scope))
		d.Add(sections()...)
		return d
	}
	return forms
}

func saying(sentence string) []doc.Section {
	return []doc.Section{{Blocks: blocks(doc.Text(sentence))}}
}

// purgedUse is for a report of use, which needs the steps.
func purgedUse(c report.Caveats) []string {
	if c.StepsPurgedBefore.IsZero() {
		return nil
	}
	day := units.FormatDay(c.StepsPurgedBefore)
	return []string{"Slurm has forgotten what jobs used before " + day + ", unless `sfit sync` saved it."}
}

// besideSreport says why `sreport user` and `sreport cluster` give other hours. It is empty if they should agree.
func besideSreport(c report.Caveats, wasSuspended bool) []string {
	var reasons []string
	add := func(holds bool, reason string) {
		if holds {
			reasons = append(reasons, reason)
		}
	}
	add(c.HasCurrentHour, "it leaves out the current hour")
	add(c.HasPartHours, "it rounds the window to whole hours")
	add(c.HasReservations, "it charges for reservations even while they are idle")
	add(c.Purged.Touches(), "it still counts the jobs that Slurm has forgotten")
	add(wasSuspended, "it knows when jobs were suspended, which here is spread over their run")
	if len(reasons) == 0 {
		return nil
	}
	return []string{"sreport's figures may differ: " + strings.Join(reasons, "; ") + "."}
}

// Whole puts every report on one page.
func Whole(answer report.Answer[*report.Whole]) Forms {
	w, title := answer.Figures, "Usage report"
	if whose := cmp.Or(strings.Join(slices.Concat(answer.Scope.NamedAccounts, answer.Scope.Users), ", "),
		w.Cluster); whose != "" {
		title += " for " + whose
	}
	window := answer.Scope.Window
	if month := usage.Month.Around(window.Since); month.Since.Equal(window.Since) && month.Until.Equal(window.Until) {
		title += ", " + month.Since.Format("January 2006") + units.KnownIf(" so far", w.IsSoFar).Or("")
	}
	remarks := slices.Concat(utilizationRemarks(w.Utilization), waitRemarks(w.Waits), wasteRemarks(w.Waste),
		purgedUse(answer.Caveats), besideSreport(answer.Caveats, w.OverTime.Total.WasSuspended()))
	details := append(utilizationDetails(w.Utilization), wasteDetails(w.Waste)...)
	return reported(answer, title, Forms{Remarks: remarks, Details: details}, func() []doc.Section {
		if len(w.Users.Rows) == 0 {
			return saying("No job ran.")
		}
		sections := append([]doc.Section{headline(w.Users.Total, w.Waits), overTime(w.OverTime)},
			timeSections(w.Utilization)...)
		if len(w.Accounts.Rows) > 1 {
			sections = append(sections, ranking("Accounts", w.Accounts, consumerColumns(w.Accounts)))
		}
		sections = append(sections, ranking("Users", w.Users, consumerColumns(w.Users)))
		return slices.Concat(sections, sizeCharts(w.Sizes), waitSections(w.Waits, waitColumns(w.Waits)),
			wasteSections(w.Waste))
	})
}
