package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/test/lab"
)

func init() { scenarios["check"], scenarios["logs"] = benchCheck, benchLogs }

func benchCheck(b *bench) {
	const rounds, allowance = 15, 100 * time.Millisecond
	l := lab.Start(b, lab.Options{})
	l.Output(b, "root", "scontrol", "create", "PartitionName=long", "Nodes=n[1-2]", "MaxTime=14-0")
	b.check(os.WriteFile(filepath.Join(l.Work, "job.sh"), []byte("#!/bin/sh\n#SBATCH -c 2 -t 30 --mem=1G\ntrue\n"), 0o644))
	l.WaitEnded(b, l.Output(b, "ana", "sbatch", "--parsable", "job.sh"))
	var answer struct{ Places []struct{} }
	if l.Sfit(b, "ana", "check", "job.sh", "--json").Decode(b, &answer); len(answer.Places) != 4 {
		b.Fatalf("sfit tried %d partitions, not 4", len(answer.Places))
	}
	command := func(name string, args ...string) func() *exec.Cmd {
		return func() *exec.Cmd { return l.Command("ana", name, args...) }
	}
	times := b.sideBySide(rounds, command("sbatch", "--test-only", "job.sh"),
		command(lab.Binary(b), "check", "job.sh"), command(lab.Binary(b), "check", "job.sh", "--no-advice"),
		command("sacctmgr", "-nP", "show", "qos", "format=Name"))
	b.note("sbatch --test-only: %s; sfit check: %s; with --no-advice: %s", times[0], times[1], times[2])
	b.note("one bare question to slurmdbd, of %s: %s", l.Output(b, "ana", "sacct", "--version"), times[3])
	b.atMost("check, over 3 trials plus 100 ms", ratio(times[1], 3*times[0]+allowance), 1, " times")
}

// benchLogs makes one failed array of ana's out of the lab's made-up jobs. Its large file is sparse.
func benchLogs(b *bench) {
	const tasks, first, rounds, large = 1000, 1000001, 7, 10_000_000_000
	l := labFilledWith(b, tasks)
	l.Output(b, "root", "mariadb", "-S", filepath.Join(l.Dir, "db.sock"), "slurm_acct_db", "-e", fmt.Sprintf(
		`update lab_job_table set id_array_job = %d, id_array_task = id_job - %[1]d, state = 5, exit_code = 256,
		id_assoc = (select id_assoc from lab_assoc_table where user = 'ana'), account = 'bio', id_user = %s,
		id_group = %s, job_name = 'sweep', work_dir = '%s', time_submit = unix_timestamp() - 200000,
		time_eligible = time_submit, time_start = time_submit, time_end = time_submit + 60;
		update lab_step_table set state = 5`,
		first, l.Output(b, "ana", "id", "-u"), l.Output(b, "ana", "id", "-g"), l.Work))
	chatter := strings.Repeat("step 1234 of 5000: the loss is 0.0321, and the residual is 1.5e-07\n", 2000)
	for task := range tasks {
		file, err := os.Create(filepath.Join(l.Work, fmt.Sprintf("slurm-%d_%d.out", first, task)))
		b.check(err)
		text := fmt.Appendf(nil, "%sFileNotFoundError: 'input/%d.csv'\n", chatter, task)
		_, err = file.WriteAt(text, map[bool]int64{true: large}[task == tasks/2])
		b.check(errors.Join(err, file.Close()))
	}
	logs := func() *exec.Cmd { return l.Command("ana", lab.Binary(b), "logs", fmt.Sprint(first)) }
	if got := lab.Capture(b, logs()); !strings.Contains(got.Stdout, "1,000 tasks: FileNotFoundError") {
		b.Fatalf("the tasks are not one group: %+v", got)
	}
	times := b.sideBySide(rounds, logs,
		func() *exec.Cmd { return l.Command("ana", "sacct", "-P", "-j", fmt.Sprint(first)) })
	b.note("sacct alone on the array: %s", times[1])
	b.atMost("logs of 1,000 failed tasks, one of 10 GB", times[0].Seconds(), 1, " s")
	b.atMost("its memory", b.peakMegabytes(logs()), 50, " MB")
}
