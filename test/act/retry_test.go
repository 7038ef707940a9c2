package act_test

import (
	"strings"
)

// mixed has a task that needs more memory, one that needs more time, and one with a bug.
const mixed = `#!/bin/sh
#SBATCH --mem-per-cpu=100 --time=1
[ "$1/$SLURM_JOB_NAME/$SLURM_JOB_PARTITION" = "input.txt/my sweep/gpu" ] || exit 9
echo $SLURM_ARRAY_TASK_ID >>started
case $SLURM_ARRAY_TASK_ID in
2) ../burn 110 0 $((SLURM_MEM_PER_CPU < 120 ? 200 : 1)) || exit ;;
3) [ -e slow ] || { touch slow; sleep 200; } ;;
4) exit 1 ;;
esac
echo $SLURM_ARRAY_TASK_ID >>completed
`

func retryByCause(d *desk) {
	d.write("mixed.sh", mixed)
	id := d.output("sbatch --parsable -p gpu -J 'my sweep' --array=1-4%2 mixed.sh input.txt")
	d.await("test -e slow")
	d.output("scontrol update JobId=" + id + "_3 EndTime=now+2") // no need to wait out its minute
	d.awaitIdle()
	d.await("! scontrol show job " + id)
	if d.sh("sacct -e | grep -q SubmitLine").Code != 0 {
		d.expect("sfit retry "+id, 1, "Name the script yourself")
		d.Log("This Slurm records no command lines, so the script is named.")
		d.write("bin/retry", "#!/bin/sh\nexec sfit retry \"$@\" -- "+d.dir+"/mixed.sh input.txt\n")
	} else {
		d.write("bin/retry", "#!/bin/sh\nexec sfit retry \"$@\"\n")
	}

	d.lab.Sfit(d, "root", "retry", id, "--yes").Expect(d.T, 1, "belongs to chloe")
	d.expect("retry "+id, 2, "--yes", "environment")
	made := d.actions("cd /; retry " + id + " --yes")
	var got []string
	for _, a := range made {
		got = append(got, a.Cause+" "+a.Tasks)
	}
	const mib = 1 << 20
	if strings.Join(got, ", ") != "memory 2, time 3, error 4" ||
		made[0].Memory <= 110*mib || made[0].Seconds != 60 || made[1].Memory != 100*mib || made[1].Seconds <= 60 ||
		made[2].Memory != 100*mib || made[2].Seconds != 60 {
		d.Fatalf("got %+v", made)
	}
	d.expect("retry "+id+" --yes", 0, "Nothing of", "!Submitted")
	d.awaitIdle()
	d.expect("retry "+id+" --yes", 0, "Task 4 failed in a retry too", "!Submitted")
	d.expect("retry "+made[0].JobID+" --yes", 0, "All of it has completed", "!Submitted")
	d.expectTasks("completed", []int{1, 2, 3})
	d.expectTasks("started", []int{1, 2, 2, 3, 3, 4, 4})
	d.expect("sfit "+id+" | head -5", 0, "3 of 4 tasks", "Not done", "task 4 (error)")
	d.expect("sfit "+id, 0, made[1].JobID, "sfit logs "+made[2].JobID+"_4", "!Ask for more", "!needed up to")
	d.expect("sfit "+id+"_2", 0, "1 of 1 task", "ran out of memory", "!Ask for more")
	d.expect("sfit logs "+id, 0, "3 of 4 tasks", "newest failure", "sfit logs "+made[2].JobID+"_4")
	d.expect("sfit logs "+id+"_2", 0, "1 of 1 task", "1 completed", "!newest failure", "!1 failed")
}

func nothingTwice(d *desk) {
	d.write("flaky.sh", "#!/bin/sh\n#SBATCH -p smt --mem=100 -t 10\necho $SLURM_ARRAY_TASK_ID >>started; exit 1\n")
	id := d.output("sfit submit flaky.sh --parsable --array=1-2 --retry 1")
	d.awaitIdle()
	d.expectTasks("started", []int{1, 2})

	// Slurm takes the job, but its answer is lost.
	d.write("bin/sbatch", "#!/bin/sh\nPATH=${PATH#*:} sbatch \"$@\" >/dev/null\n"+
		"echo 'sbatch: error: Socket timed out on send/recv operation' >&2; exit 1\n")
	d.expect("sfit retry "+id+"_1 --yes", 1, "unknown whether Slurm took")
	d.output("rm bin/sbatch")
	d.awaitIdle()
	d.expect("sfit retry "+id+"_1 --yes", 0, "failed in a retry too", "!Submitted")

	// Slurm refuses it, which must not count as a retry.
	d.expect("sfit retry "+id+"_2 --yes --partition=none", 1, "partition")
	d.output("rm flaky.sh")
	d.expect("sfit retry "+id+"_2 --dry-run", 0, "flaky.sh is gone")
	d.output("for i in 1 2 3 4; do sfit retry " + id + "_2 --yes & done; wait")
	d.awaitIdle()
	d.expectTasks("started", []int{1, 1, 2, 2})

	d.write("flaky.sh", "#!/bin/sh\necho $SLURM_ARRAY_TASK_COUNT\n")
	d.expect("sfit retry "+id+" --yes", 0, "reads SLURM_ARRAY_TASK_COUNT", "!Submitted")
	d.write("flaky.sh", "#!/bin/sh\ntrue\n")
	d.expect("sfit retry "+id+" --dry-run", 0, "flaky.sh has changed", "Run 2 tasks")
}
