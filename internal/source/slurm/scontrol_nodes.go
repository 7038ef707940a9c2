package slurm

import (
	"context"
	"regexp"
	"strings"
	"sync"

	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/sacct"
)

// NodeStatuses returns the state of every node.
func (c *Client) NodeStatuses(ctx context.Context) ([]cluster.NodeStatus, error) {
	text, err := c.output(ctx, "scontrol", "--all", "--details", "show", "node")
	return parseNodeStatuses(text), err
}

// reasonSetter follows the first line of a reason. Further lines are indented under it.
var reasonSetter = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(` \[([^\[\] ]+)@(\d+)\]$`)
})

const (
	reasonStart  = "   Reason="
	reasonIndent = "          "
)

func parseNodeStatuses(text string) []cluster.NodeStatus {
	var nodes []cluster.NodeStatus
	inReason := false
	for line := range strings.SplitSeq(text, "\n") {
		if strings.HasPrefix(line, "NodeName=") {
			nodes = append(nodes, cluster.NodeStatus{})
		} else if len(nodes) == 0 {
			continue
		}
		node := &nodes[len(nodes)-1]
		if more, continues := strings.CutPrefix(line, reasonIndent); continues && inReason {
			node.Reason += "\n" + more
			continue
		}
		var reason string
		reason, inReason = strings.CutPrefix(line, reasonStart)
		if inReason {
			if setter := reasonSetter().FindStringSubmatch(reason); setter != nil {
				reason, node.SetBy, node.Since = strings.TrimSuffix(reason, setter[0]), setter[1], units.ParseEpoch(setter[2])
			}
			node.Reason = reason
			continue
		}
		readNodeSettings(node, line)
	}
	return nodes
}

// readNodeSettings knows lines by their first key, since others hold free text that may look like any setting.
func readNodeSettings(node *cluster.NodeStatus, line string) {
	pairs := strings.Fields(line)
	if len(pairs) == 0 {
		return
	}
	switch key, value, _ := strings.Cut(pairs[0], "="); {
	case key == "NodeName" && node.Name == "":
		node.Name = value
	case key == "Partitions" && node.Partitions == nil:
		node.Partitions = strings.Split(value, ",")
	case key == "Gres" && node.Base == "":
		node.GPUModels = parseGPUs(value)
	case key == "GresUsed" && node.Base == "":
		takeGPUs(node.GPUModels, value)
	case key == "AvailableFeatures" && node.Base == "":
		node.Features = strings.Split(value, ",")
	case key == "State" && node.Base == "":
		node.Base, node.Flags = parseNodeState(value)
	case key == "CfgTRES" && !node.Memory.IsKnown():
		if all, err := sacct.ParseResources(value); err == nil {
			node.Memory, node.GPUs = all.Memory, units.NonZero(all.GPUs.Or(0))
		}
	case key == "AllocTRES" && !node.AllocatedMemory.IsKnown():
		if held, err := sacct.ParseResources(value); err == nil { // an idle node's list is empty
			node.AllocatedMemory = units.Known(held.Memory.Or(0))
			node.AllocatedGPUs = units.KnownIf(held.GPUs.Or(0), node.GPUs.IsKnown())
		}
	case key == "CPUAlloc" && !node.CPUs.IsKnown():
		node.AllocatedCPUs = queueCount(value)
		node.CPUs = queueCount(valueIn(pairs, "CPUEfctv")).Else(queueCount(valueIn(pairs, "CPUTot")))
	case node.Base == "" && (key == "CoreSpecCount" || key == "CPUSpecList" || key == "MemSpecLimit"):
		node.SystemMemory = mebibytes(valueIn(pairs, "MemSpecLimit")).Or(0)
	}
}

func valueIn(pairs []string, key string) string {
	for _, pair := range pairs {
		if value, found := strings.CutPrefix(pair, key+"="); found {
			return value
		}
	}
	return ""
}

// nodeMarks are how 20.11 writes the flags that later releases spell out.
var nodeMarks = map[rune]string{
	'*': "NOT_RESPONDING", '#': "POWERING_UP", '%': "POWERING_DOWN", '~': "POWERED_DOWN", '$': "MAINTENANCE",
	'@': "REBOOT_REQUESTED",
}

func parseNodeState(text string) (base string, flags []string) {
	var marked []string
	words := strings.Split(strings.Map(func(r rune) rune {
		if flag, isMark := nodeMarks[r]; isMark {
			marked = append(marked, flag)
			return -1
		}
		return r
	}, text), "+")
	return words[0], append(words[1:], marked...)
}
