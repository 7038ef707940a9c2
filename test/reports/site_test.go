package reports_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/usage"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/model/units"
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
	l.backdate(t, day(5, 1))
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
	t.Run("utilization by month and partition", func(t *testing.T) { l.testDivided(t, sfit, day(1, 1)) })
	since, server := uts(day(4, 1).Unix()), lab.StartPostgres(t, "fsync=off")
	file, database := l.shareFile(t, settings, since), l.shareDatabase(t, server, settings, since)
	t.Run("a purge", func(t *testing.T) {
		sfit("sync --all --store kept.db -S "+since).Expect(t, 0)
		l.sql(t, "delete from lab_job_table where id_job = 9001")
		sfit("quota -A bio").Expect(t, 3, "at least 60", "60 core-hours more", day(2, 1).Format(time.DateOnly))
		sfit("quota -A bio --store kept.db").Expect(t, 0, "120 of 100", "!purged")
		sfit("sync --all --store late.db -S "+since).Expect(t, 0, "already purged")
		offline := "report users --offline -S " + since
		sfit(offline+" --store late.db").Expect(t, 3, "lower bound", day(2, 1).Format(time.DateOnly))
		sfit(offline+" --store late.db -A physics").Expect(t, 0, "!purged")
		sfit(offline+" --store kept.db").Expect(t, 0, "!purged")
		compared := "report users --compare --csv -o user,hours --month " + day(3, 1).Format("2006-01")
		sfit(compared+" --store kept.db").Expect(t, 0, "\nana,0,216000,-1\n")
		// sreport reads a whole month from the sums of months.
		l.Output(t, "root", "sacctmgr", "-i", "rollup", uts(day(4, 1).Unix()), uts(day(3, 1).Unix()))
		sfit(compared).Expect(t, 3, "60 core-hours more", "the period before", "incomplete")
	})
	t.Run("staff read the store", func(t *testing.T) {
		l.sql(t, addJob(9004, "chloe", "physics", "n1", 7, 3, time.Now().Add(-2*time.Second), time.Second))
		defer l.sql(t, "delete from lab_job_table where id_job = 9004")
		t.Run("as a group", file.testReading)
		t.Run("after a sync was killed", file.testInterrupted)
		before := len(server.Log(t))
		t.Run("as a role", database.testReading)
		clitest.Result{Stdout: server.Log(t)[before:]}.Expect(t, 0, "!ERROR")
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

// backdate makes the cluster as old as a moment. A rollup sums no job of a time for which the cluster is not
// registered, which the controller does in the background. And at the next full hour, slurmdbd's own rollup would
// start from that moment and purge as it goes, unless it has been told that it is up to date.
func (l filled) backdate(t *testing.T, since time.Time) {
	const registered = "from lab_event_table where node_name = '' and time_end = 0"
	lab.Eventually(t, "the cluster is registered", func() bool { return l.sql(t, "select count(*) "+registered) == "1" })
	now := time.Now()
	l.sql(t, fmt.Sprintf(`delete from lab_last_ran_table; insert into lab_last_ran_table values (%d, %d, %d);
		update lab_event_table set time_start = %d where node_name = '' order by time_start limit 1`,
		app.HourOf(now).Unix(), units.Midnight(now).Unix(), usage.Month.Around(now).Since.Unix(), since.Unix()))
}

// testDivided takes the day on each side of a month's start. Ten CPUs ran for an hour before it and two after.
func (l filled) testDivided(t *testing.T, sfit func(string) clitest.Result, start time.Time) {
	l.since, l.until = start.Unix()-day, start.Unix()+day
	l.sql(t, fmt.Sprintf(`insert into lab_event_table (time_start, time_end, node_name, cluster_nodes, reason, state, tres)
		values (%d, %d, 'n2', '', 'made up', 1, '1=8')`, start.Unix()-2*hour, start.Unix()+hour))
	defer l.sql(t, "delete from lab_event_table where reason = 'made up'")
	l.Output(t, "root", "sacctmgr", "-i", "rollup", uts(l.since-day), uts(l.until+day))
	l.Output(t, "root", "scontrol", "create", "PartitionName=wide", "Nodes=n2,g1")
	report := fmt.Sprint("report utilization --csv -S ", uts(l.since), " -E ", uts(l.until))

	months := sfit(report + " --by month")
	for _, ends := range [][2]int64{{l.since, start.Unix()}, {start.Unix(), l.until}} {
		l.since, l.until = ends[0], ends[1]
		want := l.sreport(t, "cluster utilization format=Allocated,Down,PlannedDown,Reserved,Idle,Reported")[0]
		months.Expect(t, 0, "\nlab,cpu,"+want[0]+",,,"+strings.Join(want, ",")+",")
	}
	months.Expect(t, 0, ",36000,57600,", ",72000,28800,")
	sfit(report+" --by partition").Expect(t, 0, "\nlab,cpu,108000,,,108000,86400,,,,2764800,,cpu,2,wide\n",
		"\nlab,cpu,0,,,0,86400,,,,2764800,,wide,2,cpu gpu\n", "\nlab,gpu,0,,,0,0,,,,345600,,gpu,1,wide\n",
		"share nodes: cpu, gpu, wide")
	sfit("report utilization --csv --by partition -p cpu -S 150d").Expect(t, 0, ",,,,,,,cpu,2,wide\n", "another size")
	sfit(fmt.Sprint("report utilization --compare --csv -S ", uts(l.since), " -E ", uts(l.until))).Expect(t, 0,
		"\nlab,cpu,72000,,,72000,28800,", ",36000,,,36000,57600,", ",1\n")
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
