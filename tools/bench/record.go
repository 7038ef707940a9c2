package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/procfs"

	"github.com/sfit-hpc/sfit/internal/app/record"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/recording"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/recordings"
	"github.com/sfit-hpc/sfit/test/lab"
)

func init() { scenarios["record"] = benchRecord }

func benchRecord(b *bench) {
	l := lab.Start(b, lab.Options{})
	benchRecorder(b, l)
	benchRecordedWeek(b, l)
}

// benchRecorder watches a recorder of 100 processes, each of which works and takes memory between any two samples.
func benchRecorder(b *bench, l *lab.Lab) {
	const watched = time.Minute
	const worker = `perl -e 'while (1) { $held .= "x" x 200000; $i++ for 1..300000; sleep 4 }'`
	lab.Need(b, "perl")
	id := l.Submit(b, "bruno", lab.Binary(b)+" record; for i in $(seq 100); do "+worker+" & done; wait", "--mem=4G")
	var recorder procfs.Proc
	lab.Eventually(b, "the recorder has taken two samples", func() bool {
		all, err := procfs.AllProcs()
		b.check(err)
		at := slices.IndexFunc(all, func(p procfs.Proc) bool {
			words, err := p.CmdLine()
			return err == nil && slices.Contains(words, "--dir="+recordingsOf(l, "bruno"))
		})
		if at >= 0 {
			recorder = all[at]
		}
		text := l.Run(b, "bruno", "sh", "-c", "cat "+recordingsOf(l, "bruno")+"/*.rec").Stdout
		return at >= 0 && strings.Count(text, "\n") > 2
	})
	before := cpuOfThreads(b, recorder)
	time.Sleep(watched)
	b.atMost("the recorder's share of one core, with 100 processes",
		100*ratio(cpuOfThreads(b, recorder)-before, watched), 0.2, "%")
	status, err := recorder.NewStatus()
	b.check(err)
	b.atMost("its peak memory", float64(status.VmHWM)/1e6, 25, " MB")
	b.note("it now has %.1f MB of its own, and %.1f MB of the program's file",
		float64(status.RssAnon)/1e6, float64(status.RssFile)/1e6)
	l.Output(b, "bruno", "scancel", id)
}

// cpuOfThreads is in nanoseconds, where /proc/PID/stat has only hundredths of a second.
func cpuOfThreads(b *bench, p procfs.Proc) (used time.Duration) {
	threads, err := procfs.AllThreads(p.PID)
	b.check(err)
	for _, thread := range threads {
		stat, err := thread.Schedstat()
		b.check(err)
		used += time.Duration(stat.RunningNanoseconds)
	}
	return used
}

func recordingsOf(l *lab.Lab, login string) string {
	return filepath.Join(l.Home(login), ".local/state/sfit/recordings")
}

// benchRecordedWeek writes a made-up week through the real writer, and gives the file at its largest to a real job.
func benchRecordedWeek(b *bench, l *lab.Lab) {
	const rounds = 41
	id := l.Submit(b, "ana", "true")
	l.WaitEnded(b, id)
	ref, err := job.ParseID(id)
	b.check(err)
	memory, err := os.MkdirTemp("/dev/shm", "sfit-") // each sample is synced, which would take a disk minutes
	b.check(err)
	b.Cleanup(func() { b.check(os.RemoveAll(memory)) })
	name := recordings.Name{Raw: ref.Number, Began: time.Now(), Cluster: "lab", Node: "n1"}
	file, err := recordings.Create(memory, name,
		recording.Node{Method: recording.CgroupV2, Interval: record.DefaultInterval, GPUs: 4})
	b.check(err)
	var largest []byte
	path, size := filepath.Join(memory, name.String()), units.Known(700*units.GiB)
	for i := range int(7 * units.Day / record.DefaultInterval) {
		b.check(file.Add(recording.Sample{
			At: name.Began.Add(time.Duration(i) * record.DefaultInterval), Span: record.DefaultInterval, CPU: 633.333,
			PeakCPUs: 127.5, Blocked: 5, Memory: size, Read: size, Written: size, GPUUse: units.Known[units.Ratio](0.5),
			GPUMemory: size, GPUsAtWork: 4,
			Programs: []recording.Program{{Name: "fifteen-letters", CPU: 500}, {Name: "python3", CPU: 99},
				{Name: "gzip", CPU: 9}},
		}))
		info, err := os.Stat(path)
		b.check(err)
		if info.Size() > int64(len(largest))*101/100 {
			largest, err = os.ReadFile(path)
			b.check(err)
		}
	}
	b.check(file.Close())
	b.atMost("a week on one node, at its largest", float64(len(largest))/1e6, 1, " MB")

	state := lab.TempDir(b)
	b.check(os.MkdirAll(filepath.Join(state, "sfit/recordings"), 0o755))
	b.check(os.WriteFile(filepath.Join(state, "sfit/recordings", name.String()), largest, 0o644))
	report := func(state string) func() *exec.Cmd {
		return func() *exec.Cmd {
			return l.Command("ana", "env", fmt.Sprint("XDG_STATE_HOME=", state), lab.Binary(b), id)
		}
	}
	if !strings.Contains(lab.Capture(b, report(state)()).Stdout, "fifteen-letters") {
		b.Fatalf("the report does not show the recording")
	}
	times := b.inTurns(rounds, report("/nowhere"), report(state))
	added := make([]time.Duration, rounds) // sacct's own time drifts, so pairs are compared
	for i := range added {
		added[i] = times[1][i] - times[0][i]
	}
	b.note("a job's report: %s, and with that recording %s", median(times[0]), median(times[1]))
	b.atMost("the recording adds", float64(median(added))/float64(time.Millisecond), 20, " ms")
}
