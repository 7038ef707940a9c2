package reports_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/sfit-hpc/sfit/internal/ui/cli/clitest"
	"github.com/sfit-hpc/sfit/test/lab"
)

// addJob writes a made-up job into accounting. Slurm's states 3 and 5 are COMPLETED and FAILED.
func addJob(id int, user, account, node string, cpus, state int, start time.Time, ran time.Duration) string {
	return fmt.Sprintf(`insert into lab_job_table (job_db_inx, id_job, account, id_assoc, nodelist, cpus_req, state,
		time_submit, time_eligible, time_start, time_end, tres_alloc, tres_req, job_name, id_qos, id_resv, id_wckey, id_user,
		id_group, het_job_id, het_job_offset, state_reason_prev, nodes_alloc, priority, timelimit, lab_job_table.partition)
		select %d, %[1]d, acct, id_assoc, '%[4]s', %[5]d, %[6]d, %[7]d, %[7]d, %[7]d, %[8]d, '1=%[5]d,4=1,5=%[5]d', '1=%[5]d',
		'made-up', 1, 0, 0, 30000, 30000, 0, 4294967294, 0, 1, 1, 1440, 'cpu' from lab_assoc_table
		where user = '%[2]s' and acct = '%[3]s';`, id, user, account, node, cpus, state, start.Unix(), start.Add(ran).Unix())
}

// A month's work on a site that purges, with a child account that is deleted and a node that fails jobs.
func TestRunningASite(t *testing.T) {
	t.Parallel()
	l := filled{Lab: lab.Start(t, lab.Options{AccountingConf: "PurgeJobAfter=2months"})}
	year, month, _ := time.Now().Date()
	day := func(monthsAgo time.Month, day int) time.Time {
		return time.Date(year, month-monthsAgo, day, 0, 0, 0, 0, time.Local)
	}
	settings, outbox := filepath.Join(l.Work, "sfit.toml"), filepath.Join(l.Work, "outbox")
	check(t, os.WriteFile(outbox+".sh", []byte("#!/bin/sh\ngrep ^Subject: >>"+outbox), 0o755))
	check(t, os.WriteFile(settings, fmt.Appendf(nil, siteSettings, l.Work, outbox,
		day(4, 1).Format(time.DateOnly), day(1, 15).Format(time.DateOnly)), 0o644))
	sfit := func(line string) clitest.Result {
		return l.Run(t, "root", "env", append([]string{"SFIT_CONFIG=" + settings, lab.Binary(t)}, strings.Fields(line)...)...)
	}
	idle := l.Submit(t, "ana", "sleep 600")

	sfit("admin add-user chloe -A coral --parent bio --yes").Expect(t, 0, "will be made under bio", "Done")
	l.sql(t, addJob(9001, "ana", "bio", "n1", 10, 3, day(4, 10), 6*time.Hour)+
		addJob(9002, "chloe", "coral", "n1", 10, 3, day(1, 15).Add(-time.Hour), 3*time.Hour)+
		addJob(9003, "ana", "bio", "n1", 10, 3, day(1, 1).Add(-time.Hour), 3*time.Hour))
	l.sql(t, fmt.Sprintf("update lab_event_table set time_start = %d where node_name = ''", day(5, 1).Unix()))
	l.Output(t, "root", "sacctmgr", "-i", "rollup", uts(day(4, 9).Unix()), uts(day(4, 12).Unix()))
	l.Run(t, "root", "sreport", "-nP", "cluster", "AccountUtilizationByUser", "start="+uts(day(4, 1).Unix()),
		"end="+uts(day(2, 8).Unix())).Expect(t, 0, "|3600|")
	l.Output(t, "root", "sacctmgr", "-i", "delete", "account", "coral")

	t.Run("a deleted account, a new rate and a month's start", func(t *testing.T) {
		sfit("report cost -A bio --csv").Expect(t, 0, "\nbio,ana,1,72000,", ",2.00,", "\ncoral,chloe,1,108000,", ",6.00,")
		sfit("report cost -A bio --json").Expect(t, 0, `"cost": "8.00"`, `"opening_seconds": 108000`,
			`"closing_seconds": -72000`)
		sfit("9002").Expect(t, 0, "Cost", " 6.00.")
		sfit("quota --warn 80%").Expect(t, 4, "budget bio", " 120 ", "spent", "!purged")
	})
	t.Run("a purge", func(t *testing.T) {
		sfit("sync --all --store kept.db -S "+uts(day(4, 1).Unix())).Expect(t, 0)
		l.sql(t, "delete from lab_job_table where id_job = 9001")
		sfit("quota -A bio").Expect(t, 3, "at least 60", "60 core-hours more", day(2, 1).Format(time.DateOnly))
		sfit("quota -A bio --store kept.db").Expect(t, 0, "120 of 100", "!purged")
	})
	t.Run("each digest writes once", func(t *testing.T) {
		l.WaitState(t, idle, "RUNNING")
		lab.Eventually(t, "the job is found idle", func() bool {
			return strings.Contains(sfit("digest --idle").Stdout, "due")
		})
		for range 2 {
			sfit("digest --idle --send").Expect(t, 0)
			sfit("digest --quotas --send --store kept.db").Expect(t, 0)
		}
		mail, err := os.ReadFile(outbox)
		check(t, err)
		if !regexp.MustCompile(`^Subject: .*idle.*\nSubject: .*Budget bio has used 120%.*\n$`).Match(mail) {
			t.Errorf("the mail was:\n%s", mail)
		}
	})
	t.Run("a node that fails jobs", func(t *testing.T) { l.testNodes(t, sfit) })
}

const siteSettings = `mail = {spool = "%s/spool", sendmail = "%s.sh"}
digest = {idle_after = "5s"}
quota.budget = [{accounts = ["bio"], hours = 100, start = %s, leaders = ["pi@example.org"]}]
cost.rate = [{per_hour = 0.1, from = %[3]s}, {per_hour = 0.25, from = %s}]
`

func (l filled) testNodes(t *testing.T, sfit func(string) clitest.Result) {
	id := 10_000
	run := func(user, account, node string, state, count int) {
		var jobs string
		for range count {
			id++
			jobs += addJob(id, user, account, node, 1, state, time.Now().Add(-2*time.Hour), time.Second)
		}
		l.sql(t, jobs)
	}
	members := map[string]string{"ana": "bio", "bruno": "bio", "chloe": "physics"}
	for user, account := range members {
		run(user, account, "n1", 3, 15)
		run(user, account, "ht1", 3, 5)
	}
	run("ana", "bio", "ht1", 5, 60)
	sfit("report nodes").Expect(t, 0, "On no node", "No node was down")
	l.sql(t, "delete from lab_job_table where state = 5")
	for user, account := range members {
		run(user, account, "n2", 5, 5)
	}
	sfit("admin drain n2 --reason bad|disk --yes").Expect(t, 0)
	lab.Eventually(t, "accounting has the outage", func() bool {
		return strings.Contains(sfit("report nodes").Stdout, "bad|disk")
	})
	if rows := sfit("report nodes --csv").Stdout; !regexp.MustCompile(`\nn2,15,15,[\d.]+,3,true,1,`).MatchString(rows) ||
		strings.Count(rows, "true") != 1 {
		t.Errorf("only n2 fails jobs:\n%s", rows)
	}
}
