package cli_test

import (
	"testing"

	"github.com/sfit-hpc/sfit/internal/ui/cli/clitest"
)

func TestMain(m *testing.M) { clitest.Main(m) }
