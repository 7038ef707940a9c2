package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/sfit-hpc/sfit/test/lab"
)

func init() { scenarios["queue-long"] = benchLongQueue }

// benchLongQueue has `sfit queue` and `sfit why` read one real job's row, repeated with other ids.
func benchLongQueue(b *bench) {
	const jobs, rounds = 50_000, 5
	l := lab.Start(b, lab.Options{})
	l.Submit(b, "chloe", "sleep 3000", "-N2", "--exclusive")
	id := l.Submit(b, "bruno", "true", "-J", "NAME")
	lab.Eventually(b, "the job waits in line", func() bool {
		return l.Output(b, "root", "squeue", "-h", "-j", id, "-o", "%r") == "Resources"
	})
	squeue, err := exec.LookPath("squeue")
	b.check(err)
	dir := lab.TempDir(b)
	b.check(os.WriteFile(filepath.Join(dir, "squeue"), fmt.Appendf(nil, longQueue, squeue+" -j "+id, jobs), 0o755))
	sfit := func(args ...string) func() *exec.Cmd {
		return func() *exec.Cmd {
			return l.Command("ana", "env", append([]string{"PATH=" + dir + ":" + os.Getenv("PATH"), lab.Binary(b)}, args...)...)
		}
	}
	var listed struct{ Rows []struct{ ID string } }
	if lab.Capture(b, sfit("queue", "--all", "--json", "-o", "id")()).Decode(b, &listed); len(listed.Rows) != jobs {
		b.Fatalf("sfit lists %d jobs, not %d", len(listed.Rows), jobs)
	}
	// With no job of ana's to show, the first is the cost of reading the queue and finding the places.
	times := b.sideBySide(rounds, sfit("queue"), sfit("queue", "--all"), sfit("why", listed.Rows[jobs-1].ID))
	b.note("read and order %d jobs: %s", jobs, times[0])
	b.note("and print them all: %s (%.1f times that)", times[1], ratio(times[1], times[0]))
	b.note("or explain the last: %s (%.1f times that)", times[2], ratio(times[2], times[0]))
	b.atMost("peak memory to print them all", b.peakMegabytes(sfit("queue", "--all")()), 150, " MB")
}
