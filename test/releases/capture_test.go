package releases_test

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sfit-hpc/sfit/internal/source/slurm"
	"github.com/sfit-hpc/sfit/test/lab"
)

var (
	isCapturing = flag.Bool("capture", false, "record the Slurm that is first on PATH, in place of its test data")
	runningLab  = flag.String("lab", "", "with -capture, a lab's `directory` in which the workload has just run")
)

// queueFields is more than sfit asks of squeue. Those that a release lacks are left out of its recording.
const queueFields = `JobArrayID JobID UserName Account Partition QOS Reservation State Reason PriorityLong Nice
	SubmitTime EligibleTime StartTime EndTime TimeUsed TimeLimit TimeLeft TimeMin Deadline AccrueTime PendingTime
	tres-alloc tres-per-node tres-per-job tres-per-task tres-per-socket cpus-per-tres mem-per-tres NumCPUs NumNodes
	NumTasks cpus-per-task MinCPUs MinMemory MaxNodes OverSubscribe NodeList SchedNodes BatchHost BatchFlag Dependency
	Licenses Feature ReqNodes Name Comment Command WorkDir STDOUT STDERR Cluster ArrayJobID ArrayTaskID HetJobID
	HetJobOffset Requeue RestartCnt exit_code UserID GroupName SLUID Exclusive`

func TestCapture(t *testing.T) {
	if !*isCapturing {
		return
	}
	l := lab.Attach(*runningLab)
	if *runningLab == "" {
		l = lab.Start(t, lab.Options{})
		lab.Capture(t, exec.Command(lab.Tool("slurm-lab-workload"), l.Dir)).Expect(t, 0)
	}
	t.Setenv("SLURM_CONF", filepath.Join(l.Dir, "slurm.conf"))
	r := &recording{IDs: map[string]string{}, Calls: map[string]answer{}, real: realSlurm{}}
	settle(t, l, r)
	sampled := strings.Join(strings.Fields(run(t, "sstat", "--helpformat")), ",")
	r.Tables = map[string]table{
		"sstat":  dump(t, "sstat", "--allsteps", "--parsable", "--noconvert", "--format="+sampled, "--jobs="+r.IDs["live"]),
		"squeue": dumpQueue(t, l),
	}
	numbers := make([]string, 100)
	for i := range numbers {
		numbers[i] = fmt.Sprint(i + 1)
	}
	r.Tables["sacct"] = dump(t, "sacct", "--allusers", "--duplicates", "--parsable", "--delimiter=\x1f", "--noconvert",
		"--format=ALL", "--jobs="+strings.Join(numbers, ","))
	r.At = time.Now().Truncate(time.Second).Add(time.Second)
	release := regexp.MustCompile(`\d+\.\d+`).FindString(l.Output(t, "root", "scontrol", "--version"))
	replay(t, release, r)
	prefix := strings.TrimSuffix(l.Output(t, "root", "which", "scontrol"), "/bin/scontrol")
	paths := strings.NewReplacer(l.Dir, "/tmp/lab", prefix+"/", "/usr/")
	if err := r.save("testdata/"+release+".json.gz", paths); err != nil {
		t.Fatal(err)
	}
}

// settle waits for the workload, finds its jobs, and adds an hour of made-up sums for sreport to print.
func settle(t *testing.T, l *lab.Lab, r *recording) {
	l.WaitState(t, l.Output(t, "root", "squeue", "-h", "-n", "live", "-o", "%F"), "RUNNING")
	// The workload's own crowded job may have slipped in before live.
	l.Output(t, "root", "scancel", "-n", "crowded")
	r.IDs["crowded"] = l.Submit(t, "chloe", "true", "-J", "crowded", "-N2", "--exclusive")
	lab.Eventually(t, "crowded waits for room", func() bool {
		return l.Output(t, "root", "squeue", "-h", "-o", "%r", "-j", r.IDs["crowded"]) == "Resources"
	})
	for _, name := range []string{"live", "held", "later", "over-quota"} {
		r.IDs[name] = l.Output(t, "root", "squeue", "-h", "-n", name, "-o", "%F")
	}
	for _, name := range []string{"single", "sweep", "lopsided", "fails", "timeout", "het", "requeued"} {
		r.IDs[name] = firstNumber.FindString(l.Output(t, "root", "sacct", "-anPX", "-Snow-1day", "-oJobID", "--name", name))
		l.WaitEnded(t, r.IDs[name])
	}
	lab.Eventually(t, "live has used its CPU time", func() bool {
		least := l.Run(t, "root", "sstat", "-anP", "-oMinCPU", "-j", r.IDs["live"]).Stdout
		return regexp.MustCompile(`:0[2-9]`).MatchString(least)
	})
	l.AddHourOfUse(t, "lab", time.Now().Add(-4*time.Hour))
}

func run(t *testing.T, program string, args ...string) string {
	var stdout strings.Builder
	if stderr, err := (slurm.System{}).Run(t.Context(), slurm.Command{Name: program, Args: args}, &stdout); err != nil {
		t.Fatalf("%s: %v: %s", program, err, stderr)
	}
	return stdout.String()
}

// dump reads rows in which every cell ends with a delimiter, so that a newline in a job's name ends nothing.
func dump(t *testing.T, program string, args ...string) table {
	delimiter := "\x1f"
	if program == "sstat" {
		delimiter = "|"
	}
	var rows table
	for row := range strings.SplitSeq(strings.TrimSuffix(run(t, program, args...), delimiter+"\n"), delimiter+"\n") {
		rows = append(rows, strings.Split(row, delimiter))
	}
	return rows
}

func dumpQueue(t *testing.T, l *lab.Lab) table {
	fields := slices.DeleteFunc(strings.Fields(queueFields), func(field string) bool {
		return l.Run(t, "root", "squeue", "-O", field).Stderr != ""
	})
	format := "--Format=" + strings.Join(fields, ":0\x1f,") + ":0\x1f"
	return append(table{fields}, dump(t, "squeue", "--all", "--noheader", "--noconvert", "--states=all", format)...)
}

// realSlurm enters the running job as its owner, which Slurm does not allow root.
type realSlurm struct{ slurm.System }

func (s realSlurm) Run(ctx context.Context, command slurm.Command, stdout io.Writer) (string, error) {
	if command.Name == "srun" {
		asOwner := []string{"--reuid=bruno", "--regid=bruno", "--clear-groups", "srun"}
		command.Name, command.Args = "setpriv", append(asOwner, command.Args...)
	}
	return s.System.Run(ctx, command, stdout)
}
