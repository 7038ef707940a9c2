package why

import (
	"fmt"
	"strings"

	"github.com/sfit-hpc/sfit/internal/analysis/quota"
	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// LimitOwner names whose limit it is: "QOS annual", "ana in account bio", "ana in QOS normal".
func LimitOwner(q *quota.Quota) string {
	switch {
	case q.Scope == quota.OfUser && q.Partition != "":
		return fmt.Sprintf("%s in account %s on %s", q.User, q.Account, q.Partition)
	case q.Scope == quota.OfUser:
		return q.User + " in account " + q.Account
	case q.Scope != quota.OfQOS:
		return string(q.Scope) + " " + q.Name
	case q.User != "":
		return q.User + " in QOS " + q.Name
	case q.Account != "":
		return "account " + q.Account + " in QOS " + q.Name
	case strings.HasSuffix(string(q.Kind), "PU"):
		return "each user in QOS " + q.Name
	case strings.HasSuffix(string(q.Kind), "PA"):
		return "each account in QOS " + q.Name
	}
	return "QOS " + q.Name
}

// LimitSetting spells the limit as an administrator knows it: "GrpTRESMins cpu=944".
func LimitSetting(q *quota.Quota) string {
	if q.LimitFactor != 0 {
		return fmt.Sprintf("%s %s=%.0f, times the QOS's LimitFactor of %g",
			q.Kind, q.Resource, q.Unscaled, q.LimitFactor)
	}
	if q.Resource == limits.Jobs || q.Resource == limits.Wall {
		return fmt.Sprintf("%s=%.0f", q.Kind, q.Limit)
	}
	return fmt.Sprintf("%s %s=%.0f", q.Kind, q.Resource, q.Limit)
}

// LimitSummary says it all in one line: "QOS annual: 1 core-minute of 15.7 core-hours left; runs out 2026-04-02".
func LimitSummary(q *quota.Quota) string {
	switch {
	case !q.Used.IsKnown():
		return fmt.Sprintf("%s: %s: %s", LimitOwner(q), LimitTitle(q.Key), q.Format(q.Limit))
	case !q.Kind.IsSpent():
		return fmt.Sprintf("%s: %s: %s", LimitOwner(q), LimitTitle(q.Key), PartOf(q, q.Used.Or(0)))
	}
	left := PartOf(q, q.Left().Or(0))
	if q.IsLowerBound && q.Left().Or(0) > 0 {
		left = "at most " + left
	}
	summary := LimitOwner(q) + ": " + left + " left"
	switch q.Outlook {
	case quota.Blocking:
		summary += "; it is holding " + units.Plural(q.Held, "job")
	case quota.Spent:
		summary += "; it has run out"
	case quota.Ended:
		summary += "; its period has ended"
	case quota.RunningOut:
		summary += "; runs out about " + units.FormatDay(q.RunsOut)
	default:
	}
	return summary
}

// PartOf writes an amount beside the limit, with the unit once where they share it: "2 of 8 CPUs".
func PartOf(q *quota.Quota, amount limits.Amount) string {
	part, whole := q.Format(amount), q.Format(q.Limit)
	number, unit, _ := strings.Cut(part, " ")
	_, wholeUnit, _ := strings.Cut(whole, " ")
	if amount == 0 || strings.TrimSuffix(unit, "s") == strings.TrimSuffix(wholeUnit, "s") {
		part = number
	}
	return part + " of " + whole
}

// LimitTitle says in plain words what is limited: "CPU time", "GPUs at once", "time limit of a job".
func LimitTitle(k limits.Key) string {
	noun, plural := k.Resource.Noun(), k.Resource.Noun()+"s"
	switch k.Resource {
	case limits.Memory:
		plural = noun
	case limits.Billing:
		noun = "billing"
	}
	switch k.Kind {
	case limits.GrpTRESMins, limits.GrpWall, limits.Budget:
		return noun + " time"
	case limits.GrpTRESRunMins, limits.MaxTRESRunMinsPA, limits.MaxTRESRunMinsPU:
		return noun + " time that running jobs have left"
	case limits.GrpJobs, limits.MaxJobs, limits.MaxJobsPA, limits.MaxJobsPU:
		return "running jobs"
	case limits.GrpSubmitJobs, limits.MaxSubmitJobs, limits.MaxSubmitJobsPA, limits.MaxSubmitJobsPU:
		return "jobs in the queue"
	case limits.MaxWallPJ:
		return "time limit of a job"
	case limits.MaxTRESMinsPJ:
		return noun + " time of a job"
	case limits.MaxTRESPJ:
		return plural + " of a job"
	case limits.MaxTRESPN:
		return plural + " of a job on each node"
	case limits.MinTRESPJ:
		return plural + " of a job, at least"
	default:
		return plural + " at once"
	}
}
