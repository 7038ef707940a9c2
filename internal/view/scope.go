package view

import (
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/field"
)

// Scope names whose jobs a filter selects, and when: "of ana, in partition gpu, since 2026-03-11 14:00".
func Scope(filter job.Filter) string {
	parts := []string{"of all users"}
	if len(filter.Users) > 0 {
		parts[0] = "of " + strings.Join(filter.Users, ", ")
	}
	add := func(what string, names []string) {
		if len(names) > 0 {
			parts = append(parts, what+" "+strings.Join(names, " or "))
		}
	}
	add("in account", filter.Accounts)
	add("in partition", filter.Partitions)
	add("with QOS", filter.QOSs)
	add("on cluster", filter.Clusters)
	var states []string
	for _, state := range filter.States {
		states = append(states, string(state))
	}
	add("in state", states)
	if pattern := filter.Name.String(); pattern != "" {
		parts = append(parts, "named "+pattern)
	}
	if filter.Window != (units.Window{}) {
		parts = append(parts, filter.Window.String())
	}
	return strings.Join(parts, ", ")
}

// ScopeJSON is Scope for programs. An empty list, or a null time, selects everything.
func ScopeJSON(filter job.Filter) field.Member {
	names := func(list []string) field.Value { return field.List(list, field.Text) }
	return field.Named("scope", field.Object(
		field.Named("since", field.Time(filter.Window.Since)), field.Named("until", field.Time(filter.Window.Until)),
		field.Named("users", names(filter.Users)), field.Named("accounts", names(filter.Accounts)),
		field.Named("partitions", names(filter.Partitions)), field.Named("qos", names(filter.QOSs)),
		field.Named("states", field.List(filter.States, field.Text)), field.Named("name", field.Text(filter.Name.String())),
	))
}
