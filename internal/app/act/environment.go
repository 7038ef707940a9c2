package act

import (
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/source/ledger"
)

// A retry gets the environment of the first submission by way of the helper, which inherits it. Only the names are
// stored, since values may be secrets, but for those variables that a helper does not get as they were.

func isChangedForHelper(name string) bool {
	isSlurms := strings.HasPrefix(name, "SBATCH_") || strings.HasPrefix(name, "SLURM_") && name != "SLURM_JWT"
	return isSlurms || slices.Contains([]string{"TMPDIR", "HOSTNAME", "CUDA_VISIBLE_DEVICES", "OMP_NUM_THREADS"}, name)
}

func noteEnvironment(environment []string) (names, settings []string) {
	for _, setting := range environment {
		if name, _, _ := strings.Cut(setting, "="); isChangedForHelper(name) {
			settings = append(settings, setting)
		} else {
			names = append(names, name)
		}
	}
	return names, settings
}

// restoreEnvironment drops all that a helper's own allocation has added, such as SLURM_MEM_PER_NODE.
func restoreEnvironment(helpers []string, noted *ledger.Submission) []string {
	return append(where(helpers, func(setting string) bool {
		name, _, _ := strings.Cut(setting, "=")
		return slices.Contains(noted.Variables, name)
	}), noted.Settings...)
}
