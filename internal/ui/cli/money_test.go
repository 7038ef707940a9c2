package cli_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sfit-hpc/sfit/internal/ui/cli/clitest"
)

type bill struct {
	Cost   string
	Unused string `json:"unused_cost"`
}

type billed struct {
	Jobs, Arrays, Rows []bill
	Totals             bill
}

func billedBy(t *testing.T, result clitest.Result) (got billed) {
	t.Helper()
	result.Decode(t, &got)
	return got
}

// savedRun is a job that kept one CPU busy for an hour.
func savedRun(id, user, partition, start, end, held string) string {
	rest := fmt.Sprintf("COMPLETED|2026-%s:00:00|2026-%s:00:00|%s|01:00:00|n1|\n", start, end, held)
	return fmt.Sprintf("%s|work|%s|bio|%s|%s%[1]s.batch|batch||bio||%[4]s", id, user, partition, rest)
}

const changingRates = `cost.currency = "CHF"
cost.rate = [
	{partition = "cpu", per_hour = 0.1, from = 2026-01-01}, {partition = "cpu", per_hour = 0.205, from = 2026-02-15},
	{partition = "gpu", per_hour = 0.01, from = 2026-01-01},
	{resource = "gpu", partition = "gpu", per_hour = 2, from = 2026-01-01},
]`

func TestAJobCostsWhatTheStatementCharges(t *testing.T) {
	setSettings(t, changingRates)
	path := fileWith(t, "jobs.txt", savedHeader+
		savedRun("1", "ana", "cpu", "02-14T22", "02-15T01", "cpu=10")+
		savedRun("2_1", "bruno", "cpu", "02-20T00", "02-20T01", "cpu=1")+
		savedRun("2_2", "bruno", "cpu", "02-20T00", "02-20T01", "cpu=1")+
		savedRun("3", "chloe", "gpu", "02-20T00", "02-20T01", "cpu=4,gres/gpu=2")+
		savedRun("4", "dev", "other", "02-20T00", "02-20T01", "cpu=4"))
	run := func(line string) clitest.Result { return clitest.Run(append(strings.Fields(line), "--from", path)...) }
	for _, c := range []struct{ id, user, cost, unused string }{
		{"1", "ana", "4.05", "3.92"}, {"2", "bruno", "0.41", "0.00"}, {"3", "chloe", "4.04", "0.03"}, {"4", "dev", "", ""},
	} {
		report, want := billedBy(t, run(c.id+" --json")), bill{c.cost, c.unused}
		statement := billedBy(t, run("report cost --json -u "+c.user)).Totals
		waste := billedBy(t, run("report waste --json -u "+c.user)).Totals
		if got := append(report.Arrays, report.Jobs...)[0]; got != want || statement.Cost != c.cost || waste != want {
			t.Errorf("job %s: report %v, statement %v, waste %v, want %v", c.id, got, statement, waste, want)
		}
	}
	run("1").Expect(t, 0, "4.05 CHF, of which 3.92")
	run("1 --csv").Expect(t, 0, ",cost,unused_cost,currency\n", ",4.05,3.92,CHF\n")
	run("4").Expect(t, 0, "a rate is missing", "!0.00")
	if waste := billedBy(t, run("report waste --json")); waste.Totals != (bill{}) || waste.Rows[0].Unused != "3.92" {
		t.Errorf("a total with an unpriced job in it is unknown, and the other rows are not: %v", waste)
	}
	setSettings(t, "")
	for _, line := range []string{"1", "2", "report waste", "advise"} {
		run(line).Expect(t, 0, "!\nCost", "!COST", "!MONEY", "!a rate")
	}
	setSettings(t, "cost.rate = [{per_hour = 1}]")
	run("1").Expect(t, 0, "Costs are left out", "give its first day")
}

func TestBillingUnitsArePricedAlikeEverywhere(t *testing.T) {
	var asked int
	flags := ""
	site := &editedSite{}
	site.edit = func(line, printed string) string {
		if !strings.Contains(line, "UsageFactor") || !strings.Contains(line, "withdeleted") {
			return strings.Replace(printed, "PriorityFlags           =", "PriorityFlags = "+flags, 1)
		}
		asked++
		return "normal|0.5\n"
	}
	for _, settings := range []string{"", changingRates} {
		setSettings(t, settings)
		site.run(t, "48120").Expect(t, 0)
	}
	setSettings(t, `cost.rate = [{resource = "billing", per_hour = 0.04, from = 2025-01-01}]`)
	billing := billedBy(t, site.run(t, "48120 --json")).Jobs[0]
	if asked != 1 {
		t.Errorf("the usage factors were asked for %d times, and only the last report needs them", asked)
	}
	script := fileWith(t, "job.sh", "#!/bin/sh\n#SBATCH -p gpu -q normal -c 4 --gres=gpu:2 -t 5:00:00 -a 1-10\ntrue\n")
	site.run(t, "check "+script).Expect(t, 0, "24.00 for 200 core-hours and 100 GPU-hours")
	flags = "MAX_TRES"
	site.run(t, "check "+script).Expect(t, 0, "20.00 for 200 core-hours")
	if largest := billedBy(t, site.run(t, "48120 --json")).Jobs[0]; largest != (bill{Cost: billing.Cost}) {
		t.Errorf("where only the largest share is billed, what unused CPUs cost is unknown: %v", largest)
	}
	setSettings(t, "cost.rate = [{per_hour = 0.02, from = 2025-01-01}]")
	if cpus := billedBy(t, site.run(t, "48120 --json")).Jobs[0]; cpus != billing || cpus.Unused == "" {
		t.Errorf("by CPUs %v, by half as many billing units at twice the rate %v", cpus, billing)
	}
}

func TestCheckTakesTheHighestRateThatTheJobMayMeet(t *testing.T) {
	script := fileWith(t, "job.sh", "#!/bin/sh\n#SBATCH -c 10 -t 2-0\ntrue\n")
	for later, want := range map[string]string{
		"from = 2026-03-19": "960.00 for 480 core-hours", "from = 2026-06-01": "480.00 for 480 core-hours",
	} {
		setSettings(t, "cost.rate = [{per_hour = 1, from = 2026-01-01}, {per_hour = 2, "+later+"}]")
		new(editedSite).run(t, "check "+script).Expect(t, 0, want)
	}
	setSettings(t, "cost.rate = [{partition = 'gpu', per_hour = 1, from = 2026-01-01}]")
	new(editedSite).run(t, "check "+script).Expect(t, 0, "price is unknown", "!0.00")
}

func TestAdviceSavesWhatWouldBeChargedLess(t *testing.T) {
	setSettings(t, `cost.rate = [{per_hour = 9, from = 2025-01-01}, {per_hour = 0.5, from = 2026-03-01},
		{resource = "gpu", per_hour = 40, from = 2025-01-01}]`)
	var answer struct {
		Advice []struct {
			Workload string
			CPU      float64 `json:"cpu_saved_per_run_seconds"`
			GPU      float64 `json:"gpu_saved_per_run_seconds"`
			Saved    float64 `json:"cost_saved_per_run,string"`
		}
	}
	new(editedSite).run(t, "advise --all --json").Decode(t, &answer)
	var total float64
	for _, a := range answer.Advice {
		if miss := a.Saved - (0.5*a.CPU+40*a.GPU)/3600; miss > 0.011 || miss < -0.011 {
			t.Errorf("%s saves %v core-seconds and %v GPU-seconds, but %v", a.Workload, a.CPU, a.GPU, a.Saved)
		}
		total += a.Saved
	}
	if total == 0 {
		t.Error("no advice saves money")
	}
	// On fewer cores, this workload may hold its GPUs for longer.
	new(editedSite).run(t, "advise segment --all").Expect(t, 0, "a run may cost")
	new(editedSite).run(t, "report waste").Expect(t, 0, "may cost more for: segment.")
}
