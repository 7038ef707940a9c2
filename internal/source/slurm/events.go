package slurm

import (
	"context"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Outages returns those of a cluster's nodes that overlap a closed window.
func (c *Client) Outages(ctx context.Context, name string, w units.Window) ([]cluster.Outage, error) {
	const reasonAt = 5 // the last, since it may hold bars
	words := append([]string{"event", "event=node"}, windowWords(w)...)
	if name != "" {
		words = append(words, "clusters="+name)
	}
	rows, err := c.managerRows(ctx, append(words, "format=NodeName,TimeStart,TimeEnd,State,User,Reason")...)
	var outages []cluster.Outage
	for _, cells := range rows {
		if len(cells) <= reasonAt || units.ParseEpoch(cells[1]).IsZero() {
			continue // a further line of a reason
		}
		setBy, _ := cutNumber(cells[4])
		outages = append(outages, cluster.Outage{
			Node: cells[0], Window: units.Window{Since: units.ParseEpoch(cells[1]), Until: units.ParseEpoch(cells[2])},
			State: cells[3], SetBy: setBy, Reason: strings.Join(cells[reasonAt:], "|"),
		})
	}
	return outages, err
}
