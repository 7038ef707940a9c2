package cause_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/sfit-hpc/sfit/internal/analysis/cause"
	"github.com/sfit-hpc/sfit/internal/model/job"
)

func find(state job.State, text string) cause.Cause {
	lines := strings.Split(text, "\n")
	return cause.Find(&job.Job{State: state}, "", func(most int) []string { return lines[max(len(lines)-most, 0):] })
}

// Each made-up output has its cause marked with >.
func TestTheLineThatNamesTheFailure(t *testing.T) {
	for _, text := range []string{
		"Traceback (most recent call last):\n  File \"a.py\", line 3\n    raise Oops(error)\n>Oops: no input\nbye",
		">KeyError: 'x'\nsrun: error: n1: task 0: Exited with exit code 1",
		"Traceback (most recent call last):\n  x\nOSError: a\n\nTraceback (most recent call last):\n  y\n>ValueError: b",
		"loading\n>Error in library(zoo) : there is no package called 'zoo'\nExecution halted",
		">Exception in thread \"main\" java.lang.OutOfMemoryError: Java heap space\n\tat Main.main(Main.java:3)",
		">/var/spool/job7/slurm_script: line 9: bwa: command not found\nepoch 1 error: 0.25\n0 errors",
		"step 5\n>line 4: 1234 Segmentation fault      (core dumped) ./a.out\ndone",
		">a.c:3:1: error: expected ';'\nmake: *** [a.o] Error 1",
		"WARNING: could not find a cache\n>[E::main] failed to open the index\nbye",
		"Error: it was retried\nworking\n>FATAL: the mesh is tangled",
		">ValueError: long ago" + strings.Repeat("\ncleaning up", 50),
		"Traceback (most recent call last):" + strings.Repeat("\n    except KeyError:", 50) + "\n>Oops: no input",
		"starting\n>giving up on sample 7\n",
	} {
		_, want, _ := strings.Cut(text, ">")
		want, _, _ = strings.Cut(want, "\n")
		got := find(job.Failed, strings.Replace(text, ">", "", 1))
		if got.Line != want || !slices.Contains(got.Lines, want) || got.IsGuess() != strings.HasPrefix(want, "giving") {
			t.Errorf("got %+v in:\n%s", got, text)
		}
	}
	const stopped = "slurmstepd: error: *** JOB 7 ON n1 CANCELLED DUE TO TIME LIMIT ***"
	if got := find(job.Timeout, stopped+"\nRuntimeError: interrupted"); got.Line != stopped {
		t.Errorf("a timeout: got %q", got.Line)
	}
}

func TestGroupsSetNumbersAndPathsAside(t *testing.T) {
	var jobs []*job.Job
	causes := map[*job.Job]cause.Cause{}
	add := func(state job.State, line string) {
		j := &job.Job{State: state}
		jobs, causes[j] = append(jobs, j), find(state, line)
	}
	add(job.Failed, "KeyError: 'mass'")
	add(job.Failed, "KeyError: 'charge'")
	add(job.OutOfMemory, "")
	add(job.OutOfMemory, "MemoryError")
	for _, path := range []string{"'in/a.csv'", "'/data/b 17.csv'", "'c.csv'"} {
		add(job.Failed, "FileNotFoundError: [Errno 2] No such file or directory: "+path)
	}
	for _, path := range []string{"liver.fq", "/data/lung/x.fq.gz", "7.fq", "./a"} {
		add(job.Failed, "cat: "+path+": No such file or directory")
	}
	var sizes []int
	for _, group := range cause.GroupsOf(jobs, causes) {
		sizes = append(sizes, len(group.Jobs))
	}
	if !slices.Equal(sizes, []int{4, 3, 2, 1, 1}) {
		t.Errorf("got %v", sizes)
	}
}

func TestPythonsMarksDoNotHideTheFile(t *testing.T) {
	const file = `  File "a.py", line 3, in <module>`
	for _, marks := range []string{"", "    ~~~~~^^^^^\n"} {
		got := find(job.Failed, "Traceback (most recent call last):\n"+file+"\n    sizes['x']\n"+marks+"KeyError: 'x'")
		if got.Lines[0] != file {
			t.Errorf("got %q", got.Lines)
		}
	}
}

func FuzzFind(f *testing.F) {
	f.Add("Traceback (most recent call last):\n x\nError:")
	f.Fuzz(func(t *testing.T, text string) {
		if got := find(job.Failed, text); !strings.Contains(text, got.Line) || len(got.Lines) > 5 {
			t.Errorf("got %+v", got)
		}
	})
}
