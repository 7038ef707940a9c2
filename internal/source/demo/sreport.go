package demo

import (
	"fmt"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/units"
)

func init() {
	programs["sreport seconds cluster utilization"] = (*Cluster).utilization
	programs["sacctmgr show event"] = (*Cluster).events
	programs["sacctmgr show reservation"] = printing("")
}

// outage is a time in which some CPUs, and no GPUs, could not be used.
type outage struct {
	ago, length time.Duration
	cpus        int
	wasPlanned  bool
}

var outages = []outage{
	{19 * units.Day, 4 * units.Day, 64, false}, {9 * units.Day, 10 * hour, 128, true},
	{140 * units.Day, 6 * units.Day, 64, false},
}

// events has the outages that were not planned, each of one node.
func (*Cluster) events(_ call, out *strings.Builder) error {
	for _, o := range outages {
		if since := Start.Add(-o.ago); !o.wasPlanned {
			fmt.Fprintf(out, "cn09|%s|%s|DOWN|slurm(64030)|Not responding\n", epoch(since), epoch(since.Add(o.length)))
		}
	}
	fmt.Fprintf(out, "%s|%s|Unknown|DRAIN|root(0)|memory errors in DIMM B2\n", drainedNode, epoch(Start.Add(-4*minute)))
	return nil
}

func (c *Cluster) utilization(call call, out *strings.Builder) error {
	var w units.Window
	for _, word := range call.words {
		if epoch, found := strings.CutPrefix(word, "start=uts"); found {
			w.Since = units.ParseEpoch(epoch)
		} else if epoch, found := strings.CutPrefix(word, "end=uts"); found {
			w.Until = units.ParseEpoch(epoch)
		}
	}
	within := func(from, to time.Time) int64 {
		return max(min(to.Unix(), w.Until.Unix(), c.Now().Unix())-max(from.Unix(), w.Since.Unix()), 0)
	}
	out.WriteString("Cluster|TRES Name|Allocated|Down|PLND Down|Idle|Planned|Reported\n")
	for _, resource := range []string{"cpu", "gres/gpu"} {
		count := func(cpus, gpus int) int64 { return int64(map[string]int{"cpu": cpus, "gres/gpu": gpus}[resource]) }
		var reported, allocated, planned int64
		down := map[bool]int64{}
		for _, p := range partitions {
			reported += count(p.cpus, p.gpus) * int64(p.nodes) * within(Start.Add(-365*units.Day), c.Now())
		}
		for _, r := range allRuns() {
			if r.reason == "" {
				allocated += count(r.cpus, r.gpus) * within(r.start(), r.end())
				planned += count(r.cpus, 0) * within(r.submit, r.start())
			}
		}
		for _, o := range outages {
			down[o.wasPlanned] += count(o.cpus, 0) * within(Start.Add(-o.ago), Start.Add(o.length-o.ago))
		}
		free := max(reported-allocated-down[false]-down[true], 0)
		planned = min(planned, free)
		if reported > 0 {
			fmt.Fprintf(out, "%s|%s|%d|%d|%d|%d|%d|%d\n", Name, resource, allocated, down[false], down[true], free-planned,
				planned, reported)
		}
	}
	return nil
}
