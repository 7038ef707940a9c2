package cli_test

import (
	"os"
	"testing"

	"github.com/sfit-hpc/sfit/internal/ui/cli/clitest"
)

// BenchmarkDumpByUser is for profiling:
//
//	SFIT_TEST_DUMP=FILE go test -bench DumpByUser -cpuprofile cpu.prof ./internal/ui/cli
func BenchmarkDumpByUser(b *testing.B) {
	path := os.Getenv("SFIT_TEST_DUMP")
	if path == "" {
		b.Skip("SFIT_TEST_DUMP names no file")
	}
	b.ReportAllocs()
	for b.Loop() {
		clitest.Run("jobs", "--from", path, "--group-by", "user").Expect(b, 0)
	}
}
