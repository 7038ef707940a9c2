package view

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/quota"
	"github.com/sfit-hpc/sfit/internal/app/browse"
	"github.com/sfit-hpc/sfit/internal/app/report"
	"github.com/sfit-hpc/sfit/internal/app/scheduler"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
)

// Overview sums up a cluster, an account or a user, and leads to the other pages.
func Overview(o *browse.Overview) Forms {
	c, title := o.Figures.OverTime, "Overview"
	if len(o.Asked.Users) == 1 {
		title = "User " + o.Asked.Users[0]
	} else if len(o.Asked.Accounts) == 1 {
		title = "Account " + o.Asked.Accounts[0]
	}
	return reported(o.Answer, title, Forms{Remarks: UsageRemarks(c.Total.Tally, c.Untimed)}, func() []doc.Section {
		if c.Total.Jobs() == 0 && o.IsUnknownAccount {
			return saying("The account " + o.Asked.Accounts[0] + " is unknown to this cluster: check the spelling.")
		} else if c.Total.Jobs() == 0 {
			nothing := doc.Text(nothingFits(o.Scope))
			return []doc.Section{{Links: link("Jobs that wait", "jobs"), Blocks: blocks(nothing)}}
		}
		return slices.Concat(
			[]doc.Section{headline(c.Total, o.Figures.Waits), leading(overTime(c), "List the jobs", "jobs")}, rankings(o),
			[]doc.Section{leading(waitHistogram(&o.Figures.Waits.Total.Waits), "By partition", "waits"),
				fullestQuotas(o.Limits)},
		)
	})
}

// leading adds a link to a section that has something in it.
func leading(section doc.Section, text string, to doc.Address) doc.Section {
	if len(section.Blocks) > 0 {
		section.Links = link(text, to)
	}
	return section
}

func rankings(o *browse.Overview) (sections []doc.Section) {
	const mostAdvised = 12
	r, isOneUser := o.Rankings, len(o.Scope.Users) == 1
	if all := o.Advised.Advice; len(all) > 0 {
		basis := doc.Aside("From the jobs "+Scope(o.Advised.Scope)+".", firstOf(mostAdvised, len(all)))
		table := workloadTable(all[:min(len(all), mostAdvised)], false)
		sections = append(sections, doc.Section{Topic: "Advice",
			Blocks: slices.Concat(blocks(table), changesToPaste(all, false), blocks(basis))})
	}
	if isOneUser {
		workloads := leaders("Workloads", r.Workloads, "hours", "workload jobs hours cpu_eff mem_eff")
		sections = append(sections, leading(workloads, "Most unused", "waste"))
	}
	if !isOneUser && len(o.Asked.Accounts) == 0 || len(r.Accounts.Rows) > 1 {
		accounts := leaders("Accounts", r.Accounts, "hours", "account hours share cpu_eff")
		sections = append(sections, leading(accounts, "All accounts", "accounts"))
	}
	if isOneUser {
		return sections
	}
	return append(sections, leading(leaders("Users", r.Users, "hours", "user hours share cpu_eff"), "All users", "users"),
		leading(leaders("Most unused", r.Workloads, "unused", "workload user unused cpu_eff"), "With advice", "waste"))
}

// leaders shows the first few rows of a ranking by one field, the highest first.
func leaders(topic string, c *report.Consumers, by, columns string) doc.Section {
	const most = 6
	all := ConsumerFields(c.Grouping, false)
	rank := all.Only(by)[0].Value
	rows := slices.DeleteFunc(slices.Clone(c.Rows), func(row *report.Consumer) bool { return rank(row).Float() == 0 })
	if len(rows) == 0 {
		return doc.Section{}
	}
	slices.SortStableFunc(rows, func(a, b *report.Consumer) int { return cmp.Compare(rank(b).Float(), rank(a).Float()) })
	table := all.Only(strings.Fields(columns)...).Of(rows[:min(len(rows), most)])
	return doc.Section{Topic: topic, IsHalf: true, Blocks: blocks(table, doc.Aside(firstOf(most, len(rows))))}
}

// firstOf is empty where nothing was cut.
func firstOf(shown, all int) string {
	return units.KnownIf(fmt.Sprintf("The first %d of %s.", shown, units.FormatCount(all)), all > shown).Or("")
}

func fullestQuotas(all *scheduler.Limits) doc.Section {
	const most = 4
	var meters doc.Meters
	for _, q := range cmp.Or(all, &scheduler.Limits{}).Quotas {
		if isSpent(q) && len(meters) < most {
			meters = append(meters, quotaMeter(q, QuotaOwner(q)))
			if q.Outlook == quota.RunningOut {
				meters[len(meters)-1].Detail += "; runs out about " + units.FormatDay(q.RunsOut)
			}
		}
	}
	if len(meters) == 0 {
		return doc.Section{}
	}
	return doc.Section{Topic: "Quotas", IsHalf: true, Links: link("All limits", "quotas"), Blocks: blocks(meters)}
}

// Workload shows the advice, what the latest runs used, how they scale, and then lists them.
func Workload(w *browse.Workload, layout Layout) (Forms, error) {
	const mostAdvised = 6
	list, err := Jobs(w.List, layout)
	return Forms{Document: func() *doc.Document {
		d, user := Titled("Workload "+w.Name, Scope(w.Scope)), w.Scope.Users[0]
		d.Trail = link(user, pageOf("users", user))
		for i := range w.Advice[:min(len(w.Advice), mostAdvised)] {
			a := &w.Advice[i]
			d.Add(doc.Section{Topic: "What to request for " + a.Name, IsHalf: true,
				Blocks: append(adviceFigures(a), ToPaste(a)...)})
		}
		d.Add(runCharts(w.Jobs)...)
		if w.Study != nil {
			d.Add(studySections(w.Study)...)
		}
		d.Add(list.Document().Sections...)
		return d
	}}, err
}

// runCharts draw what the latest runs used, under what they asked for.
func runCharts(jobs []*job.Job) (sections []doc.Section) {
	const most = 60
	runs := slices.DeleteFunc(slices.Clone(jobs), func(j *job.Job) bool { return !j.State.HasEnded() || j.Start.IsZero() })
	runs = runs[max(len(runs)-most, 0):]
	if len(runs) < 2 {
		return nil
	}
	chart := func(topic, unit string) *doc.Chart {
		c := &doc.Chart{Unit: unit, Series: []doc.Series{
			{Name: "Used", Shape: doc.Bars, Color: doc.Main}, {Name: "Requested", Shape: doc.Dashes, Color: doc.Amber},
		}}
		topic += " of the last " + units.Plural(len(runs), "run")
		sections = append(sections, doc.Section{Topic: topic, IsHalf: true, Blocks: blocks(c)})
		return c
	}
	cores, memory, hours := chart("Busy cores", "cores"), chart("Peak memory", "GiB"), chart("Run time", "hours")
	for _, j := range runs {
		use, slot := j.Usage(), doc.Slot{Label: j.Start.Local().Format("2 Jan"), Title: j.ID.String() + " " + string(j.State)}
		cores.Add(slot, use.BusyCPUs(), plot(j.CPUs(), 1))
		memory.Add(slot, plot(use.MemoryPeak, units.GiB), plot(use.MemoryAllocated, units.GiB))
		hours.Add(slot, plot(use.Elapsed, time.Hour), plot(use.TimeLimit, time.Hour))
	}
	return sections
}

// Search goes straight to a job, or lists the names that were found.
func Search(search *browse.Search) Forms {
	if search.Job != nil {
		return Forms{Instead: jobPage(*search.Job)}
	}
	return Forms{Document: func() *doc.Document {
		const most = 50
		d := Titled("Search", doc.Words(" ", units.KnownIf("for "+search.Text+",", search.Text != "").Or(""),
			"among the jobs "+Scope(search.Scope)))
		add := func(topic string, found *report.Consumers, keys ...string) {
			columns := ConsumerFields(found.Grouping, false).Only(append(keys, "jobs", "hours", "cpu_eff")...)
			table := columns.Of(found.Rows[:min(len(found.Rows), most)])
			d.Add(doc.Section{Topic: topic, IsHalf: true, Blocks: blocks(table, doc.Aside(firstOf(most, len(found.Rows))))})
		}
		add("Users", search.Users, "user")
		add("Accounts", search.Accounts, "account")
		add("Workloads", search.Workloads, "workload", "user")
		if len(d.Sections) == 0 {
			d.Say(doc.Text("No job has that id, and no user, account or workload of this period has that in its name."))
		}
		named := doc.Address("jobs?name=" + url.QueryEscape("*"+search.Text+"*"))
		d.Add(doc.Section{Links: link("List the jobs with that in their name", named)})
		return d
	}}
}
