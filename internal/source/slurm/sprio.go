package slurm

import (
	"context"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sched"
)

// priorityFormat gives the raw id, the partition, and then each sched.Factor in order.
const priorityFormat = "%i|%r|%F|%A|%J|%P|%Q|%B|%T|%S|%N"

// Priorities returns the factors of each job in the partitions. Jobs that are held or not yet eligible have none.
func (c *Client) Priorities(ctx context.Context, partitions []string) (map[sched.PriorityKey]sched.Priority, error) {
	text, err := c.output(ctx, "sprio", "--noheader", "--format="+priorityFormat,
		"--partition="+strings.Join(partitions, ","))
	if err != nil {
		return nil, err
	}
	priorities := map[sched.PriorityKey]sched.Priority{}
	for _, cells := range rowsOf(text, strings.Count(priorityFormat, "|")+1) {
		var points sched.Priority
		for factor, cell := range cells[2:] {
			for item := range strings.SplitSeq(cell, ",") { // TRES is a list such as cpu=10,mem=3
				points[factor] += int(decimal[float64](strings.TrimSpace(item[strings.IndexByte(item, '=')+1:])).Or(0))
			}
		}
		points[sched.NiceFactor] *= -1
		raw := job.Number(queueCount(strings.TrimSpace(cells[0])).Or(0))
		priorities[sched.PriorityKey{Raw: raw, Partition: cells[1]}] = points
	}
	return priorities, nil
}
