package store_test

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sfit-hpc/sfit/internal/source/slurm"
	"github.com/sfit-hpc/sfit/internal/ui/cli/clitest"
)

const releasedDir = "testdata/released"

func readReleased(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(releasedDir, name))
	check(t, err)
	if strings.HasSuffix(name, ".gz") {
		unzipped, err := gzip.NewReader(bytes.NewReader(data))
		check(t, err)
		data, err = io.ReadAll(unzipped)
		check(t, err)
	}
	return data
}

func releasedStore(t *testing.T) (path string) {
	path = filepath.Join(t.TempDir(), "history.db")
	check(t, os.WriteFile(path, readReleased(t, "history.db.gz"), 0o600))
	return path
}

func table(t *testing.T, text string) [][]string {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	check(t, err)
	return rows
}

func TestReleasedStoreOpensWhole(t *testing.T) {
	t.Parallel()
	path := releasedStore(t)
	const names = "records.txt.gz steps.txt.gz users.txt accounts.txt sizes.txt waits.txt groups.txt"
	for name := range strings.FieldsSeq(names) {
		command, printed, _ := strings.Cut(string(readReleased(t, name)), "\n")
		r := clitest.Run(append(strings.Fields(command), "-M", "demo", "--offline", "--store", path)...)
		got, want := table(t, r.Stdout), table(t, printed)
		if len(got) != len(want) || len(want) < 2 {
			t.Fatalf("%s: %d rows, want %d\n%s", command, len(got), len(want), r.Stderr)
		}
		// New columns go last, and findings are not stored.
		for row := range want {
			for at, column := range want[0] {
				if got[row][at] != want[row][at] && column != "findings" {
					t.Errorf("%s, row %d, %s: got %q, want %q", command, row, column, got[row][at], want[row][at])
				}
			}
		}
	}
}

func TestReleasedSpoolOpensWhole(t *testing.T) {
	spool := filepath.Join(t.TempDir(), "spool")
	check(t, os.CopyFS(spool, os.DirFS(filepath.Join(releasedDir, "spool"))))
	t.Setenv("SFIT_MAIL_SPOOL", spool)
	clitest.Run("mail", "--status", "--json").Expect(t, 0, "ana@example.org", "try later", "gone@example.org",
		"no such user")

	var sent strings.Builder
	sendmail := clitest.RunnerFunc(func(command slurm.Command, _ io.Writer) (string, error) {
		_, err := io.Copy(&sent, command.Stdin)
		return "", err
	})
	clitest.Call{Runner: sendmail}.Run("mail", "--flush").Expect(t, 0, "1 message")
	clitest.Result{Stdout: sent.String()}.Expect(t, 0,
		"ana@example.org", "Subject: [demo] Job 48120 started: align", "Waited    1m", "<!DOCTYPE html>", "!gone@")
	clitest.Run("mail", "--status", "--json").Expect(t, 0, "!ana@example.org", "gone@example.org")
}
