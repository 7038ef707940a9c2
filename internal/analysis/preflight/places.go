package preflight

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/sbatch"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Asked returns the job's own partitions. A site's plugin may have chosen another than the job names.
func (c *Case) Asked() []string {
	named := strings.FieldsFunc(c.Request.Partition, func(r rune) bool { return r == ',' })
	if c.Trial != nil && c.Trial.Partition != "" && !slices.Contains(named, c.Trial.Partition) {
		return []string{c.Trial.Partition}
	}
	for _, p := range c.Facts.Partitions {
		if p.IsDefault && len(named) == 0 {
			return []string{p.Name}
		}
	}
	return named
}

// Others returns the partitions that are worth a trial of their own. Each trial costs the controller a request.
func (c *Case) Others() (names []string) {
	const most = 12
	asked := c.Asked()
	if len(asked) > 1 {
		names = slices.Clone(asked)
	}
	for _, p := range c.Facts.Partitions {
		isOpen := p.Settings["State"] == "UP" && p.Settings["Hidden"] != "YES"
		if isOpen && !slices.Contains(asked, p.Name) && !c.IsHeterogeneous {
			names = append(names, p.Name)
		}
	}
	return names[:min(len(names), most)]
}

// place judges the job in each partition. It can start if any of its own lets it.
func (c *Case) place(v *Verdict) {
	asked := c.Asked()
	var own []Problem
	for i, name := range asked {
		trial, hasOwn := c.Elsewhere[name]
		if !hasOwn {
			trial = *c.Trial
		}
		place, problems := c.judgeIn(name, &trial)
		place.IsAsked = true
		if i == 0 || firstStop(own) != nil && place.Obstacle == nil {
			own, v.Quotas = problems, c.spent(name, &trial)
		}
		if trial.Partition != "" || c.Facts.Partition(name).Settings != nil {
			v.Places = append(v.Places, place)
		}
	}
	if len(asked) == 0 || c.Trial.IsRefused() {
		_, own = c.judgeIn(cmp.Or(append(asked, "")...), c.Trial)
	}
	v.Problems = append(v.Problems, own...)
	v.Accepted = units.Known(!slices.ContainsFunc(own, func(p Problem) bool { return p.Effect == Refused }))
	for _, name := range slices.Sorted(maps.Keys(c.Elsewhere)) {
		trial := c.Elsewhere[name]
		isMoved := trial.Partition != "" && trial.Partition != name
		if !slices.Contains(asked, name) && !trial.IsBarred && !isMoved {
			place, _ := c.judgeIn(name, &trial)
			v.Places = append(v.Places, place)
		}
	}
}

func (c *Case) judgeIn(partition string, trial *sched.Trial) (Place, []Problem) {
	problems := slices.Concat(c.overPartition(c.Facts.Partition(partition)), c.overLimits(partition, trial))
	if trial.IsRefused() {
		problems = c.explainRefusal(partition, trial, problems)
	}
	place := Place{Partition: partition, Obstacle: firstStop(problems)}
	waits := slices.IndexFunc(problems, func(p Problem) bool { return p.delays(c.tasks().Count()) })
	if place.Obstacle == nil && waits >= 0 {
		place.Obstacle = &problems[waits]
	}
	if place.Obstacle == nil {
		place.Start = trial.Start
	}
	return place, problems
}

// delays reports whether Slurm's estimate of the start overlooks the problem.
func (p *Problem) delays(tasks int) bool {
	return p.Code != OverQuota || tasks == 0 && p.Quota.Policy.IsSafe || p.Bound == 0
}

// explainRefusal finds the figures behind a refusal. The trial also fails for a job that sbatch would accept and keep
// waiting: one beyond its partition's limits, or whose nodes are out of service.
func (c *Case) explainRefusal(partition string, trial *sched.Trial, found []Problem) []Problem {
	p := c.Facts.Partition(partition)
	causes := slices.Concat(c.unknownPartitions(), c.overArraySize(), c.overNodes(p))
	holds := c.Facts.Setting("EnforcePartLimits") == "NO" && trial.HasNoNodes
	if len(causes) == 0 && holds && len(c.overPartition(p)) > 0 {
		return found
	}
	if len(causes) == 0 && trial.HasNoNodes && c.isOnlyAway(p) {
		return append(found, Problem{Mistake: sbatch.Mistake{Code: NodesAway}, Effect: Warning, Partition: partition})
	}
	refusal := Problem{Mistake: sbatch.Mistake{Code: SlurmRefuses}, Effect: Refused, Said: trial.Refusal}
	return slices.Concat(causes, found, []Problem{refusal})
}
