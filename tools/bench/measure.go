package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/test/lab"
)

// inTurns runs the commands in turn, round after round, so that a busy machine slows them alike.
// It returns the wall times of each. Output is discarded unless a command has a Stdout.
func (b *bench) inTurns(rounds int, commands ...func() *exec.Cmd) [][]time.Duration {
	times := make([][]time.Duration, len(commands))
	for range rounds {
		for i, command := range commands {
			times[i] = append(times[i], b.run(command()))
		}
	}
	return times
}

// sideBySide returns the median of each command's times in turn.
func (b *bench) sideBySide(rounds int, commands ...func() *exec.Cmd) (medians []time.Duration) {
	for _, times := range b.inTurns(rounds, commands...) {
		medians = append(medians, median(times))
	}
	return medians
}

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2].Round(100 * time.Microsecond)
}

// run times a command that must succeed.
func (b *bench) run(command *exec.Cmd) time.Duration {
	var stderr strings.Builder
	command.Stderr = &stderr
	start := time.Now()
	if err := command.Run(); err != nil {
		b.Fatalf("%s: %v\n%s", command, err, stderr.String())
	}
	return time.Since(start)
}

// peakMegabytes runs a command, and returns the peak resident memory of it or of its largest child. GNU time
// measures it, since a child that this program started would inherit this program's own peak.
func (b *bench) peakMegabytes(command *exec.Cmd) float64 {
	lab.Need(b, "/usr/bin/time")
	dir := lab.TempDir(b)
	b.check(os.Chmod(dir, 0o777))
	report := filepath.Join(dir, "peak")
	command.Args = append([]string{"time", "-f", "%M", "-o", report, command.Path}, command.Args[1:]...)
	command.Path = "/usr/bin/time"
	b.run(command)
	text, err := os.ReadFile(report)
	b.check(err)
	kibibytes, err := strconv.ParseFloat(strings.TrimSpace(string(text)), 64)
	b.check(err)
	return kibibytes * 1024 / 1e6
}

func ratio(measured, baseline time.Duration) float64 { return float64(measured) / float64(baseline) }
