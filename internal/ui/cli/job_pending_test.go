package cli_test

import (
	"reflect"
	"testing"

	"github.com/sfit-hpc/sfit/internal/ui/cli/clitest"
)

func TestEveryFormatOfAReportSaysWhyAJobWaits(t *testing.T) {
	var report, why struct{ Jobs, Explanations []map[string]any }
	onDemo("48155 --json").Decode(t, &report)
	onDemo("why 48155 --json").Decode(t, &why)
	if len(why.Jobs) != 1 || !reflect.DeepEqual(report.Explanations, why.Jobs) {
		t.Errorf("got %v, want %v", report.Explanations, why.Jobs)
	}
	onDemo("48140 --json").Expect(t, 0, `"reason": "JobArrayTaskLimit"`)
	onDemo("48120 --json").Expect(t, 0, `"explanations": []`)
	onDemo("48155 --html -").Expect(t, 0, "Why 48155 waits", "TimeLimit=1-01:00:00")
	clitest.Call{Stdin: "JobID|State\n7|PENDING\n"}.Run("7", "--from", "-", "--json").Expect(t, 0, `"explanations": null`)
}

func TestOnlyAReportAdvisesOnAnArray(t *testing.T) {
	onDemo("48050 --json").Expect(t, 0, `"next": {`)
	onDemo("jobs --json").Expect(t, 0, `"spread": {`, `!"next"`)
}
