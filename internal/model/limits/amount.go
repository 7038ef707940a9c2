package limits

import (
	"strconv"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Amount is a quantity in Slurm's own units: memory is MiB, and a limit on time is that many resource-minutes.
// Its Key says what it counts.
type Amount float64

// Seconds converts the amount of a limit on time.
func (a Amount) Seconds() units.Seconds { return units.Seconds(a * 60) }

// Bytes converts an amount of memory.
func (a Amount) Bytes() units.Bytes { return units.Bytes(a * Amount(units.MiB)) }

// Key names one limit of an association or QOS.
type Key struct {
	Kind     Kind
	Resource Resource
}

// Format writes an amount with its unit: "15.7 core-hours", "1 core-minute", "8 CPUs", "32 GiB".
func (k Key) Format(amount Amount) string {
	switch {
	case k.Kind == MaxWallPJ:
		return amount.Seconds().String()
	case k.Kind.IsTime():
		return k.formatTime(amount)
	case k.Resource == Memory:
		return amount.Bytes().String()
	}
	return units.Plural(int(amount), k.Resource.Noun())
}

func (k Key) formatTime(amount Amount) string {
	noun := k.Resource.Noun()
	switch k.Resource {
	case CPU:
		noun = "core"
	case Billing:
		noun = "billing"
	case Memory:
		noun, amount = "GiB", amount/1024
	}
	if amount > 0 && amount < 60 {
		return units.Plural(max(int(amount), 1), noun+"-minute")
	}
	// A quota is compared with its use, so it keeps a decimal for longer than other figures do.
	hours := float64(amount / 60)
	text := units.FormatNumber(hours)
	if hours >= 1 && hours < 100 {
		text = strings.TrimSuffix(strconv.FormatFloat(hours, 'f', 1, 64), ".0")
	}
	if text == "1" {
		return "1 " + noun + "-hour"
	}
	return text + " " + noun + "-hours"
}

// Of returns how much of the resource a job holds. It is unknown for a resource that job.Resources leaves out.
func (r Resource) Of(held job.Resources) units.Maybe[Amount] {
	count := func(n units.Maybe[int]) units.Maybe[Amount] { return units.KnownIf(Amount(n.Or(0)), n.IsKnown()) }
	switch r {
	case Jobs, Wall:
		return units.Known[Amount](1)
	case CPU:
		return count(held.CPUs)
	case Node:
		return count(held.Nodes)
	case Billing:
		return count(held.Billing)
	case GPU:
		return count(held.GPUs)
	case Memory:
		return units.KnownIf(Amount(held.Memory.Or(0)/units.MiB), held.Memory.IsKnown())
	}
	model, isGPU := r.GPUModel()
	if isGPU && model == held.GPUType {
		return count(held.GPUs)
	}
	return units.KnownIf[Amount](0, isGPU)
}

// GPUModel returns the model of a resource such as gres/gpu:a100.
func (r Resource) GPUModel() (model string, isOne bool) {
	return strings.CutPrefix(string(r), "gres/gpu:")
}

// In finds the resource in a list such as "cpu=4,mem=8G,license/matlab=1". One that is not listed is zero.
func (r Resource) In(list string) units.Maybe[Amount] {
	for pair := range strings.SplitSeq(list, ",") {
		if name, value, _ := strings.Cut(pair, "="); name == string(r) {
			return r.Parse(value)
		}
	}
	return units.KnownIf[Amount](0, list != "")
}

// Parse reads an amount of the resource as Slurm's commands write it: "8", "2K", or "3G" of memory.
func (r Resource) Parse(text string) units.Maybe[Amount] {
	if r == Memory {
		size, err := units.ParseBytes(text, units.MiB)
		return units.KnownIf(Amount(size/units.MiB), err == nil)
	}
	count, err := units.ParseCount(text)
	return units.KnownIf(Amount(count), err == nil)
}

// Allowance is a project's budget that is kept outside Slurm. Unlike Slurm's quotas it is a ledger: nothing decays.
type Allowance struct {
	Name string
	// Accounts pay for all the accounts below them too. Empty Partitions or QOSs mean any.
	Accounts, Partitions, QOSs []string
	Resource                   Resource
	Limit                      Amount
	// Period with no end starts afresh each year.
	Period units.Window
	// Leaders are the addresses that are told when it runs low.
	Leaders []string
}

// PeriodAt returns the period that holds now, or else the nearest.
func (a *Allowance) PeriodAt(now time.Time) units.Window {
	if !a.Period.Until.IsZero() {
		return a.Period
	}
	years := max(now.Year()-a.Period.Since.Year(), 0)
	if years > 0 && a.Period.Since.AddDate(years, 0, 0).After(now) {
		years--
	}
	return units.Window{Since: a.Period.Since.AddDate(years, 0, 0), Until: a.Period.Since.AddDate(years+1, 0, 0)}
}
