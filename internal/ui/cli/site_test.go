package cli_test

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sfit-hpc/sfit/internal/source/demo"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
	"github.com/sfit-hpc/sfit/internal/ui/cli/clitest"
)

func setSettings(t *testing.T, text string) {
	t.Setenv("SFIT_CONFIG", fileWith(t, "config.toml", text))
}

func fileWith(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// editedSite is the demo as a real cluster, asked by root. Edit may change what each call prints.
type editedSite struct {
	edit func(line, printed string) string

	mutex sync.Mutex
	calls int
	mail  []string
}

func (s *editedSite) run(t *testing.T, line string) clitest.Result {
	made := demo.New(func() time.Time { return demo.Start })
	return clitest.Call{Runner: clitest.RunnerFunc(func(command slurm.Command, stdout io.Writer) (string, error) {
		s.mutex.Lock()
		s.calls++
		isMail := strings.HasSuffix(command.Name, "sendmail")
		if isMail {
			s.mail = append(s.mail, command.Args[len(command.Args)-1])
		}
		s.mutex.Unlock()
		var printed strings.Builder
		stderr, err := made.Run(t.Context(), command, &printed)
		text := printed.String()
		switch {
		case command.Name == "getent" || command.Name == "id":
			text = map[string]string{"getent": "root:x:0:0:::\n", "id": "root\n"}[command.Name]
		case s.edit != nil:
			text = s.edit(command.Line(), text)
		}
		if isMail || text != "" {
			stderr, err = "", nil
		}
		_, writeErr := io.WriteString(stdout, text)
		return stderr, cmp.Or(err, writeErr)
	})}.Run(append(strings.Fields(line), "--no-store")...)
}

func (s *editedSite) expectMail(t *testing.T, line string, recipients ...string) {
	t.Helper()
	s.mail = nil
	s.run(t, line).Expect(t, 0)
	if !slices.Equal(slices.Sorted(slices.Values(s.mail)), recipients) {
		t.Errorf("%s: mail went to %q, want %q", line, s.mail, recipients)
	}
}

func TestRootWatchesEveryProject(t *testing.T) {
	setSettings(t, "[[quota.budget]]\naccounts = ['physics']\nhours = 10\nstart = 2026-03-01")
	site := &editedSite{}
	for _, line := range []string{"quota --warn 80%", "quota --warn 80% -A root", "quota --warn 80% --all"} {
		result := site.run(t, line)
		result.Expect(t, 4, "budget physics", "spent", "QOS grant", "blocks 1 job", "!never runs out")
		if strings.Index(result.Stdout, "budget physics") > strings.Index(result.Stdout, "QOS grant") {
			t.Errorf("the worst is not first:\n%s", result.Stdout)
		}
	}
}

func TestTheCallsOfAllQuotasDoNotGrow(t *testing.T) {
	calls := func(accounts int) int {
		records, budgets := "", "accounts,hours,start\n"
		for i := range accounts {
			records += fmt.Sprintf("ClusterName=demo Account=p%d UserName= Partition= ID=1\n"+
				"    ParentAccount=root(1)\n    GrpTRESMins=cpu=6000(%d)\n", i, i)
			budgets += fmt.Sprintf("p%d,100,2026-03-%02d\n", i, 1+i%15)
		}
		t.Setenv("SFIT_QUOTA_BUDGETS_FILE", fileWith(t, "budgets.csv", budgets))
		site := &editedSite{edit: func(_, printed string) string {
			return strings.Replace(printed, "\nQOS Records", records+"\nQOS Records", 1)
		}}
		site.run(t, "quota --all").Expect(t, 0, fmt.Sprint("account p", accounts-1), fmt.Sprint("budget p", accounts-1))
		return site.calls
	}
	if few, many := calls(10), calls(500); many > few {
		t.Errorf("%d calls for 10 accounts, and %d for 500", few, many)
	}
}

func TestAPurgeIsToldOnlyWhereJobsAreMissing(t *testing.T) {
	setSettings(t, "[[quota.budget]]\naccounts = ['bio']\nhours = 900000\nstart = 2025-07-01")
	charges := "bio|ana|1\n"
	site := &editedSite{edit: func(line, printed string) string {
		switch {
		case strings.Contains(line, "sacctmgr show config"):
			return "PurgeJobAfter = 2 months*\n"
		case strings.Contains(line, "AccountUtilizationByUser"):
			return charges
		}
		return printed
	}}
	lines := []string{"quota -A bio", "quota --all", "report users -A bio -S 2025-07-01", "report cost -A bio"}
	for _, line := range lines {
		site.run(t, line).Expect(t, 0, "!purged", "!at least", "!>=")
	}
	charges = "bio||9000000000\nbio|ana|9000000000\n"
	for _, line := range lines {
		site.run(t, line).Expect(t, 3, "purged the jobs from before 2026-01-01", "lower bound")
	}
	site.run(t, "quota -A bio").Expect(t, 3, "at least", "at most", "!to its end")
	site.run(t, "report users -A physics -S 2025-07-01").Expect(t, 0, "!purged")
	site.run(t, "report users -A bio --month 2026-02").Expect(t, 0, "!purged")
}

const savedHeader = "JobID|JobName|User|Account|Partition|State|Start|End|AllocTRES|TotalCPU|NodeList|" +
	"ConsumedEnergyRaw\n"

func TestAStatementIsExact(t *testing.T) {
	setSettings(t, `[cost]
currency = "CHF"
co2_grams_per_kwh = 250
[[cost.rate]]
per_hour = 0.1
from = 2026-01-01
[[cost.rate]]
per_hour = "0.205"
from = 2026-02-15
[[cost.rate]]
resource = "gpu"
partition = "gpu"
per_hour = 2
from = 2026-01-01`)
	path := fileWith(t, "jobs.txt", savedHeader+
		"1|a|ana|bio|cpu|COMPLETED|2026-02-14T22:00:00|2026-02-15T01:00:00|cpu=10|01:00:00|n1|7200000\n"+
		"2|b|bruno|bio|cpu|COMPLETED|2026-02-28T23:00:00|2026-03-01T02:00:00|cpu=1|01:00:00|n1|\n"+
		"3|c|chloe|physics|gpu|COMPLETED|2026-02-20T00:00:00|2026-02-20T01:00:00|cpu=1,gres/gpu=2|01:00:00|g1|\n"+
		"4|d|chloe|physics|cpu|COMPLETED|2025-12-20T00:00:00|2025-12-20T01:00:00|cpu=3|01:00:00|n1|\n")
	for when, want := range map[string]string{
		"--month=2026-02":   "[{ana 4.05 500} {bruno 0.21 0} {chloe 4.21 0}] [{ 4.26 500} { 4.21 0}] { 8.47 500}",
		"--month=2026-03":   "[{bruno 0.41 0}] [{ 0.41 0}] { 0.41 0}",
		"--quarter=2026-Q1": "[{ana 4.05 500} {bruno 0.62 0} {chloe 4.21 0}] [{ 4.67 500} { 4.21 0}] { 8.88 500}",
	} {
		type line struct {
			User, Cost string
			CO2        float64 `json:"co2_grams"`
		}
		var got struct {
			Rows, Accounts []line
			Totals         line
		}
		clitest.Run("report", "cost", "--from", path, when, "--json").Decode(t, &got)
		if text := fmt.Sprint(got.Rows, got.Accounts, got.Totals); text != want {
			t.Errorf("%s: got %s, want %s", when, text, want)
		}
	}
	clitest.Run("report", "cost", "--from", path, "--year=2025").Expect(t, 3, "leaves out jobs of 3.0 core-hours", "!0.00")
	for _, wrong := range []string{"--quarter=2026-Q5", "--quarter=2026-Q2", "--year=26", "--by=month"} {
		clitest.Run("report", "cost", "--demo", wrong).Expect(t, 2)
	}
}

func TestBalancesFollowOnAndEndAtTheQuota(t *testing.T) {
	type balances struct {
		Balances []struct {
			Opening float64 `json:"opening_seconds"`
			Closing float64 `json:"closing_seconds"`
		}
	}
	var february, march, own balances
	var limits struct {
		Quotas []struct {
			Scope string
			Limit float64 `json:"limit_seconds"`
			Used  float64 `json:"used_seconds"`
		}
	}
	clitest.Run("report", "cost", "--demo", "--json").Decode(t, &february)
	clitest.Run("report", "cost", "--demo", "--json", "--month=2026-03").Decode(t, &march)
	clitest.Run("report", "cost", "--demo", "--json", "-u", "ana").Decode(t, &own)
	clitest.Run("quota", "--demo", "--json", "-A", "bio").Decode(t, &limits)
	budget, now := limits.Quotas[0], march.Balances[0]
	if february.Balances[0].Closing != now.Opening || math.Abs(budget.Limit-budget.Used-now.Closing) > 1 {
		t.Errorf("February %v, March %v, quota %v", february, march, budget)
	}
	if len(own.Balances) > 0 {
		t.Errorf("one user's jobs give no balance: %v", own)
	}
}

func TestNodelistSelectsEverywhere(t *testing.T) {
	for _, line := range []string{"jobs --all", "queue --all", "report users", "report cost --month 2026-03"} {
		run := func(nodes string) clitest.Result {
			return clitest.Run(append(strings.Fields(line), "--demo", "--csv", "-w", nodes)...)
		}
		all, some, none := run("cn[01-99],gpu[01-99]"), run("gpu[01-99]"), run("other1")
		count := func(r clitest.Result) int { return strings.Count(r.Stdout, "\n") }
		if count(none) != 1 || count(some) <= 1 || count(some) >= count(all) {
			t.Errorf("%s: %d, %d and %d lines", line, count(all), count(some), count(none))
		}
		run("cn[3-1]").Expect(t, 2, "not a list of nodes")
	}
}

func TestIdleGPUsAreSuspected(t *testing.T) {
	held := func(id int, user, cpuTime string) string {
		const times = "COMPLETED|2026-03-14T00:00:00|2026-03-16T00:00:00|cpu=1,gres/gpu=2"
		return fmt.Sprintf("%d|notebook|%s|bio|gpu|%s|%s|g1|\n%[1]d.batch|batch||bio||%[3]s|%[4]s|g1|\n",
			id, user, times, cpuTime)
	}
	path := fileWith(t, "jobs.txt", savedHeader+held(1, "ana", "00:10:00")+held(2, "bruno", "1-20:00:00"))
	var waste struct {
		Suspects []struct {
			User    string
			Seconds int `json:"gpu_suspected_seconds"`
		} `json:"suspected_idle_gpus"`
	}
	clitest.Run("report", "waste", "--from", path, "--json").Decode(t, &waste)
	if got := fmt.Sprint(waste.Suspects); got != "[{ana 345600}]" {
		t.Errorf("suspects: %s", got)
	}
	clitest.Run("report", "waste", "--from", path, "--rank", "gpu").Expect(t, 0, "suspicion", "notebook")
}

func TestLeadersHearOfEachThresholdOnce(t *testing.T) {
	t.Setenv("SFIT_MAIL_SPOOL", t.TempDir())
	t.Setenv("SFIT_MAIL_ADDRESS_FILE", fileWith(t, "addresses", "# leaders\nbruno bruno@example.org\n"))
	setSettings(t, "[digest.leaders]\ngrant = ['pi@example.org']")
	used := 0
	site := &editedSite{edit: func(_, printed string) string {
		return regexp.MustCompile(`cpu=900000\(\d+\)`).ReplaceAllString(printed, fmt.Sprintf("cpu=100(%d)", used))
	}}
	site.expectMail(t, "digest --quotas")
	site.expectMail(t, "digest --quotas --send", "pi@example.org")
	for _, step := range []struct {
		used int
		to   string
	}{{81, "bruno@example.org"}, {81, ""}, {79, ""}, {82, ""}, {100, "bruno@example.org"}, {96, ""}, {10, ""},
		{85, "bruno@example.org"}} {
		used = step.used
		site.expectMail(t, "digest --quotas --send", strings.Fields(step.to)...)
	}
}

func TestAPurgeThatCannotBeCheckedIsTold(t *testing.T) {
	made := demo.New(func() time.Time { return demo.Start })
	runner := clitest.RunnerFunc(func(command slurm.Command, stdout io.Writer) (string, error) {
		if strings.Contains(command.Line(), "sacctmgr show config") {
			return "", slurm.ErrNoAnswer
		}
		return made.Run(t.Context(), command, stdout)
	})
	clitest.Call{Runner: runner}.Run("report", "users", "--no-store").Expect(t, 3, "Whether Slurm has purged")
}

func TestAStatementLeavesNothingOutUnsaid(t *testing.T) {
	rows := savedHeader
	for i := range 300 {
		rows += fmt.Sprintf("%d|a|u%d|p%03[2]d|gpu|COMPLETED|2026-02-20T00:00:00|2026-02-20T01:30:00|cpu=1,gres/gpu=2|01:00:00|g1|\n", i+1, i)
	}
	statement := []string{"report", "cost", "--from", fileWith(t, "jobs.txt", rows), "--month=2026-02"}
	const cpuRate = "[[cost.rate]]\nper_hour = 1\nfrom = 2026-01-01\n"
	setSettings(t, cpuRate)
	clitest.Run(statement...).Expect(t, 0, "in February 2026", "Nothing is charged for 900 GPU-hours")
	clitest.Run(append(statement, "--csv")...).Expect(t, 0, ",1.5,3,2026-02-01,2026-02-28\n")
	clitest.Run(append(statement, "--csv", "out.csv")...).Expect(t, 2, "put > before")
	page := filepath.Join(t.TempDir(), "statement.html")
	clitest.Run(append(statement, "--html", page)...).Expect(t, 0)
	if saved, err := os.ReadFile(page); err != nil || !strings.Contains(string(saved), "u299") {
		t.Errorf("the page lacks the last row: %v", err)
	}
	setSettings(t, cpuRate+"[[cost.rate]]\nresource = 'gpu'\npartition = 'a100'\nper_hour = 1\nfrom = 2026-01-01")
	clitest.Run(statement...).Expect(t, 3, "leaves out 900 GPU-hours")
}
