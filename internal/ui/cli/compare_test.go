package cli_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sfit-hpc/sfit/internal/output/screen"
	"github.com/sfit-hpc/sfit/internal/ui/cli/clitest"
)

// Ana's second job crosses into February. Bruno ran only in January, and Chloe only in February.
const twoMonths = `JobID|JobName|User|Account|Partition|State|Submit|Start|End|Elapsed|AllocTRES|TotalCPU
1|a|ana|bio|cpu|COMPLETED|2026-01-10T09:00:00|2026-01-10T10:00:00|2026-01-10T11:00:00|01:00:00|cpu=2,node=1|01:00:00
2|a|ana|bio|cpu|COMPLETED|2026-01-31T23:00:00|2026-01-31T23:00:00|2026-02-01T03:00:00|04:00:00|cpu=2,node=1|04:00:00
3|b|bruno|bio|old|COMPLETED|2026-01-12T10:00:00|2026-01-12T10:00:00|2026-01-12T11:00:00|01:00:00|cpu=8,node=1|02:00:00
4|c|chloe|geo|cpu|COMPLETED|2026-02-12T09:50:00|2026-02-12T10:00:00|2026-02-12T11:00:00|01:00:00|cpu=1,node=1|00:30:00
`

func TestComparingTheMonthsOfAFile(t *testing.T) {
	for args, want := range map[string][]string{
		"report users --csv -o user,hours,cpu_eff": {
			"user,cpu_allocated_seconds,cpu_efficiency,previous_cpu_allocated_seconds,previous_cpu_efficiency,change\n" +
				"ana,21600,0.5,14400,0.5,0.5\nchloe,3600,0.5,0,,\nbruno,0,,28800,0.25,-1\n",
		},
		"report users": {
			"+50%", "new", "-100%", "28 days, and the one before has 31", "A file does not",
		},
		"report users --top 1":               {"ana", "bruno", "!chloe", "leaves out 1 row"},
		"report users --top 1 --sort change": {"bruno", "!ana"},
		"report users --json": {
			`"since": "2026-01-01T00:00:00Z"`, `"previous_cpu_allocated_seconds": 43200`,
		},
		"wait --csv -o partition,median":    {"\ncpu,600,1800,-0.666667\nold,,0,\n"},
		"report sizes --grouping 5 --csv":   {"\nbio,5+,5,,0,0,0,0,28800,0.666667,1,0.333333,-1\n"},
		"report waste --by account":         {"bruno  bio      b  ", "-100%"},
		"report cost --by account --csv":    {"\ngeo,1,3600,", "previous_cost"},
		"report accounts --by account,user": {"bruno", "chloe"},
		"report users -u chloe --json": {
			`"previous_cpu_allocated_seconds": 0,`, `!"previous_cpu_allocated_seconds": null`,
		},
		"report users -u nobody --json":         {`"job_count": 0`},
		"report users -u nobody":                {"Neither period"},
		"report users --csv -o user,hours -p x": {"previous_cpu_allocated_seconds,change\n"},
	} {
		t.Run(args, func(t *testing.T) {
			args := append(strings.Fields(args), "--from", "-", "--month", "2026-02", "--compare")
			clitest.Call{Stdin: twoMonths}.Run(args...).Expect(t, 0, want...)
		})
	}
}

func TestAComparisonIsRefusedWhereItHasNoMeaning(t *testing.T) {
	for args, want := range map[string]string{
		"report users --demo --by month":      "give one of them",
		"wait --demo --jobs":                  "cannot be used together",
		"report users --from - -S 2026-02-01": "give --month",
		"report users --demo -S 1980-01-01":   "later --since",
		"report users --demo --sort nope":     "no column",
	} {
		clitest.Call{Stdin: twoMonths}.Run(append(strings.Fields(args), "--compare")...).Expect(t, 2, want)
	}
}

// Each figure of the period before is the one that the report gives when it is asked for that period.
func TestEveryComparisonAgreesWithItsReportAndFitsATerminal(t *testing.T) {
	for args, names := range map[string]string{
		"report users":                      "cpu_allocated_seconds user account",
		"report accounts --by account,user": "cpu_used_seconds user account",
		"report sizes":                      "job_count account size",
		"report utilization":                "idle_seconds resource",
		"report utilization --by partition": "reported_seconds resource partition",
		"report waste --top 0":              "cpu_unused_seconds user workload",
		"report cost":                       "cost account user",
		"report nodes":                      "failed_count node",
		"wait":                              "median_wait_seconds partition",
	} {
		t.Run(args, func(t *testing.T) {
			command := func(more string) []string { return strings.Fields(args + " --demo " + more) }
			figure, keys := strings.Fields(names)[0], strings.Fields(names)[1:]
			figuresOf := func(more, name string) map[string]any {
				var report struct{ Rows, Partitions []map[string]any }
				clitest.Run(command(more+" --json")...).Decode(t, &report)
				if report.Partitions != nil {
					report.Rows = report.Partitions
				}
				figures := map[string]any{}
				for _, row := range report.Rows {
					figures[fmt.Sprint(row[keys[0]], " ", row[keys[len(keys)-1]])] = row[name]
				}
				return figures
			}
			got := figuresOf("--month 2026-03 --compare", "previous_"+figure)
			want := figuresOf("-S 2026-02-01 -E 2026-02-18T14:00", figure)
			for key, value := range want {
				if got[key] != value {
					t.Errorf("%s of %s was %v, and is compared as %v", figure, key, value, got[key])
				}
			}
			if len(want) < 2 {
				t.Errorf("only %d rows were compared", len(want))
			}
			r := clitest.Call{Width: 80}.Run(command("--month 2026-03 --compare")...)
			r.Expect(t, 0, "2026-02-01", "2026-02-18", "is not over", "CHANGE")
			for line := range strings.Lines(r.Stdout) {
				if screen.Text(strings.TrimSuffix(line, "\n")).Width() > 80 {
					t.Errorf("too wide: %s", line)
				}
			}
		})
	}
}

func TestAnIncompletePeriodBeforeGivesNoChange(t *testing.T) {
	clitest.Run("report", "utilization", "--demo", "--year", "2025", "--compare", "--csv").Expect(t, 3,
		"are incomplete", ",,,,,,,,,,,\n")
	path := filepath.Join(t.TempDir(), "history.db")
	clitest.Run("sync", "--demo", "--all", "-S", "2026-01-20", "--store", path).Expect(t, 0)
	stored := func(args string) clitest.Result {
		return clitest.Run(append(strings.Fields(args), "--offline", "--store", path, "--compare")...)
	}
	stored("report users --month 2026-02").Expect(t, 3, "may lack jobs", "2026-01-01 00:00 to 2026-02-01", "!+", "!new")
	stored("report users --month 2026-02 --json").Expect(t, 3, `"change": null`, `!"change": 0`, `!"partial": false`)
	// The store ends where the demo does, however late it is asked.
	stored("report users --month 2026-03").Expect(t, 0, "to 2026-02-18 14:00", "+")
}

func TestAnUnknownNodeIsNotCalledHealthy(t *testing.T) {
	clitest.Run("report", "nodes", "-w", "nosuch", "--demo").Expect(t, 0, "Check their names", "!No node was down")
}

func TestUtilizationIsDivided(t *testing.T) {
	for args, want := range map[string][]string{
		"--by month -S 2025-02-01": {
			"\n2025-02          -  ", "\n2026-02    130,031  ", "no figures for some months",
		},
		"--by month":               {"counts only from 2026-02-16"},
		"--by month -S 2020-01-01": {"only the last 24", "51 before them", "!2024-03 "},
		"--by month --year 2026 --csv": {
			",efficiency,period_start\n", ",2026-03-01T00:00:00Z\n", "!one table",
		},
		"--by partition --month 2026-02": {
			"\ncpu           10   430,080  115,560        27%", "has today",
		},
		"--by partition -p gpu": {"\ngpu  ", "!smt", "!The hours of the jobs"},
		"--by partition -S 2y": {
			"another size", "\nsmt            1         -    101,956          -",
		},
		"--by partition,account --csv":                    {",partition,node_count,shares_nodes_with\n", "one table"},
		"--by partition,month -S 2025-03-01 -p smt --csv": {",,,,,,0.4", ",2025-04-01T00:00:00Z,smt,1,\n", "in 2025-03"},
	} {
		t.Run(args, func(t *testing.T) {
			clitest.Call{Width: 200}.Run(strings.Fields("report utilization --demo "+args)...).Expect(t, 0, want...)
		})
	}
}
