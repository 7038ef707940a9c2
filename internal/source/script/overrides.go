package script

import (
	"os"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/sbatch"
)

// warnOfOtherDirectives tells of other schedulers' lines. sbatch obeys them even after the first command, and
// prefers them to its own.
func (s *Script) warnOfOtherDirectives() {
	if slices.ContainsFunc(s.Options, func(given sbatch.Given) bool { return given.Name == "ignore-pbs" }) {
		return
	}
	for i, line := range s.lines {
		if mark, _, _ := strings.Cut(line, " -"); strings.TrimSpace(mark) == "#PBS" || strings.TrimSpace(mark) == "#BSUB" {
			s.Request.Complete = false
			s.warn("sbatch lets %s lines such as line %d override #SBATCH lines, and sfit does not read them: "+
				"rewrite them as #SBATCH, or add #SBATCH --ignore-pbs", strings.TrimSpace(mark), i+1)
			return
		}
	}
}

// variables are those that sbatch prefers to a script's lines, and that bear on the request. Sites set some for
// everybody. One that hides advice is only told of, since the script's new line would have no effect.
var variables = []struct {
	name, option string
	hidesAdvice  bool
}{
	{"SBATCH_TIMELIMIT", sbatch.Time, true}, {"SBATCH_MEM_PER_NODE", sbatch.Mem, true},
	{"SBATCH_MEM_PER_CPU", sbatch.MemPerCPU, true}, {"SBATCH_MEM_PER_GPU", sbatch.MemPerGPU, true},
	{"SBATCH_GRES", sbatch.Gres, true}, {"SBATCH_GPUS", sbatch.GPUs, true},
	{"SBATCH_GPUS_PER_NODE", sbatch.GPUsPerNode, true}, {"SBATCH_TRES_PER_TASK", sbatch.TRESPerTask, true},
	{"SLURM_HINT", sbatch.Hint, false}, {"SBATCH_HINT", sbatch.Hint, false},
	{"SBATCH_THREADS_PER_CORE", sbatch.ThreadsPerCore, false}, {"SBATCH_JOB_NAME", sbatch.JobName, false},
	{"SBATCH_PARTITION", sbatch.Partition, false}, {"SBATCH_ARRAY_INX", sbatch.Array, false},
	{"SBATCH_EXCLUSIVE", sbatch.Exclusive, false}, {"SBATCH_SIGNAL", sbatch.Signal, false},
	{"SBATCH_NO_REQUEUE", sbatch.NoRequeue, false}, {"SBATCH_REQUEUE", sbatch.Requeue, false},
	{"SBATCH_CPUS_PER_GPU", sbatch.CPUsPerGPU, false}, {"SBATCH_GPUS_PER_TASK", sbatch.GPUsPerTask, false},
	{"SBATCH_GPUS_PER_SOCKET", sbatch.GPUsPerSocket, false},
}

func (s *Script) readEnvironment() {
	for _, variable := range variables {
		value := os.Getenv(variable.name)
		if value == "" {
			continue
		}
		if variable.hidesAdvice {
			s.warn("%s is set, and overrides the script's own line: run `unset %[1]s` before sbatch", variable.name)
		} else if err := s.Request.Set(sbatch.Option{Name: variable.option, Value: value}); err != nil {
			s.warn("%s cannot be read (%v)", variable.name, err)
		}
	}
}
