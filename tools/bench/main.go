// Command bench measures sfit beside a baseline in the same run, and compares each figure with its target.
//
//	go run ./tools/bench [SCENARIO...]
//
// Most scenarios start a Slurm lab, which needs root. It exits 1 if a target is missed.
package main

import (
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
)

// scenarios is filled by each scenario's own file.
var scenarios = map[string]func(*bench){}

// bench is one scenario's run. It implements lab.T.
type bench struct {
	cleanups []func()
	failed   bool
}

func main() {
	all := slices.Sorted(maps.Keys(scenarios))
	names := os.Args[1:]
	if len(names) == 0 {
		names = all
	}
	failed := false
	for _, name := range names {
		scenario, found := scenarios[name]
		if !found {
			fmt.Fprintf(os.Stderr, "there is no scenario %q: choose from %s\n", name, strings.Join(all, ", "))
			os.Exit(2)
		}
		fmt.Printf("\n== %s\n", name)
		b := &bench{}
		inOwnGoroutine(func() { scenario(b) })
		for _, cleanup := range slices.Backward(b.cleanups) {
			inOwnGoroutine(cleanup)
		}
		failed = failed || b.failed
	}
	if failed {
		os.Exit(1)
	}
}

// inOwnGoroutine lets Fatalf and Skipf end the function, as they do in a test.
func inOwnGoroutine(run func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		run()
	}()
	<-done
}

func (*bench) Helper() {}

func (b *bench) Cleanup(cleanup func()) { b.cleanups = append(b.cleanups, cleanup) }

func (b *bench) Fatalf(format string, args ...any) {
	b.failed = true
	b.Skipf(format, args...)
}

func (*bench) Skipf(format string, args ...any) {
	fmt.Printf(format+"\n", args...)
	runtime.Goexit()
}

// check ends the scenario on an error.
func (b *bench) check(err error) {
	if err != nil {
		b.Fatalf("%v", err)
	}
}

// note prints a measurement that has no target.
func (*bench) note(format string, args ...any) { fmt.Printf("       "+format+"\n", args...) }

// atMost prints a figure beside its upper bound.
func (b *bench) atMost(what string, got, target float64, unit string) {
	b.judge(got <= target, fmt.Sprintf("%s: %.4g%s (target: at most %g%s)", what, got, unit, target, unit))
}

// atLeast prints a figure beside its lower bound.
func (b *bench) atLeast(what string, got, target float64, unit string) {
	b.judge(got >= target, fmt.Sprintf("%s: %.4g%s (target: at least %g%s)", what, got, unit, target, unit))
}

func (b *bench) judge(met bool, line string) {
	verdict := "met   "
	if !met {
		verdict, b.failed = "MISSED", true
	}
	fmt.Println(verdict, line)
}
