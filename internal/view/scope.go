package view

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/model/hostlist"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
)

// Scope names whose jobs were selected, when, and from where: "of ana, in partition gpu, since 2026-03-11 14:00".
func Scope(scope app.Scope) string {
	whose := "of " + cmp.Or(strings.Join(scope.Users, ", "), "all users")
	return doc.Words(", ", whose, strings.Join(filters(scope), ", "), window(scope.Window), Origin(scope.Origin))
}

// filters names what narrows a scope, besides its users and its time.
func filters(scope app.Scope) (parts []string) {
	const mostNamed = 4
	add := func(what string, names []string) {
		if len(names) > 0 {
			parts = append(parts, what+" "+strings.Join(names, " or "))
		}
	}
	accounts := scope.Accounts
	if len(scope.NamedAccounts) > 0 {
		accounts = scope.NamedAccounts
	} else if more := len(accounts) - mostNamed; more > 1 {
		accounts = append(accounts[:mostNamed:mostNamed], fmt.Sprint(more, " others"))
	}
	add("in account", accounts)
	if scope.Besides != "" {
		parts = append(parts, "or your own in any account")
	}
	add("in partition", scope.Partitions)
	add("with QOS", scope.QOSs)
	add("on cluster", scope.Clusters)
	if len(scope.Nodes) > 0 {
		parts = append(parts, "on "+hostlist.Compress(scope.Nodes))
	}
	var states []string
	for _, state := range scope.States {
		states = append(states, string(state))
	}
	add("in state", states)
	if pattern := scope.Name.String(); pattern != "" {
		parts = append(parts, "named "+pattern)
	}
	return parts
}

// Origin names a source, unless it is the local cluster.
func Origin(origin app.Origin) string {
	switch {
	case origin.File == "-":
		return "from standard input"
	case origin.File != "":
		return "in " + origin.File
	case origin.Cluster != "":
		return "on cluster " + origin.Cluster
	}
	return ""
}

// window is empty where it has no ends.
func window(w units.Window) string {
	month, first, last := usage.Month.Around(w.Since), usage.Day.Around(w.Since), usage.Day.Around(w.Until.Add(-1))
	switch {
	case w.Since.IsZero() && w.Until.IsZero():
		return ""
	case w.Since.IsZero():
		return "until " + moment(w.Until)
	case w.Until.IsZero():
		return "since " + moment(w.Since)
	case w.Since.Equal(month.Since) && w.Until.Equal(month.Until):
		return "in " + w.Since.Local().Format("January 2006")
	case w.Since.Equal(first.Since) && w.Until.Equal(first.Until):
		return "on " + units.FormatDay(w.Since)
	case w.Since.Equal(first.Since) && w.Until.Equal(last.Until): // people read the last day as included
		return "from " + units.FormatDay(w.Since) + " to " + units.FormatDay(last.Since)
	}
	return "from " + moment(w.Since) + " to " + moment(w.Until)
}

// moment writes the start of a day as its date.
func moment(t time.Time) string {
	if t.Equal(units.Midnight(t.Local())) {
		return t.Local().Format(time.DateOnly)
	}
	return units.FormatTime(t)
}

// ScopeJSON is Scope for programs. An empty list, or a null time, selects everything.
func ScopeJSON(filter job.Filter) field.Member {
	names := func(list []string) field.Value { return field.List(list, field.Text) }
	return field.Named("scope", field.Object(
		field.Named("since", field.Time(filter.Window.Since)), field.Named("until", field.Time(filter.Window.Until)),
		field.Named("users", names(filter.Users)), field.Named("accounts", names(filter.Accounts)),
		field.Named("partitions", names(filter.Partitions)), field.Named("qos", names(filter.QOSs)),
		field.Named("states", field.List(filter.States, field.Text)), field.Named("name", field.Text(filter.Name.String())),
		field.Named("nodes", names(filter.Nodes)),
	))
}
