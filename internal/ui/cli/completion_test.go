package cli_test

import (
	"testing"

	"github.com/sfit-hpc/sfit/internal/ui/cli/clitest"
)

func TestCompletionOffersJobsAccountsAndNodes(t *testing.T) {
	complete := func(args ...string) clitest.Result { return clitest.Run(append([]string{"__complete"}, args...)...) }
	complete("--demo", "4812").Expect(t, 0, "48120\talign\n", "!48050", "!made up")
	complete("job", "--demo", "").Expect(t, 0, "48050\tsweep\n", "!48125")
	complete("jobs", "--demo", "-A", "bio,ph").Expect(t, 0, "bio,physics\n")
	complete("jobs", "--demo", "-p", "g").Expect(t, 0, "gpu\n")
	complete("admin", "drain", "--demo", "gpu").Expect(t, 0, "gpu01\ngpu02\n")
	complete("job", "").Expect(t, 0, "!not found")
}
