package slurm

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Utilization returns how each resource's time was spent, over a closed window of whole hours.
func (c *Client) Utilization(ctx context.Context, w units.Window) ([]cluster.Utilization, error) {
	// These names mean the same in every release. "Planned" is planned-down time before 24.05, and the default columns
	// lack that time from 24.05.0 to 25.05.1. Without --local, fed_display merges a federation into one row.
	const format = "format=Cluster,TresName,Allocated,Down,PlannedDown,Idle,Reserved,Reported"
	args := []string{"--parsable2", "--local", "-t", "seconds", "--tres=ALL", "cluster", "utilization", format}
	command := Command{Name: "sreport", Args: append(args, windowWords(w)...)}
	if c.Cluster != "" {
		command.Args = append(command.Args, "clusters="+c.Cluster)
	}
	var text strings.Builder
	if err := c.runPatiently(ctx, command, &text); err != nil {
		return nil, err
	}
	return parseUtilization(text.String())
}

func windowWords(w units.Window) []string {
	const earliest = 1_000_000 // Slurm takes no smaller epoch
	return []string{fmt.Sprintf("start=uts%d", max(w.Since.Unix(), earliest)), fmt.Sprintf("end=uts%d", w.Until.Unix())}
}

func parseUtilization(text string) ([]cluster.Utilization, error) {
	const width = 8
	rows := rowsOf(text, width)
	if len(rows) == 0 {
		return nil, nil
	}
	var all []cluster.Utilization
	for _, cells := range rows[1:] {
		u := cluster.Utilization{Cluster: cells[0], Resource: cells[1]}
		places := map[string]*units.Seconds{
			"Allocated": &u.Allocated, "Down": &u.Down, "PLND Down": &u.PlannedDown, "Idle": &u.Idle,
			"Planned": &u.Planned, "Reported": &u.Reported,
		}
		for i := 2; i < width; i++ {
			header := strings.Replace(rows[0][i], "Reserved", "Planned", 1) // 20.11's word
			seconds, err := strconv.ParseUint(cells[i], 10, 64)
			if err != nil || places[header] == nil {
				return nil, fmt.Errorf("sreport printed %q under %q, which sfit cannot read", cells[i], rows[0][i])
			}
			*places[header] = units.Seconds(seconds)
			delete(places, header) // a column that comes twice has taken another's place
		}
		all = append(all, u)
	}
	return all, nil
}

// HasReservations reports whether any reservation overlaps a closed window.
func (c *Client) HasReservations(ctx context.Context, w units.Window) (bool, error) {
	conditions := windowWords(w)
	if c.Cluster != "" {
		conditions = append(conditions, "clusters="+c.Cluster)
	}
	rows, err := c.listing(ctx, "reservation", []string{"Cluster", "Name"}, conditions...)
	return len(rows) > 0, err
}

// Charges returns the CPU time of each user in each account, over a closed window of whole hours. It has the time of
// jobs that were purged, and of accounts that were deleted.
func (c *Client) Charges(ctx context.Context, w units.Window) ([]cluster.Charge, error) {
	args := []string{
		"--parsable2", "--noheader", "--local", "-t", "seconds", "--tres=cpu", "cluster", "AccountUtilizationByUser",
		"format=Account,Login,Used",
	}
	command := Command{Name: "sreport", Args: append(args, windowWords(w)...)}
	if c.Cluster != "" {
		command.Args = append(command.Args, "clusters="+c.Cluster)
	}
	var text strings.Builder
	if err := c.runPatiently(ctx, command, &text); err != nil {
		return nil, err
	}
	var charges []cluster.Charge
	for _, cells := range rowsOf(text.String(), 3) {
		seconds, err := strconv.ParseUint(cells[2], 10, 64)
		if err != nil {
			return nil, fmt.Errorf("sreport printed %q under Used, which sfit cannot read", cells[2])
		}
		if cells[1] != "" { // an account's own row sums its users and the accounts under it
			charges = append(charges, cluster.Charge{Account: cells[0], User: cells[1], CPU: units.Seconds(seconds)})
		}
	}
	return charges, nil
}
