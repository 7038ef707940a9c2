package history

import (
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/source/sacct"
)

// saveCommand saves everything that sfit's figures need, on every release of Slurm.
const saveCommand = "sacct -P -D --noconvert -S now-30days -o JobID,JobIDRaw,JobName,User,Account,Partition,QOS," +
	"State,ExitCode,Submit,Eligible,Start,End,Elapsed,Timelimit,NNodes,AllocCPUS,NTasks,ReqMem,ReqTRES,AllocTRES," +
	"TotalCPU,MaxRSS,AveRSS,TRESUsageInTot,TRESUsageInMax,NodeList"

// Few files have GPUs in them, and a figure of those that is unknown shows as such.
const gpus = "GPUs"

// Subjects are the kinds of figure that a question is about.
type Subjects uint8

// The subjects.
const (
	Hours Subjects = 1 << iota
	Use
	Waits
	Endings
)

// figureNeeds lists, for each figure, the columns of which it needs one.
var figureNeeds = []struct {
	figure  string
	subject Subjects
	ofSteps bool
	columns []string
}{
	{"state", Endings, false, []string{"State"}},
	{"run time", Hours, false, []string{"Elapsed", "ElapsedRaw", "End"}},
	{"time limit", Endings, false, []string{"Timelimit", "TimelimitRaw"}},
	{"wait", Waits, false, []string{"Start"}},
	{"wait", Waits, false, []string{"Submit", "Eligible"}},
	{"CPUs", Hours, false, []string{"AllocCPUS", "AllocTRES", "ReqCPUS", "ReqTRES"}},
	{"memory allocated", Use, false, []string{"ReqMem", "AllocTRES", "ReqTRES"}},
	{gpus, Hours, false, []string{"AllocTRES", "ReqTRES"}},
	{"CPU use", Use, true, []string{"TotalCPU", "TRESUsageInTot", "UserCPU", "AveCPU"}},
	{"memory use", Use, true, []string{"MaxRSS", "TRESUsageInTot", "TRESUsageInMax"}},
}

// describeGaps says which figures a file cannot give, and how to save one that can. It is empty if there are none.
func describeGaps(report *sacct.Report, allocationsOnly bool, notes *Notes) string {
	isVerbose := notes.Verbose()
	var columns, figures, gaps []string
	for _, need := range figureNeeds {
		isWanted := notes.bearsOn(need.subject) && (need.figure != gpus || isVerbose)
		if !isWanted || report.Has(need.columns...) || need.ofSteps && allocationsOnly {
			continue
		}
		columns, figures = append(columns, need.columns[0]), slices.Compact(append(figures, need.figure))
	}
	if len(columns) > 0 {
		lacks := "lacks "
		if len(report.Headers) > 1 {
			lacks = "has a part that lacks "
		}
		gaps = append(gaps, lacks+strings.Join(columns, ", ")+", so these are unknown: "+strings.Join(figures, ", "))
	}
	if report.Steps == 0 && report.Started > 0 && !allocationsOnly && notes.bearsOn(Use) {
		gaps = append(gaps, "has no rows of steps, where Slurm records use (sacct -X leaves them out)")
	}
	if len(report.Cut) > 0 {
		gaps = append(gaps, "has values that sacct cut short with + in "+strings.Join(report.Cut, ", "))
	}
	if len(gaps) == 0 {
		return ""
	} else if !isVerbose {
		return strings.Join(gaps, "; it also ") + ". --verbose shows how to save a complete file."
	}
	return strings.Join(gaps, "; it also ") + ". This saves all that sfit needs:\n  " + saveCommand
}
