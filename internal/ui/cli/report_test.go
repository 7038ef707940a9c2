package cli_test

import (
	"math"
	"strings"
	"testing"

	"github.com/sfit-hpc/sfit/internal/output/screen"
	"github.com/sfit-hpc/sfit/internal/ui/cli/clitest"
)

// Ana's job crosses midnight, and Bruno has jobs in two accounts, one of which still waits.
const fourJobs = `JobID|JobName|User|Account|Partition|State|Submit|Start|End|Elapsed|AllocTRES|TotalCPU|MaxRSS|ConsumedEnergyRaw
1|align|ana|bio|cpu|COMPLETED|2026-03-01T21:00:00|2026-03-01T22:00:00|2026-03-02T02:00:00|04:00:00|billing=4,cpu=4,mem=8G,node=1|04:00:00||7200000
1.batch|batch||||COMPLETED||2026-03-01T22:00:00|2026-03-02T02:00:00|04:00:00||04:00:00|2G|
2|train|bruno|bio|gpu|FAILED|2026-03-02T09:58:00|2026-03-02T10:00:00|2026-03-02T11:00:00|01:00:00|billing=18,cpu=8,gres/gpu=1,mem=4G,node=1|06:00:00||
2.batch|batch||||FAILED||2026-03-02T10:00:00|2026-03-02T11:00:00|01:00:00||06:00:00|3G|
3|=x|bruno|physics|cpu|COMPLETED|2026-03-02T10:00:00|2026-03-02T10:00:00|2026-03-02T11:00:00|01:00:00|billing=16,cpu=16,mem=4G,node=1|||
4_[1-3]|later|bruno|bio|cpu|PENDING|2026-03-02T12:00:00|Unknown|Unknown|00:00:00||||
`

func TestReportsOfAFile(t *testing.T) {
	for args, want := range map[string]string{
		"report users --csv -o user,account,hours,used,cpu_eff,share,gpu_hours,billing,energy": "\nana,bio,57600,14400,0.25,0.4,0,57600,7200000\n" +
			"bruno,physics,57600,,,0.4,0,57600,\nbruno,bio,28800,21600,0.75,0.2,3600,64800,\n",
		"report users --by user --csv -o user,jobs,failed,hours,cpu_eff": "\nbruno,2,1,86400,0.75\nana,1,0,57600,0.25\n",
		"report users -u ana -S 2026-03-02T01:00 --csv -o hours,used":    "\n14400,3600\n",
		"report users --top 1 --sort -used":                              "\n2 more ",
		"report accounts --by day --csv -o period,account,jobs,hours": "\n2026-03-01T00:00:00Z,bio,1,28800\n2026-03-02T00:00:00Z,bio,2,57600\n" +
			"2026-03-02T00:00:00Z,physics,1,57600\n",
		"report sizes --grouping 5,9 --csv":          "\nbio,0-4,0,4,57600,0.666667,1,0.5\nbio,5-8,5,8,28800,0.333333,1,0.5\nbio,9+,9,,0,0,0,0\n",
		"report sizes --grouping 5,9":                "\nTotal    40%  20%   40%      40\n",
		"report sizes --grouping 5,9 --unit hours":   "\nTotal     16  8.0  16      40\n",
		"report sizes --grouping 5,9 --unit minutes": "\nTotal    960  480  960     2,400\n",
		"report waste":            "\nana       1             12   25%            24   25%\n",
		"report waste --rank gpu": "No job's use of GPUs was measured",
		"wait --csv -o partition,jobs,median,p90,max,waiting":      "\ncpu,2,1800,3600,3600,3\ngpu,1,120,120,120,0\n",
		"wait --by size --grouping 9 --csv -o size,jobs,max":       "\n0-8,2,3600\n9+,1,0\n",
		"wait -S 2026-03-02 --jobs --csv -o id,name,cpus,wait":     "\n2,train,8,120\n3,'=x,16,0\n4_[1-3],later,,\n",
		"wait --by account,user --csv -o user,account,jobs,median": "\nana,bio,1,3600\nbruno,bio,1,120\nbruno,physics,1,0\n",
	} {
		t.Run(args, func(t *testing.T) {
			clitest.Call{Stdin: fourJobs}.Run(append(strings.Fields(args), "--from", "-")...).Expect(t, 0, want)
		})
	}
}

func TestReportsOfTheDemoFitATerminal(t *testing.T) {
	for args, texts := range map[string][]string{
		"report users --by week":                        {"WEEK", "█", "chloe", "!sreport"},
		"report users --verbose":                        {"leaves out the current hour"},
		"report accounts --by account,user":             {"\nlife ", "\n  bio ", "\n    ana "},
		"report accounts -A life -E today":              {"\n  neuro ", "!physics", "!sreport"},
		"report sizes":                                  {"Share of CPU time", "129+"},
		"report utilization --by account":               {"Planned down", "GPUs", "really at work", "physics", "!job records"},
		"report waste":                                  {"blast", "#SBATCH --"},
		"wait":                                          {"under 1m", "still waiting"},
		"wait --jobs -S 3h":                             {"PRIORITY", "> 20m"},
		"report users -u nobody":                        {"No job ran"},
		"sync -S 3d --user ana,bruno --demo":            {"new jobs", "removed again"},
		"report users -S 2026-03-01T10:20:00 --verbose": {"it rounds"},
	} {
		t.Run(args, func(t *testing.T) {
			r := clitest.Call{Width: 80}.Run(append(strings.Fields(args), "--demo")...)
			r.Expect(t, 0, texts...)
			for line := range strings.Lines(r.Stdout) {
				if screen.Text(strings.TrimSuffix(line, "\n")).Width() > 80 {
					t.Errorf("too wide: %s", line)
				}
			}
		})
	}
}

func TestAccountsAddUpTheirTree(t *testing.T) {
	var report struct {
		Rows []struct {
			Account, User, Parent string
			Hours                 float64 `json:"cpu_allocated_seconds"`
		}
		Totals struct {
			Hours float64 `json:"cpu_allocated_seconds"`
		}
	}
	clitest.Run("report", "accounts", "--by", "account,user", "--demo", "--json").Decode(t, &report)
	left := map[string]float64{"": report.Totals.Hours}
	for _, row := range report.Rows {
		if left[row.Parent] -= row.Hours; row.User == "" {
			left[row.Account] += row.Hours
		}
	}
	for account, seconds := range left {
		if math.Abs(seconds) > 0 || len(left) < 7 {
			t.Errorf("%q differs from what lies under it by %v s, among %d", account, seconds, len(left))
		}
	}
}

func TestReportsRefuseWrongUsage(t *testing.T) {
	for args, want := range map[string]string{
		"report user":                     "choose from users",
		"report users --by year":          "day, week, month",
		"report users --by day,week":      "two periods",
		"report users --top -1":           "0 for all",
		"report users --sort nope":        "no column",
		"report sizes --grouping 9,5":     "rising",
		"report sizes --unit days":        "percent, hours, minutes",
		"report waste --rank disk":        "cpu, memory, gpu",
		"report utilization --from x.txt": "does not tell how large",
		"report utilization -S 0m":        "--since",
		"wait 123":                        "sfit why 123",
	} {
		clitest.Run(strings.Fields(args)...).Expect(t, 2, want)
	}
}
