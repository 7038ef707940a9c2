package cli_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/sfit-hpc/sfit/internal/ui/cli"
	"github.com/sfit-hpc/sfit/internal/ui/cli/clitest"
)

func onDemo(line string) clitest.Result {
	return clitest.Run(append(strings.Fields(line), "--demo")...)
}

// commandsWith returns the words of each command that has a flag.
func commandsWith(cmd *cobra.Command, flag string) (lines []string) {
	if cmd.Flags().Lookup(flag) != nil {
		lines = append(lines, strings.TrimPrefix(cmd.CommandPath(), "sfit "))
	}
	for _, sub := range cmd.Commands() {
		lines = append(lines, commandsWith(sub, flag)...)
	}
	return lines
}

func TestAMonthIsAWindowEverywhere(t *testing.T) {
	commands := commandsWith(cli.Commands(), "until")
	if len(commands) < 10 {
		t.Fatalf("only %q have a window", commands)
	}
	t.Setenv("SFIT_SINCE", "1d")
	t.Setenv("SFIT_ADVICE_SINCE", "1d")
	needs := map[string]string{"report": " --html -", "scaling": " solver"}
	for _, command := range commands {
		t.Run(command, func(t *testing.T) {
			line := command + needs[command]
			got, want := onDemo(line+" --month 2026-03"), onDemo(line+" -S 2026-03-01 -E 2026-04-01")
			if got.Expect(t, 0); got.Stdout != want.Stdout && command != "sync" || got.Stdout == "" { // sync names its scratch store
				t.Errorf("got:\n%s\nwant:\n%s", got.Stdout, want.Stdout)
			}
			onDemo(line+" --month March").Expect(t, 2, "write it like 2026-03")
			onDemo(line+" --month 2026-04").Expect(t, 2, "has begun")
			onDemo(line+" --month 2026-02 -S 7d").Expect(t, 2, "give one")
		})
	}
	onDemo("jobs --month 2025-12 --json").Expect(t, 0, `"since": "2025-12-01T00:00:00Z"`, `"until": "2026-01-01T00:00:00Z"`)
	onDemo("sync --month 2026-02 --json").Expect(t, 0, `"since": "2026-02-01T00:00:00Z"`, `"until": "2026-03-01T00:00:00Z"`)
	onDemo("admin log --month 2026-03 --follow").Expect(t, 2, "give one")
}

func TestAMisspeltNameIsTold(t *testing.T) {
	needs := map[string]string{"report": " --html -", "scaling": " solver"}
	for _, command := range commandsWith(cli.Commands(), "qos") {
		onDemo(command+needs[command]+" -q normal,Nope").Expect(t, 1, `no QOS "nope"`, "choose from grant, normal")
	}
	// The demo's sacct, like a store, answers for any name.
	onDemo("report users -u anna").Expect(t, 0, "no user anna")
	onDemo("report users -u bruno").Expect(t, 0, "!no user")
	for _, command := range []string{"queue", "top", "why"} {
		onDemo(command+" -u ana,anna").Expect(t, 1, "no user anna")
		onDemo(command+" -u ana,bruno -q Normal").Expect(t, 0)
	}
}

func TestJobsAreGroupedAsReportsAre(t *testing.T) {
	keys := func(line, column string) []string {
		result := onDemo(line + " -a -s completed -S 2026-02-02 --csv -o " + column)
		result.Expect(t, 0)
		var cells []string
		for _, cell := range strings.Fields(result.Stdout)[1:] {
			day, _, _ := strings.Cut(cell, "T")
			cells = append(cells, day)
		}
		return slices.Compact(slices.Sorted(slices.Values(cells)))
	}
	for by, column := range map[string]string{"qos": "qos", "cluster": "cluster", "week": "period"} {
		// A job that was running when the window began is in the week before.
		got := slices.DeleteFunc(keys("jobs --by "+by, by), func(key string) bool { return key == "2026-01-26" })
		if want := keys("report users --by "+by, column); !slices.Equal(got, want) || len(got) == 0 {
			t.Errorf("by %s: got %q, want %q", by, got, want)
		}
	}
	onDemo("jobs --by accounts").Expect(t, 0, "by account\n")
}
