package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/test/lab"
)

// benchSite times every project's quota on a site of 2,000 accounts, and a year's statement, both from the store.
func benchSite(b *bench) {
	const accounts = 2000
	l, dir := lab.Start(b, lab.Options{}), lab.TempDir(b)
	write := func(name, text string) string {
		b.check(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
		return filepath.Join(dir, name)
	}
	names := make([]string, accounts)
	for i := range names {
		names[i] = fmt.Sprint("acct", i)
	}
	for some := range slices.Chunk(names, 200) {
		l.Output(b, "root", "sacctmgr", "-iQ", "add", "account", strings.Join(some, ","), "GrpTRESMins=cpu=60000000")
	}
	path, first := filepath.Join(dir, "history.db"), time.Now().AddDate(0, 0, -360)
	generate(b, path, historySize(b))
	day := first.Format(time.DateOnly)
	settings := write("sfit.toml", fmt.Sprintf("cost.rate = [{per_hour = 0.02, from = 2000-01-01}, "+
		"{per_hour = 0.03, from = %s}]", first.AddDate(0, 6, 0).Format(time.DateOnly)))
	budgets := write("budgets.csv", "accounts,hours,start\n"+strings.Join(append(names, ""), ",1000000,"+day+"\n"))
	sfit := func(line string, variables ...string) func() *exec.Cmd {
		return func() *exec.Cmd {
			command := l.Command("root", lab.Binary(b), append(strings.Fields(line), "--store", path)...)
			command.Env = slices.Concat(command.Env, variables, []string{"SFIT_CONFIG=" + settings})
			return command
		}
	}
	if listed := lab.Capture(b, sfit("quota --all")()); strings.Count(listed.Stdout, "account acct") != accounts {
		b.Fatalf("not every account is listed: %s", listed.Stderr)
	}
	bare := func() *exec.Cmd { return l.Command("root", "scontrol", "show", "assoc_mgr", "users=root") }
	times := b.sideBySide(3, bare, sfit("quota --all"), sfit("report cost -S "+day),
		sfit("quota --all", "SFIT_QUOTA_BUDGETS_FILE="+budgets))
	b.note("bare scontrol show assoc_mgr: %v", times[0])
	b.atMost("quota --all for 2,000 accounts", times[1].Seconds(), 1, " s")
	b.atMost("a year's report cost", times[2].Seconds(), 1, " s")
	b.atMost("quota --all with a year's budget for each too", times[3].Seconds(), 1, " s")
}
