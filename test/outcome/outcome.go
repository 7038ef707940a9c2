// Package outcome checks what a command printed, whether it ran inside the test's process or on the lab.
package outcome

import (
	"encoding/json"
	"strings"
	"testing"
)

// Result is what a command printed, and its exit code.
type Result struct {
	Stdout, Stderr string
	Code           int
}

// fataler is a test or a benchmark scenario.
type fataler interface {
	Helper()
	Fatalf(format string, args ...any)
}

// Decode parses the output as JSON.
func (r Result) Decode(t fataler, into any) {
	t.Helper()
	if err := json.Unmarshal([]byte(r.Stdout), into); err != nil {
		t.Fatalf("%v (exit code %d)\nstdout: %s\nstderr: %s", err, r.Code, r.Stdout, r.Stderr)
	}
}

// Expect checks the exit code, and that each text is on standard output or error. One that starts with "!" must not be.
func (r Result) Expect(t testing.TB, code int, texts ...string) {
	t.Helper()
	all := r.Stdout + r.Stderr
	if r.Code != code {
		t.Errorf("exit code %d, want %d:\n%s", r.Code, code, all)
	}
	for _, text := range texts {
		if text, absent := strings.CutPrefix(text, "!"); strings.Contains(all, text) == absent {
			t.Errorf("%q: present is %v, want %v, in:\n%s", text, absent, !absent, all)
		}
	}
}
