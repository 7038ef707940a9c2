package act_test

import (
	"slices"
	"strings"
)

const large, buggy, asked = 17, 23, 1000

// sweep asks for ten times what most tasks need. The large one stays until it is killed, unless it has room.
const sweep = `#!/bin/sh
#SBATCH --mem=1000M --time=60 --array=1-30
task=$SLURM_ARRAY_TASK_ID
echo $task >>started
[ "$1/$COLOUR/$SLURM_SUBMIT_DIR" = "two words/red/$PWD" ] || exit 9
until [ -e go ]; do sleep 0.2; done
case $task in
17) ../burn 700 0 $((SLURM_MEM_PER_NODE < 700 ? 200 : 1)) || exit ;;
23) echo "ValueError: sample 23 has no reads" >&2; exit 1 ;;
[123]) ../burn 95 0 4 ;;
*) ../burn 95 0 1 ;;
esac
echo $task >>completed
`

func tasksBut(left ...int) (tasks []int) {
	for task := 1; task <= 30; task++ {
		if !slices.Contains(left, task) {
			tasks = append(tasks, task)
		}
	}
	return tasks
}

func (d *desk) submitSweep() (id string) {
	d.write("sweep.sh", sweep)
	return d.output("COLOUR=red sfit submit sweep.sh --pilot 3 --retry 2 --parsable -- 'two words'")
}

func (d *desk) expectTasks(name string, want []int) {
	d.Helper()
	if got := d.tasks(name); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		d.Errorf("%s: %v\n%s", name, got, d.sh("cat ~/.local/share/sfit/submitted/lab/*/helper.log").Stdout)
	}
}

func pilotsAndRetries(d *desk) {
	id := d.submitSweep()
	d.output("touch go; echo 'exit 7' >sweep.sh") // a retry runs what was submitted
	d.expect("sfit --wait "+id, 0, "Including retries", "29 of 30 tasks", "task 23 (error)", "sfit retry "+id)
	d.awaitIdle()
	d.expectTasks("completed", tasksBut(buggy))
	d.expectTasks("started", append(tasksBut(), large))
	for task, held := range d.memoryOf(id) {
		if isPilot := task <= 3; isPilot && held != asked || !isPilot && held >= asked/3 {
			d.Errorf("task %d held %d MiB", task, held)
		}
	}
	d.expect("sfit logs "+id, 0, "ValueError: sample 23 has no reads")
	d.expect("sfit --fail "+id+"_17", 0, "Done    1 of 1 task")
	d.expect("sfit --fail "+id, 4)
	d.expect("sfit advise", 0, "sweep", "!sfit-helper")
	d.equal("ls | grep -c '^slurm-'", "31")
}

func helpersCancelled(d *desk) {
	id := d.submitSweep()
	d.equal("squeue -h -o %T -n sfit-helper-"+id, "PENDING\nPENDING")
	d.await(`[ "$(wc -l <started)" = 3 ]`)
	d.expect("sfit why "+id, 0, "sfit's helper")
	d.output("scancel -n sfit-helper-" + id + "; touch go")
	d.awaitIdle()
	d.expectTasks("completed", tasksBut(buggy))
	d.expectTasks("started", tasksBut())
	for task, held := range d.memoryOf(id) {
		if held != asked {
			d.Errorf("task %d held %d MiB", task, held)
		}
	}
}

func allPilotsFail(d *desk) {
	d.write("greedy.sh", "#!/bin/sh\n#SBATCH -p gpu --mem-per-cpu=100 -t 10\n"+
		"../burn 110 0 $((SLURM_MEM_PER_CPU < 120 ? 200 : 1)) && echo $SLURM_ARRAY_TASK_ID >>completed\n")
	id := d.output("sfit submit greedy.sh --array=1-9:2 --pilot 2 --parsable")
	d.await("squeue -h -o %r -j " + id + " | grep -q JobHeldUser")
	d.expect("sfit why "+id, 0, "tasks 1,3 ran out of memory", "--pilot", "sfit resize "+id, "scontrol release")
	d.lab.Sfit(d, "ana", "resize", id, "--yes").Expect(d.T, 1, "belongs to bruno")
	d.expect("sfit resize "+id, 2, "MinMemoryCPU=", "--yes")
	d.expect("sfit resize "+id+" --yes", 0, "Tasks 5,7,9 have the new request", "stays on hold")
	d.output("sfit why " + id + " | grep -o 'scontrol release.*' | sh")
	d.awaitIdle()
	d.expectTasks("completed", []int{5, 7, 9})
}

// Whoever cancels an array does not want its killed task to come back.
func arrayCancelled(d *desk) {
	d.write("doomed.sh", "#!/bin/sh\n#SBATCH -p gpu --mem=100 -t 10\necho $SLURM_ARRAY_TASK_ID >>started\n"+
		"../burn $((SLURM_ARRAY_TASK_ID == 1 ? 110 : 1)) 0 200\n")
	id := d.output("sfit submit doomed.sh --array=1-4%1 --retry 1 --parsable")
	d.await("grep -qx 2 started")
	d.output("scancel " + id)
	d.awaitIdle()
	d.expectTasks("started", []int{1, 2})
	d.expect("sfit retry "+id+" --dry-run", 0, "out of memory", "Tasks 2-4 were cancelled", "--array=1%1")
}

// Slurm passes the trial of a helper, and then refuses it.
func helperRefused(d *desk) {
	d.write("bin/sbatch", `#!/bin/sh
case "$*" in *--test-only*) ;; *sfit-helper*) echo "sbatch: error: QOSMaxSubmitJobPerUserLimit" >&2; exit 1 ;; esac
PATH=${PATH#*:} exec sbatch "$@"
`)
	d.write("small.sh", "#!/bin/sh\n#SBATCH -p smt --mem=100 -t 10\necho $SLURM_ARRAY_TASK_ID >>completed\n")
	d.expect("sfit submit small.sh -a 1-3 --pilot 1", 3, "Submitted batch job", "a helper is not", "QOSMaxSubmit")
	d.awaitIdle()
	const heldFor = "SLURM_TIME_FORMAT=%s sacct -nX -S now-1hour --name small.sh -o Submit,Eligible | awk '$2 - $1 < 120'"
	d.equal(heldFor+" | wc -l", "3") // none sat out its head start
	d.expectTasks("completed", []int{1, 2, 3})
}

func submitLikeSbatch(d *desk) {
	const script = "#!/bin/sh\n#SBATCH -p gpu --mem=100 -t 10\n../burn 110 0 $((SLURM_MEM_PER_NODE < 120 ? 200 : 1))\n"
	d.write("tight.sh", script)
	d.expect("sfit submit tight.sh --mem=900G", 4, "Nothing was submitted", "!Submitted batch")
	d.expect("sfit submit tight.sh --pilot 2", 2, "only an array")
	printed := d.output("sfit submit tight.sh")
	id, isSbatchs := strings.CutPrefix(printed, "Submitted batch job ")
	if !isSbatchs {
		d.Fatalf("printed %q", printed)
	}
	d.lab.WaitEnded(d, id)
	d.expect("sfit submit tight.sh", 2, "ran out of memory", "--yes", "!Submitted batch")
	if own := d.actions("sfit submit tight.sh --mem=90 --dry-run")[0]; own.Command != "sbatch --mem=90 tight.sh" {
		d.Errorf("the user's own option gave %+v", own)
	}
	d.lab.WaitState(d, d.output("sfit submit tight.sh --yes --parsable"), "COMPLETED")
	d.equal("cat tight.sh", strings.TrimSpace(script))
}
