package demo

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/sfit-hpc/sfit/internal/model/hostlist"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

func init() {
	programs["scontrol show node"] = (*Cluster).showNodes
	programs["sacctmgr show cluster"] = printing(Name + "\n")
	programs["sacctmgr show user"] = func(_ *Cluster, call call, out *strings.Builder) error {
		login := strings.TrimPrefix(call.words[2], "name=")
		if account, exists := accountOf[login]; exists && strings.HasSuffix(call.words[len(call.words)-1], "AdminLevel") {
			out.WriteString(login + "|None\n")
		} else if exists {
			fmt.Fprintf(out, "%s|%s|%s\n", Name, account, account)
		}
		return nil
	}
	programs["getent passwd"] = func(_ *Cluster, call call, out *strings.Builder) error {
		if _, exists := accountOf[call.words[1]]; exists {
			out.WriteString(call.words[1] + ":x:1000:1000:::\n")
		}
		return nil
	}
	programs["getent group"] = func(_ *Cluster, call call, out *strings.Builder) error {
		for i, login := range logins() {
			if gid := strconv.Itoa(firstGID + i); gid == call.words[1] {
				fmt.Fprintf(out, "%s:x:%s:\n", login, gid)
			}
		}
		return nil
	}
}

// Each user has a Unix group of the same name, numbered from firstGID in the order of logins.
const firstGID = 1000

var logins = sync.OnceValue(func() []string { return slices.Sorted(maps.Keys(accountOf)) })

// drainedNode was taken out of service shortly before the demo's start.
const drainedNode = "cn10"

func (c *Cluster) showNodes(_ call, out *strings.Builder) error {
	jobs := c.Unfinished()
	for _, p := range partitions {
		for number := 1; number <= p.nodes; number++ {
			name, busy, gpus, memory := p.nodeList(number, 1), 0, 0, units.Bytes(0)
			for _, j := range jobs {
				if hostlist.Contains(j.NodeList, name) {
					busy = min(busy+j.CPUs().Or(0)/j.Nodes().Or(1), p.cpus)
					gpus, memory = min(gpus+j.GPUs().Or(0), p.gpus), min(memory+j.MemoryPerNode().Or(0), p.memory)
				}
			}
			state, reason := "MIXED", ""
			switch busy {
			case 0:
				state = "IDLE"
			case p.cpus:
				state = "ALLOCATED"
			}
			if name == drainedNode {
				state += "+DRAIN"
				reason = fmt.Sprintf("   Reason=memory errors in DIMM B2 [root@%s]\n", epoch(Start.Add(-4*minute)))
			}
			fmt.Fprintf(out, "NodeName=%s\n   CPUAlloc=%d CPUTot=%d\n", name, busy, p.cpus)
			if p.gpus > 0 {
				fmt.Fprintf(out, "   Gres=gpu:%s:%d\n   GresUsed=gpu:%[1]s:%[3]d\n", gpuType, p.gpus, gpus)
			}
			fmt.Fprintf(out, "   State=%s\n   Partitions=%s\n", state, p.name)
			fmt.Fprintf(out, "   CfgTRES=cpu=%d,mem=%s,gres/gpu=%d\n   AllocTRES=cpu=%d,mem=%s,gres/gpu=%d\n%s\n",
				p.cpus, p.memory.Slurm(), p.gpus, busy, memory.Slurm(), gpus, reason)
		}
	}
	return nil
}
