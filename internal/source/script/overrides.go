package script

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/sbatch"
)

// warnOfOtherDirectives tells of other schedulers' lines. sbatch obeys them even after the first command, and
// prefers them to its own.
func (s *Script) warnOfOtherDirectives() {
	if slices.ContainsFunc(s.options, func(given sbatch.Given) bool { return given.Name == "ignore-pbs" }) {
		return
	}
	for i, line := range s.lines {
		if mark, _, _ := strings.Cut(line, " -"); strings.TrimSpace(mark) == "#PBS" || strings.TrimSpace(mark) == "#BSUB" {
			s.Request.Complete = false
			s.Warnings = append(s.Warnings, fmt.Sprintf("sbatch lets %s lines such as line %d override #SBATCH lines, and sfit does not read them: "+
				"rewrite them as #SBATCH, or add #SBATCH --ignore-pbs", strings.TrimSpace(mark), i+1))
			return
		}
	}
}

// readEnvironment allows for the caller's variables, which sbatch prefers to a script's lines.
func (s *Script) readEnvironment() {
	for _, name := range []string{"SBATCH_TIMELIMIT", "SBATCH_MEM_PER_NODE", "SBATCH_MEM_PER_CPU", "SBATCH_MEM_PER_GPU"} {
		if os.Getenv(name) != "" {
			s.Warnings = append(s.Warnings, fmt.Sprintf("%s is set, and overrides the script's own line: run `unset %[1]s` before sbatch", name))
		}
	}
	// Some sites set these for everybody, and they decide how much memory --mem-per-cpu gives.
	for _, variable := range []struct{ name, option string }{
		{"SLURM_HINT", sbatch.Hint}, {"SBATCH_HINT", sbatch.Hint}, {"SBATCH_THREADS_PER_CORE", sbatch.ThreadsPerCore},
	} {
		if value := os.Getenv(variable.name); value != "" {
			if err := s.Request.Set(sbatch.Option{Name: variable.option, Value: value}); err != nil {
				s.Warnings = append(s.Warnings, fmt.Sprintf("%s cannot be read (%v)", variable.name, err))
			}
		}
	}
}
