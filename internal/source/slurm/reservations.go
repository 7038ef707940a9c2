package slurm

import (
	"context"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Reservations returns those that the caller may see.
func (c *Client) Reservations(ctx context.Context) ([]sched.Reservation, error) {
	text, err := c.output(ctx, "scontrol", "--oneliner", "show", "reservation")
	var reservations []sched.Reservation
	for _, r := range settingLines(text, "ReservationName") {
		reservations = append(reservations, sched.Reservation{
			Name: r["ReservationName"], Nodes: strings.TrimPrefix(r["Nodes"], "(null)"), Start: units.ParseEpoch(r["StartTime"]),
			End: units.ParseEpoch(r["EndTime"]), CPUs: units.NonZero(int(limits.CPU.In(r["TRES"]).Or(0))),
			IsMaintenance: slices.Contains(strings.Split(r["Flags"], ","), "MAINT"),
		})
	}
	return reservations, err
}

// Licences returns the cluster's licences.
func (c *Client) Licences(ctx context.Context) ([]sched.Licence, error) {
	text, err := c.output(ctx, "scontrol", "--oneliner", "show", "licenses")
	var licences []sched.Licence
	for _, l := range settingLines(text, "LicenseName") {
		if total, free := queueCount(l["Total"]), queueCount(l["Free"]); total.IsKnown() && free.IsKnown() {
			licences = append(licences, sched.Licence{Name: l["LicenseName"], Total: total.Or(0), Free: free.Or(0)})
		}
	}
	return licences, err
}

// settingLines reads the lines of Key=value words that start with a key. The first of a repeated key counts,
// since a comment at the end may hold anything.
func settingLines(text, first string) []map[string]string {
	var records []map[string]string
	for line := range strings.Lines(text) {
		if !strings.HasPrefix(line, first+"=") {
			continue
		}
		record := map[string]string{}
		for _, word := range slices.Backward(strings.Fields(line)) {
			key, value, _ := strings.Cut(word, "=")
			record[key] = value
		}
		records = append(records, record)
	}
	return records
}
