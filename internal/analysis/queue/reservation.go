package queue

import (
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/hostlist"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

func (q *inquiry) reserved() {
	at := slices.IndexFunc(q.Reservations, func(r sched.Reservation) bool { return r.Name == q.Reservation })
	if at < 0 {
		q.say("It waits for its reservation, %s, which sfit cannot see.", q.Reservation)
		q.Outlook = "It can start once that reservation has begun."
		return
	}
	r := q.Reservations[at]
	switch room := r.End.Sub(q.Now); {
	case r.Start.After(q.Now):
		q.say("It is to run in reservation %s (nodes %s), which begins at %s and ends at %s.", r.Name, r.Nodes, q.moment(r.Start), units.FormatTime(r.End))
		q.willStart(" once the reservation has begun")
	case room <= 0:
		q.say("It was to run in reservation %s, which ended at %s.", r.Name, units.FormatTime(r.End))
		q.willNotStart()
	default:
		q.say("It is to run in reservation %s (nodes %s), which has no room for it now, and ends at %s.", r.Name, r.Nodes, q.moment(r.End))
		q.Outlook = "It will start if room comes free before then."
	}
	q.suggest("Let it queue for ordinary nodes instead", q.update("ReservationName", ""))
}

// reservationInTheWay returns the first reservation on the job's nodes that it would run into if it started now.
func (q *inquiry) reservationInTheWay(nodes string, onlyMaintenance bool) *sched.Reservation {
	var first *sched.Reservation
	for i := range q.Reservations {
		r := &q.Reservations[i]
		overlaps := r.End.After(q.Now) && (!q.TimeLimit.IsKnown() || r.Start.Before(q.Now.Add(q.TimeLimit.Or(0))))
		if overlaps && r.Name != q.Reservation && (r.IsMaintenance || !onlyMaintenance) && (first == nil || r.Start.Before(first.Start)) &&
			shareNodes(r.Nodes, nodes) {
			first = r
		}
	}
	return first
}

func shareNodes(first, second string) bool {
	names, err := hostlist.Expand(first)
	return err == nil && slices.ContainsFunc(names, func(name string) bool { return hostlist.Contains(second, name) })
}

func (q *inquiry) sayReservation(r *sched.Reservation) {
	purpose := "reserved"
	if r.IsMaintenance {
		purpose = "reserved for maintenance"
	}
	if !r.Start.After(q.Now) {
		q.say("Nodes %s are %s (%s) until %s.", r.Nodes, purpose, r.Name, q.moment(r.End))
		return
	}
	limit := "With no time limit"
	if words := q.LimitWords(); words != "" {
		limit = "With its time limit of " + words
	}
	q.say("Nodes %s are %s (%s) from %s until %s. %s, the job would not end before that begins.",
		r.Nodes, purpose, r.Name, q.moment(r.Start), units.FormatTime(r.End), limit)
	// The margin is the time to read this, run the command, and be scheduled.
	const margin = 5 * time.Minute
	q.suggestTime(r.Start.Sub(q.Now)-margin, "still ends before it")
}
