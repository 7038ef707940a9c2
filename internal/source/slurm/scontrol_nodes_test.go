package slurm

import (
	"fmt"
	"slices"
	"testing"
)

func TestNodeStatuses(t *testing.T) {
	const text = `NodeName=n1 Arch=x86_64
   CPUAlloc=1 CPUEfctv=8 CPUTot=8 CPULoad=0.58
   State=MIXED+DRAIN ThreadsPerCore=1
   Partitions=cpu,long 
   Reason=State=IDLE [x@1] [root@1798202952]
          NodeName=n9
   Comment=State=DOWN

NodeName=n2
   State=DOWN*+DRAIN ThreadsPerCore=1
   Reason=Not responding
`
	var got []string
	for _, n := range parseNodeStatuses(text) {
		got = append(got, fmt.Sprintf("%s %s %v %v %d %q %s %v",
			n.Name, n.State(), n.Flags, n.Partitions, n.CPUs.Or(-1), n.Reason, n.SetBy, n.Since.IsZero()))
	}
	want := []string{
		`n1 draining [DRAIN] [cpu long] 8 "State=IDLE [x@1]\nNodeName=n9" root false`,
		`n2 down [DRAIN NOT_RESPONDING] [] -1 "Not responding"  true`,
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestWhatANodeKeepsForItself(t *testing.T) {
	nodes := parseNodeStatuses(`NodeName=n2 CoresPerSocket=1
   CPUAlloc=0 CPUEfctv=6 CPUTot=8 CPULoad=N/A
   CoreSpecCount=2 MemSpecLimit=2000
NodeName=older
   CPUAlloc=0 CPUTot=8 CPULoad=N/A
`)
	if nodes[0].CPUs.Or(0) != 6 || nodes[0].SystemMemory.Slurm() != "2000M" || nodes[1].CPUs.Or(0) != 8 ||
		nodes[1].SystemMemory != 0 {
		t.Errorf("got %+v", nodes)
	}
}
