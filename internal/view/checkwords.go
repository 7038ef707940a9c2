package view

import (
	"fmt"
	"strings"

	"github.com/sfit-hpc/sfit/internal/analysis/preflight"
	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/model/sbatch"
	"github.com/sfit-hpc/sfit/internal/view/why"
)

// mistakeWords has what is wrong and what to do, with {} for what was written. With no remedy, it is the mistake's fix.
var mistakeWords = map[sbatch.Code]struct{ text, remedy string }{
	sbatch.NoShebang: {"The script does not start with #!.", "Make `#!/bin/bash` its very first line."},
	sbatch.ByteOrderMark: {"An invisible byte order mark stands before #!.",
		"Run `dos2unix {script}`, or save it as UTF-8 without BOM."},
	sbatch.DOSLineEnds: {"The script has Windows line ends.", "Run `dos2unix {script}`."},
	sbatch.AfterCommand: {"sbatch ignores `{}`, since a command comes before it.",
		"Move it above the first command."},
	sbatch.BadDirective: {"sbatch ignores `{}`, since the line does not start with #SBATCH.", ""},
	sbatch.OpenQuote:    {"A quote is not closed in `{}`.", "Close it."},
	sbatch.StrayWord: {"`{}` is not an option.",
		"Put a value with spaces in quotes, and start a comment with #."},
	sbatch.SpacedEquals: {"`{}` has a space beside its = sign.", ""},
	sbatch.WrongDash:    {"`{}` starts with a long dash, as word processors write it.", ""},
	sbatch.SingleDash:   {"`{}` has one dash, so sbatch takes it for another option.", ""},
	sbatch.Misspelt:     {"sbatch has no option `{}`.", ""},
	sbatch.UnknownOption: {"`{}` is not one of sbatch's own options.",
		"Remove it, unless your site adds it: `sbatch --help` lists them all."},
	sbatch.BadValue: {"sbatch cannot read the value of `{}`.",
		"Write a count as 4, a size as 16G, and a time as 2:30:00 or 1-12:00:00."},
	sbatch.ShellVariable: {"sbatch does not replace the variable in `{}`.",
		"Write the value itself, or give the option on the command line. In a file's name, %j is the job's id."},
	sbatch.MemoryFraction:  {"sbatch takes only whole numbers, and not `{}`.", ""},
	sbatch.MemoryUnit:      {"`{}` has no unit, so it means megabytes.", ""},
	sbatch.NoWorkingFolder: {"The working folder {} does not exist on this host.", "Create it, or correct --chdir."},
	sbatch.NoOutputFolder: {"The folder {} does not exist. Before Slurm 23.02, the job then fails with no output.",
		"Create it before you submit, or name another. A folder cannot be named for the job's id."},
	sbatch.OutputIsAFolder: {"{} is a folder, so the job would fail with no output.",
		"Add a file's name, such as %x-%j.out."},
	sbatch.OutputUnwritable: {"You may not write in {}, so the job would fail with no output.", "Name another folder."},
}

func problemWords(p *preflight.Problem, script string) (text, remedy string) {
	words, isMistake := mistakeWords[p.Code]
	switch {
	case p.Code == sbatch.ConflictingPair && p.Other.Line > 0:
		return fmt.Sprintf("`%s` cannot be used with `%s` on line %d.", p.Written, p.Other, p.Other.Line), "Keep one."
	case p.Code == sbatch.ConflictingPair:
		return fmt.Sprintf("`%s` cannot be used with `%s`.", p.Written, p.Other), "Keep one."
	case !isMistake:
		return boundWords(p)
	}
	fill := strings.NewReplacer("{}", p.Written, "{script}", script)
	if words.remedy == "" || p.Code == sbatch.BadValue && p.Fix != "" {
		return fill.Replace(words.text), "Write `" + p.Fix + "`."
	}
	return fill.Replace(words.text), fill.Replace(words.remedy)
}

func boundWords(p *preflight.Problem) (text, remedy string) {
	const less = "Ask for less, or choose another partition."
	asked, bound := p.Key.Format(p.Asked), p.Key.Format(p.Bound)
	switch p.Code {
	case preflight.NoSuchPartition:
		return fmt.Sprintf("There is no partition %q.", p.Partition), "Choose from " + strings.Join(p.Choices, ", ") + "."
	case preflight.PartitionDown:
		return fmt.Sprintf("Partition %s is down, so the job would wait until it is up again.", p.Partition), ""
	case preflight.NodesAway:
		return fmt.Sprintf("The nodes that it needs in partition %s are out of service or reserved, so it would wait.",
			p.Partition), "`sfit free` shows what is free."
	case preflight.OverMaxTime:
		return fmt.Sprintf("It asks for %s, but partition %s allows %s.", asked, p.Partition, bound),
			fmt.Sprintf("Write `--time=%s`, or choose another partition.", p.Bound.Seconds().Clock())
	case preflight.OverMaxNodes, preflight.OverPartition:
		return fmt.Sprintf("It asks for %s, but a job in partition %s can have %s.", asked, p.Partition, bound), less
	case preflight.UnderMinNodes:
		return fmt.Sprintf("It asks for %s, but partition %s takes only jobs of %s or more.", asked, p.Partition, bound),
			"Choose another partition."
	case preflight.OverNode:
		if p.Bound == 0 {
			return fmt.Sprintf("Partition %s has no GPUs.", p.Partition), "Choose one that has: `sfit free` lists them."
		}
		return fmt.Sprintf("It needs %s on one node, but the most in partition %s is %s.", asked, p.Partition, bound), less
	case preflight.OverArraySize:
		return fmt.Sprintf("The array goes up to index %.0f, but this cluster allows %.0f.", p.Asked, p.Bound),
			"Split it into several arrays, and add an offset to the index in the script."
	case preflight.OverLimit:
		return limitWords(p, asked, bound), "Change the request. `sfit quota` lists your limits."
	case preflight.OverQuota:
		return quotaWords(p, asked, bound), "Ask for less time or fewer resources. `sfit quota` shows what is left."
	}
	return "Slurm answers: " + strings.TrimRight(strings.Join(p.Said, "; "), ".") + ".", ""
}

func limitWords(p *preflight.Problem, asked, bound string) string {
	owner, setting := why.LimitOwner(p.Quota), why.LimitSetting(p.Quota)
	switch {
	case p.Key.Kind == limits.MinTRESPJ:
		return fmt.Sprintf("It asks for %s, but %s takes only jobs with at least %s (%s).", asked, owner, bound, setting)
	case p.Effect == preflight.Refused:
		return fmt.Sprintf("It adds %s to the queue, but %s has room for %s (%s).", asked, owner, bound, setting)
	}
	return fmt.Sprintf("It asks for %s, but the limit of %s is %s (%s).", asked, owner, bound, setting)
}

func quotaWords(p *preflight.Problem, asked, bound string) string {
	text := fmt.Sprintf("It could use %s, but the quota of %s has %s left.", asked, why.LimitOwner(p.Quota), bound)
	if p.Asked == 0 {
		text = fmt.Sprintf("The quota of %s has nothing left.", why.LimitOwner(p.Quota))
	}
	switch {
	case p.Effect != preflight.Warning:
		return text
	case p.Quota.Policy.IsSafe:
		return text + " Slurm holds a job until all of it fits."
	}
	return text + " Slurm ends running jobs when the quota is spent."
}

// obstacleWords says in a cell why a job would not start in a partition.
func obstacleWords(p *preflight.Problem) string {
	bound := p.Key.Format(p.Bound)
	switch p.Code {
	case preflight.OverMaxTime, preflight.OverMaxNodes, preflight.OverPartition:
		return "never: at most " + bound
	case preflight.UnderMinNodes:
		return "never: at least " + bound
	case preflight.OverNode:
		if p.Bound == 0 {
			return "never: it has no GPUs"
		}
		return "never: at most " + bound + " on a node"
	case preflight.PartitionDown:
		return "when the partition is up again"
	case preflight.NodesAway:
		return "when its nodes are available again"
	case preflight.OverQuota:
		return "only when the quota has room"
	case preflight.OverLimit:
		return "never: a limit of " + why.LimitOwner(p.Quota)
	case preflight.SlurmRefuses:
		return "never: " + p.Said[len(p.Said)-1]
	}
	return "never"
}
