// Package act_test submits, resizes and retries jobs as ordinary users, on a Slurm that enforces memory limits.
package act_test

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/sfit-hpc/sfit/test/lab"
)

// The scenes spend their time waiting for Slurm, so all run at once, whatever -parallel allows.
func TestActingOnJobs(t *testing.T) {
	l := lab.Start(t, lab.Options{Conf: "JobAcctGatherParams=OverMemoryKill\nMinJobAge=20"})
	lab.Binary(t)
	var scenes sync.WaitGroup
	for name, scene := range map[string]struct {
		login string
		play  func(*desk)
	}{
		"pilots":    {"ana", pilotsAndRetries},
		"cancelled": {"bruno", helpersCancelled},
		"plain":     {"chloe", retryByCause},
		"held":      {"bruno", allPilotsFail},
		"stopped":   {"bruno", arrayCancelled},
		"once":      {"chloe", nothingTwice},
		"unhelped":  {"chloe", helperRefused},
		"submit":    {"ana", submitLikeSbatch},
	} {
		scenes.Go(func() { t.Run(name, func(t *testing.T) { scene.play(newDesk(t, l, scene.login, name)) }) })
	}
	scenes.Wait()
}

// desk is one user in a folder of their own.
type desk struct {
	*testing.T
	lab        *lab.Lab
	login, dir string
}

func newDesk(t *testing.T, l *lab.Lab, login, name string) *desk {
	l.Output(t, login, "mkdir", name)
	return &desk{t, l, login, filepath.Join(l.Work, name)}
}

// sh runs a line as the user would type it. A program in the folder's bin comes first.
func (d *desk) sh(line string) lab.Result {
	d.Helper()
	path := d.dir + "/bin:" + filepath.Dir(lab.Binary(d))
	return d.lab.Run(d, d.login, "sh", "-c", "cd "+d.dir+"; PATH="+path+":$PATH\n"+line)
}

func (d *desk) output(line string) string {
	d.Helper()
	result := d.sh(line)
	if result.Code != 0 {
		d.Fatalf("%s: %+v", line, result)
	}
	return strings.TrimSpace(result.Stdout)
}

func (d *desk) expect(line string, code int, texts ...string) {
	d.Helper()
	d.sh(line).Expect(d.T, code, texts...)
}

func (d *desk) equal(line, want string) {
	d.Helper()
	if got := d.output(line); got != want {
		d.Errorf("%s:\ngot  %q\nwant %q", line, got, want)
	}
}

func (d *desk) write(name, text string) {
	d.Helper()
	d.output("mkdir -p " + filepath.Dir(name) + "; touch " + name + "; chmod +x " + name)
	if err := os.WriteFile(filepath.Join(d.dir, name), []byte(text), 0o755); err != nil {
		d.Fatal(err)
	}
}

// await waits until a line succeeds.
func (d *desk) await(line string) {
	d.Helper()
	lab.Eventually(d, line, func() bool { return d.sh(line).Code == 0 })
}

// awaitIdle waits until no job from this folder is in the queue, and accounting has the end of each.
func (d *desk) awaitIdle() {
	d.Helper()
	d.await(`! squeue -h -o %Z | grep -qx "$PWD"`)
	// Either may lack a job: the controller forgets it, and accounting hears of it late.
	const listBoth = `{ squeue -h -t all -o '%F|%Z'; sacct -nPX -S now-1hour -o JobID,WorkDir; }`
	for id := range strings.FieldsSeq(d.output(listBoth + ` | grep "|$PWD$" | sed 's/[_|].*//' | sort -u`)) {
		d.lab.WaitEnded(d, id)
	}
}

type action struct {
	JobID        string `json:"job_id"`
	Tasks, Cause string
	Command      string
	Memory       int64 `json:"memory_per_node_bytes"`
	Seconds      int   `json:"time_limit_seconds"`
}

func (d *desk) actions(line string) []action {
	d.Helper()
	var answer struct{ Actions []action }
	d.sh(line+" --json").Decode(d, &answer)
	return answer.Actions
}

// tasks returns the numbers in a file, in order.
func (d *desk) tasks(name string) (numbers []int) {
	d.Helper()
	for word := range strings.FieldsSeq(d.output("cat " + name)) {
		number, err := strconv.Atoi(word)
		if err != nil {
			d.Fatal(err)
		}
		numbers = append(numbers, number)
	}
	slices.Sort(numbers)
	return numbers
}

// memoryOf returns the MiB that each task of an array was given.
func (d *desk) memoryOf(id string) map[int]int {
	d.Helper()
	held := map[int]int{}
	for line := range strings.Lines(d.output("sacct -nPX --noconvert -o JobID,AllocTRES -j " + id)) {
		task, _, _ := strings.Cut(strings.TrimPrefix(line, id+"_"), "|")
		_, memory, _ := strings.Cut(line, "mem=")
		memory, _, _ = strings.Cut(memory, "M")
		index, indexErr := strconv.Atoi(task)
		size, sizeErr := strconv.Atoi(memory)
		if indexErr != nil || sizeErr != nil {
			d.Fatalf("cannot read %q", line)
		}
		held[index] = size
	}
	return held
}
