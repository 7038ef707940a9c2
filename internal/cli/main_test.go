package cli_test

import (
	"testing"

	"github.com/sfit-hpc/sfit/internal/cli/clitest"
)

func TestMain(m *testing.M) { clitest.Main(m) }
