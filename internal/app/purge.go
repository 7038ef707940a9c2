package app

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Purged is what a history lacks because slurmdbd has purged it. The zero Purged lacks nothing.
type Purged struct {
	// Before is the time up to which jobs are purged.
	Before time.Time
	// missing is the CPU time that sreport has, and no job, by account.
	missing map[string]units.Seconds
	// isUnchecked says that sreport cannot tell: it failed, or its own sums were purged too.
	isUnchecked bool
}

// Touches reports whether any of the accounts may lack jobs. With none named, it is of them all.
func (p Purged) Touches(accounts ...string) bool {
	lacks := func(account string) bool { return p.missing[account] > 0 }
	return p.isUnchecked || len(accounts) == 0 && len(p.missing) > 0 || slices.ContainsFunc(accounts, lacks)
}

// Accounts returns those that lack jobs, or none where any may.
func (p Purged) Accounts() []string {
	if p.isUnchecked {
		return nil
	}
	return slices.Sorted(maps.Keys(p.missing))
}

// Tell says what is missing, if anything is, and so makes the answer partial.
func (p Purged) Tell(notes *history.Notes) {
	if !p.Touches() {
		return
	}
	lacks := "sreport cannot tell what is missing"
	if !p.isUnchecked {
		var total units.Seconds
		for _, missing := range p.missing {
			total += missing
		}
		lacks = "sreport has " + total.Of("core") + " more for these users and accounts"
	}
	notes.AddMissing(fmt.Sprintf("Slurm has purged the jobs from before %s, so any use that reaches back there is "+
		"a lower bound: %s. `sfit sync` keeps jobs from the next purge.", units.FormatDay(p.Before), lacks))
}

// PurgeLine returns the time before which slurmdbd purges, by a setting such as "12 months*". It is zero for NONE.
func PurgeLine(setting string, now time.Time) time.Time {
	var count int
	var unit string
	if _, err := fmt.Sscan(strings.TrimSuffix(setting, "*"), &count, &unit); err != nil {
		return time.Time{}
	}
	switch strings.TrimSuffix(unit, "s") {
	case "month":
		return usage.Month.Around(usage.Month.Around(now).Since.AddDate(0, -count, 1)).Since
	case "day":
		return daysBefore(now, count)
	case "hour":
		return HourOf(now.Add(-time.Duration(count) * time.Hour))
	}
	return time.Time{}
}

// HourOf starts hours by the local clock, which in some zones is off by half of one.
func HourOf(t time.Time) time.Time {
	_, minute, second := t.Local().Clock()
	return time.Unix(t.Unix()-int64(60*minute+second), 0)
}

// PurgedFrom tells what a history lacks of a filter's users, accounts and window. A setting alone cannot: the
// cluster may be new, or the store may have kept the jobs. So they are set against sreport, which outlasts them.
func (s *Source) PurgedFrom(ctx context.Context, source history.Source, filter job.Filter, books Bookkeeping) Purged {
	// slurmdbd purges by the time of submission, so a purged job may have run for some days after the line.
	const overhang = 7 * units.Day
	now := s.Now()
	p := Purged{Before: PurgeLine(books.Settings.Setting("PurgeJobAfter"), now)}
	ends := []time.Time{now, cmp.Or(filter.Window.Until, now), p.Before.Add(overhang)}
	old := job.Filter{Users: filter.Users, Accounts: filter.Accounts, Window: units.Window{
		Since: HourOf(filter.Window.Since.Add(time.Hour - time.Second)),
		Until: HourOf(slices.MinFunc(ends, time.Time.Compare)),
	}}
	if p.Before.IsZero() || !old.Window.Since.Before(old.Window.Until) {
		return Purged{}
	}
	if caller, err := s.Caller(); err == nil && caller != "root" && books.Settings.Hides("jobs") {
		// Jobs that are hidden would look purged.
		if sight, err := s.Slurm.SightOf(ctx, caller); err != nil || !sight.Covers(old.Accounts) {
			old.Users = []string{caller}
		}
	}
	checked, err := Remember(ctx, s.Memory, Key(old, "purged"), func(ctx context.Context) (Purged, error) {
		return s.compareWithSreport(ctx, source, old, books)
	})
	p.missing, p.isUnchecked = checked.missing, checked.isUnchecked || err != nil && old.Window.Since.Before(p.Before)
	return p
}

func (s *Source) compareWithSreport(
	ctx context.Context, source history.Source, old job.Filter, books Bookkeeping,
) (Purged, error) {
	query := history.Query{Filter: old, AllocationsOnly: true}
	sums, err := history.Summarize(ctx, source, query, usage.Request{By: usage.Account}, usage.Request{Period: usage.Day})
	if err != nil {
		return Purged{}, err
	}
	held, jobless := sums[0].Rows(), old.Window
	if days := sums[1].Rows(); len(days) > 0 {
		jobless.Until = time.Unix(days[0].Start, 0)
	}
	if books.HasReservations { // sreport charges for their idle time, so only a time with no jobs can be compared
		held, old.Window = nil, jobless
	}
	usageLine := PurgeLine(books.Settings.Setting("PurgeUsageAfter"), s.Now())
	p := Purged{isUnchecked: jobless.Since.Before(jobless.Until) && jobless.Since.Before(usageLine)}
	if !old.Window.Since.Before(old.Window.Until) {
		return p, nil
	}
	if err := s.Memory.Spend(1); err != nil {
		return p, err
	}
	charges, err := s.Slurm.Charges(ctx, old.Window)
	p.missing = shortfall(charges, held, &old)
	return p, err
}

// shortfall allows a little for suspended jobs, whose time sfit can only spread over their run.
func shortfall(charges []cluster.Charge, held []*usage.Tally, filter *job.Filter) map[string]units.Seconds {
	const tolerance = 0.01
	charged, missing := map[string]units.Seconds{}, map[string]units.Seconds{}
	for _, c := range charges {
		if filter.MatchesOwner(&job.Job{User: c.User, Account: c.Account}) {
			charged[c.Account] += c.CPU
		}
	}
	maps.Copy(missing, charged)
	for _, row := range held {
		missing[row.Account] -= row.CPUAllocated().Or(0)
	}
	maps.DeleteFunc(missing, func(account string, lack units.Seconds) bool { return lack <= tolerance*charged[account] })
	return missing
}
