package queue_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/sfit-hpc/sfit/test/lab"
)

type figure struct{ limit, used int }

// assocMgr reads one limit(used) from the record that starts with some text, in its own simple way.
func (c cluster) assocMgr(t *testing.T, record, kind, resource string) figure {
	t.Helper()
	_, text, _ := strings.Cut(c.Output(t, "root", "scontrol", "show", "assoc_mgr"), record)
	match := regexp.MustCompile(` ` + kind + `=(?:\S*,)?` + resource + `=(N|\d+)\((\d+)\)`).FindStringSubmatch(text)
	if match == nil {
		t.Fatalf("assoc_mgr has no %s of %s after %s", kind, resource, record)
	}
	return figure{int(number(t, strings.Replace(match[1], "N", "-1", 1))), int(number(t, match[2]))}
}

func number(t *testing.T, text string) float64 {
	t.Helper()
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		t.Fatal(err)
	}
	return value
}

type quotaRow struct {
	Scope, Name, Kind, Resource string
	Limit                       int     `json:"limit_seconds"`
	Used                        float64 `json:"used_seconds"`
	Committed                   int     `json:"committed_seconds"`
	LimitCount                  int     `json:"limit_count"`
	UsedCount                   *int    `json:"used_count"`
	LimitBytes                  int     `json:"limit_bytes"`
	UsedBytes                   int     `json:"used_bytes"`
	Pace                        float64 `json:"pace_per_day_seconds"`
	Outlook                     string
}

func (c cluster) quotas(t *testing.T, user string) map[string]quotaRow {
	t.Helper()
	var answer struct{ Quotas []quotaRow }
	c.Sfit(t, user, "quota", "--json").Decode(t, &answer)
	byName := map[string]quotaRow{}
	for _, q := range answer.Quotas {
		byName[fmt.Sprint(q.Scope, " ", q.Name, " ", q.Kind, " ", q.Resource)] = q
	}
	return byName
}

func (c cluster) testQuota(t *testing.T) {
	spent := c.Submit(t, "ana", "sleep 8", "-q", "annual", "-N2", "--exclusive")
	c.WaitEnded(t, spent)
	charged := number(t, c.Output(t, "root", "sacct", "-nPX", "-o", "CPUTimeRAW", "-j", spent))
	c.writeBudget(t)
	quotas := c.quotas(t, "ana")
	budget, annual := quotas["budget atlas Budget cpu"], quotas["qos annual GrpTRESMins cpu"]
	if budget.Limit != 3600 || math.Abs(budget.Used-charged) > 0.01 || math.Abs(annual.Pace-charged/14) > 0.01 {
		t.Errorf("sacct charged %v s, but the budget is %+v, and the QOS %+v", charged, budget, annual)
	}
	if warned := c.Sfit(t, "ana", "quota", "--warn", "3%"); warned.Code != 4 || !strings.Contains(warned.Stdout, "atlas") {
		t.Errorf("over 3%% of the budget is used: %+v", warned)
	}
	if quiet := c.Sfit(t, "ana", "quota", "--warn", "99%"); quiet != (lab.Result{}) {
		t.Errorf("cron would mail: %+v", quiet)
	}

	c.hold(t, "ana", "-q", "annual", "-n2")
	c.hold(t, "ana", "-q", "tight", "-n1", "--mem=1G")
	read := func() [5]figure {
		return [...]figure{
			c.assocMgr(t, "QOS=annual", "GrpTRESMins", "cpu"), c.assocMgr(t, "QOS=annual", "GrpTRESRunMins", "cpu"),
			c.assocMgr(t, "Account=life", "GrpTRESMins", "cpu"), c.assocMgr(t, "Account=life", "GrpTRES", "cpu"),
			c.assocMgr(t, "QOS=tight", "MaxTRESPU", "mem"),
		}
	}
	var slurm [5]figure
	lab.Eventually(t, "Slurm's figures stand still", func() bool {
		slurm, quotas = read(), c.quotas(t, "ana")
		return slurm == read()
	})
	annual, life := quotas["qos annual GrpTRESMins cpu"], quotas["account life GrpTRESMins cpu"]
	atOnce, memory := quotas["account life GrpTRES cpu"], quotas["qos tight MaxTRESPU mem"]
	got := [...]figure{
		{annual.Limit / 60, int(annual.Used) / 60}, {-1, annual.Committed / 60}, {life.Limit / 60, int(life.Used) / 60},
		{atOnce.LimitCount, *atOnce.UsedCount}, {memory.LimitBytes >> 20, memory.UsedBytes >> 20},
	}
	if got != slurm || slurm[0].limit != 944 || slurm[0].used < 1 || slurm[1].used < 100 {
		t.Errorf("sfit has %v, assoc_mgr %v", got, slurm)
	}

	// Slurm lists nobody in a QOS who has not used it, but its limits bind them too.
	if jobs := c.quotas(t, "bruno")["qos tight MaxJobsPU jobs"]; jobs.LimitCount != 5 || jobs.UsedCount == nil ||
		*jobs.UsedCount != 0 {
		t.Errorf("bruno may run 5 jobs, and runs none: %+v", jobs)
	}
	if quotas := c.quotas(t, "chloe"); len(quotas) != 0 {
		t.Errorf("nothing binds chloe: %+v", quotas)
	}
}

func (c cluster) writeBudget(t *testing.T) {
	dir := filepath.Join(c.Home("ana"), ".config", "sfit")
	c.Output(t, "ana", "mkdir", "-p", dir)
	start := time.Now().AddDate(0, 0, -30).Format(time.DateOnly)
	settings := "[[quota.budget]]\nname = 'atlas'\naccounts = ['life']\nhours = 1\nstart = " + start + "\n"
	if err := os.WriteFile(filepath.Join(dir, "config.toml"), []byte(settings), 0o644); err != nil {
		t.Fatal(err)
	}
}

type shareRow struct {
	User, Account string
	Rank          *int
	Fairshare     *float64
	Entitled      float64 `json:"entitled_share"`
	Used          float64 `json:"used_share"`
	Usage         float64 `json:"usage_seconds"`
}

func (c cluster) testShare(t *testing.T) {
	c.reconfigure(t, "")
	sshare := func() string {
		return c.Output(t, "ana", "sshare", "-anP", "-o", "Account,User,NormShares,EffectvUsage,RawUsage,FairShare")
	}
	var slurm string
	var users, reversed, tree struct{ Rows []shareRow }
	lab.Eventually(t, "fairshare has been worked out, and stands still", func() bool {
		slurm = sshare()
		c.Sfit(t, "ana", "share", "--json").Decode(t, &users)
		c.Sfit(t, "ana", "share", "--json", "--reverse").Decode(t, &reversed)
		c.Sfit(t, "ana", "share", "--json", "--tree").Decode(t, &tree)
		return slurm == sshare() && !strings.Contains(slurm+"\n", "|0.000000\n")
	})
	lines := strings.Split(slurm, "\n")
	if len(tree.Rows) != len(lines) || len(users.Rows) != 4 {
		t.Fatalf("sshare has\n%s\nsfit has %+v", slurm, tree.Rows)
	}
	for _, r := range append(tree.Rows[1:], users.Rows...) {
		factor := ""
		if r.Fairshare != nil {
			factor = fmt.Sprintf("%f", *r.Fairshare)
		}
		contains(t, slurm+"\n", fmt.Sprintf(" %s|%s|%f|%f|%.0f|%s\n", r.Account, r.User, r.Entitled, r.Used, r.Usage, factor))
	}
	for i, r := range users.Rows {
		if i > 0 && *r.Fairshare < *users.Rows[i-1].Fairshare || reversed.Rows[len(users.Rows)-1-i].User != r.User {
			t.Errorf("row %d is out of order: %+v, reversed %+v", i, users.Rows, reversed.Rows)
		}
	}
	if worst := users.Rows[0]; worst.User != "ana" || *worst.Rank != 4 {
		t.Errorf("ana has run the most, so she is last: %+v", worst)
	}
	contains(t, c.Sfit(t, "ana", "share", "ana").Stdout, "place 4 of 4", "account life had", "half as much after every 7d")
}
