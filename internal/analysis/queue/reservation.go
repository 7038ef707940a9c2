package queue

import (
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/hostlist"
	"github.com/sfit-hpc/sfit/internal/model/sched"
)

func (q *inquiry) reserved() {
	at := slices.IndexFunc(q.Reservations, func(r sched.Reservation) bool { return r.Name == q.Reservation })
	if at < 0 {
		q.Outlook = IfReservationBegins
		return
	}
	q.Booked = &q.Reservations[at]
	switch {
	case q.Booked.Start.After(q.Now):
		q.Outlook = AfterReservationBegins
	case q.Booked.End.After(q.Now):
		q.Outlook = IfReservationHasRoom
	default:
		q.Outlook = Never
	}
	q.suggestUpdate(UseOrdinaryNodes, "ReservationName", "")
}

// findReservationInTheWay finds the first on the job's nodes that it would run into if it started now.
func (q *inquiry) findReservationInTheWay(onlyMaintenance bool) {
	for i := range q.Reservations {
		r := &q.Reservations[i]
		overlaps := r.End.After(q.Now) && (!q.TimeLimit.IsKnown() || r.Start.Before(q.Now.Add(q.TimeLimit.Or(0))))
		counts := r.Name != q.Reservation && (r.IsMaintenance || !onlyMaintenance)
		isFirst := q.InTheWay == nil || r.Start.Before(q.InTheWay.Start)
		if overlaps && counts && isFirst && shareNodes(r.Nodes, q.candidates()) {
			q.InTheWay = r
		}
	}
	// The margin is the time to read this, run the command, and be scheduled.
	const margin = 5 * time.Minute
	if q.InTheWay != nil {
		q.suggestTime(ShortenToEndBefore, q.InTheWay.Start.Sub(q.Now)-margin)
	}
}

func shareNodes(first, second string) bool {
	names, err := hostlist.Expand(first)
	return err == nil && slices.ContainsFunc(names, func(name string) bool { return hostlist.Contains(second, name) })
}
