package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/sfit-hpc/sfit/test/lab"
)

func init() { scenarios["log"] = benchLog }

// benchLog searches a made-up 1 GB controller log, beside the grep that an administrator would type for each question.
func benchLog(b *bench) {
	lab.Need(b, "grep")
	path := filepath.Join(lab.TempDir(b), "slurmctld.log")
	b.check(writeControllerLog(path, 1e9))
	program := func(name string, args ...string) func() *exec.Cmd {
		return func() *exec.Cmd {
			command := exec.Command(name, args...)
			// A pipe, since grep stops at the first match when it writes to /dev/null.
			command.Env, command.Stdout = []string{"LC_ALL=C", "TZ=UTC"}, io.Discard
			return command
		}
	}
	for _, question := range []struct {
		flags []string
		grep  string
	}{
		{[]string{"--job=4000123"}, "JobId=4000123"},
		{[]string{"--node=cn042"}, "cn042"},
		{[]string{"--level=error"}, "] error: "},
		{[]string{"--since=2025-03-02", "--until=2025-03-03"}, `^\[2025-03-02`},
		{[]string{"--summary"}, "] error: "},
		{[]string{"--lines=0"}, ""},
	} {
		sfit := program(lab.Binary(b), append([]string{"admin", "log", "--file=" + path}, question.flags...)...)
		times := b.sideBySide(3, sfit, program("grep", "-e", question.grep, path))
		b.atMost(fmt.Sprintf("%s, %s beside grep's %s", question.flags[0], times[0], times[1]), ratio(times[0], times[1]), 3,
			"x")
		b.atMost("its memory", b.peakMegabytes(sfit()), 50, " MB")
	}
}

// writeControllerLog writes four lines for each job, and an error for one job in twenty.
func writeControllerLog(path string, size int) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	out, random := bufio.NewWriterSize(file, 1<<20), rand.New(rand.NewPCG(1, 2))
	at := time.Date(2025, 3, 1, 0, 0, 0, 0, time.UTC)
	for id := 3_000_000; size > 0 && err == nil; id++ {
		at = at.Add(time.Duration(random.IntN(2000)) * time.Millisecond)
		stamp, node := at.Format("[2006-01-02T15:04:05.000]"), 1+random.IntN(500)
		nodes := fmt.Sprintf("cn%03d", node)
		if id%10 == 0 {
			nodes = fmt.Sprintf("cn[%03d-%03d]", node, node+3)
		}
		lines := fmt.Sprintf("%[1]s _slurm_rpc_submit_batch_job: JobId=%[2]d InitPrio=%[4]d usec=%[4]d\n"+
			"%[1]s sched: Allocate JobId=%[2]d NodeList=%[3]s #CPUs=8 Partition=cpu\n"+
			"%[1]s _job_complete: JobId=%[2]d WEXITSTATUS 0\n%[1]s _job_complete: JobId=%[2]d done\n",
			stamp, id, nodes, random.IntN(9000))
		if id%20 == 1 {
			lines += fmt.Sprintf("%s error: Nodes %s not responding\n", stamp, nodes)
		}
		_, err = out.WriteString(lines)
		size -= len(lines)
	}
	return errors.Join(err, out.Flush(), file.Close())
}
