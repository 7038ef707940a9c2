package demo

import (
	"fmt"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/model/money"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

func init() {
	programs["scontrol show assoc_mgr"] = (*Cluster).assocMgr
	programs["sacctmgr show qos"] = printing("normal||1.000000|gres/gpu=4|200||||\ngrant|NoDecay|1.000000||||||\n")
	programs["sacctmgr show qos withdeleted"] = printing("grant\nnormal\n")
	programs["scontrol show reservation"] = printing("No reservations in the system\n")
	programs["scontrol show licenses"] = printing("No licenses configured in Slurm.\n")
}

// Budgets returns the made-up allowance that stands in for those of the settings.
func Budgets() []limits.Allowance {
	start := time.Date(2025, time.July, 1, 0, 0, 0, 0, time.Local)
	return []limits.Allowance{{
		Name: "genome atlas", Accounts: []string{"bio"}, Resource: limits.CPU, Limit: 150_000 * 60,
		Period: units.Window{Since: start},
	}}
}

// Tariff returns the made-up rates that stand in for those of the settings.
func Tariff() money.Tariff {
	first := time.Date(2025, time.January, 1, 0, 0, 0, 0, time.Local)
	return money.Tariff{Currency: "EUR", Rates: []money.Rate{
		{Resource: limits.CPU, From: first, PerHour: big.NewRat(2, 100)},
		{Resource: limits.GPU, From: first, PerHour: big.NewRat(90, 100)},
		{Resource: limits.CPU, From: first.AddDate(1, 1, 14), PerHour: big.NewRat(25, 1000)},
	}}
}

// groupLimits has the accounts' limits: CPUs at once, and decaying CPU- and GPU-minutes.
var groupLimits = map[string]struct{ cpus, cpuMinutes, gpuMinutes string }{
	"bio":  {"256", "900000", "N"},
	"life": {"512", "N", "N"},
}

// load is what some jobs hold, have used and have booked.
type load struct {
	running, cpus, gpus                          int
	cpuMinutes, gpuMinutes, cpuBooked, gpuBooked float64
}

func (c *Cluster) loadOf(counts func(*run) bool) load {
	var l load
	now, runs := c.Now(), allRuns()
	for i := range runs {
		r := &runs[i]
		if !counts(r) {
			continue
		}
		minutes := r.decayed(now) / 60
		l.cpuMinutes, l.gpuMinutes = l.cpuMinutes+minutes*float64(r.cpus), l.gpuMinutes+minutes*float64(r.gpus)
		if r.reason == "" && !now.Before(r.start()) && !r.hasEnded(now) {
			left := max(r.limit-now.Sub(r.start()), 0).Minutes()
			l.running, l.cpus, l.gpus = l.running+1, l.cpus+r.cpus, l.gpus+r.gpus
			l.cpuBooked, l.gpuBooked = l.cpuBooked+left*float64(r.cpus), l.gpuBooked+left*float64(r.gpus)
		}
	}
	return l
}

func (c *Cluster) assocMgr(call call, out *strings.Builder) error {
	users := strings.Split(wordValue(call, "users"), ",")
	out.WriteString("Current Association Manager state\n\nAssociation Records\n\n")
	c.printAssociation(out, fairTree(), users)
	// The grant was spent before the made-up history begins.
	out.WriteString("\nQOS Records\n\nQOS=grant(2)\n    GrpTRESMins=cpu=1200000(1104000)\n    GrpTRESRunMins=cpu=N(0)\n")
	out.WriteString("QOS=normal(1)\n    MaxWallPJ=10080\n    User Limits\n")
	for uid, user := range fairTree().usersInOrder() {
		l := c.loadOf(func(r *run) bool { return r.user == user.user })
		fmt.Fprintf(out, "      %s(%d)\n        MaxJobsPU=200(%d)\n        MaxTRESPU=cpu=N(%d),gres/gpu=4(%d)\n",
			user.user, 1001+uid, l.running, l.cpus, l.gpus)
	}
	return nil
}

func (c *Cluster) printAssociation(out *strings.Builder, h *holder, users []string) {
	if h.user != "" && !slices.Contains(users, h.user) {
		return
	}
	parent := ""
	if h.user == "" && h.parent != nil {
		parent = h.parent.account + "(1)"
	}
	fmt.Fprintf(out,
		"ClusterName=%s Account=%s UserName=%s Partition= Priority=0 ID=1\n    ParentAccount=%s Lineage=/ DefAssoc=No\n",
		Name, h.account, h.user, parent)
	if limits, found := groupLimits[h.account]; found && h.user == "" {
		members := h.usersInOrder()
		l := c.loadOf(func(r *run) bool {
			return slices.ContainsFunc(members, func(m *holder) bool { return m.user == r.user })
		})
		fmt.Fprintf(out, "    GrpTRES=cpu=%s(%d),gres/gpu=N(%d)\n", limits.cpus, l.cpus, l.gpus)
		fmt.Fprintf(out, "    GrpTRESMins=cpu=%s(%.0f),gres/gpu=%s(%.0f)\n",
			limits.cpuMinutes, l.cpuMinutes, limits.gpuMinutes, l.gpuMinutes)
		fmt.Fprintf(out, "    GrpTRESRunMins=cpu=N(%.0f),gres/gpu=N(%.0f)\n", l.cpuBooked, l.gpuBooked)
	}
	for _, child := range h.children {
		c.printAssociation(out, child, users)
	}
}

// wordValue returns the value of an argument such as users=ana.
func wordValue(call call, name string) string {
	for _, word := range call.words {
		if value, found := strings.CutPrefix(word, name+"="); found {
			return value
		}
	}
	return ""
}
