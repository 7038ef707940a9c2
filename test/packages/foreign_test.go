//go:build packages

package packages_test

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/sfit-hpc/sfit/test/lab"
)

// checkRPM installs into a scratch root that has only what the scriptlet needs.
func checkRPM(t *testing.T, works func(*testing.T, string)) {
	lab.Need(t, "rpm", "ldd")
	root := lab.TempDir(t)
	programs := []string{"/bin/sh", "/usr/bin/id", "/usr/bin/install"}
	libraries := regexp.MustCompile(`(/\S+) \(`).FindAllStringSubmatch(run(t, "ldd", programs...), -1)
	for _, library := range libraries {
		programs = append(programs, library[1])
	}
	for _, file := range append(programs, "/etc/passwd", "/etc/group") {
		run(t, "cp", "--parents", "--dereference", file, root)
	}
	run(t, "install", "-D", "/dev/null", filepath.Join(root, "dev/null"))
	rpm := func(args ...string) string { return run(t, "rpm", append([]string{"--root", root}, args...)...) }

	rpm("--install", built(t, "*."+map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[runtime.GOARCH]+".rpm"))
	rpm("--verify", "sfit")
	checkFiles(t, rpm("--query", "--list", "sfit"))
	works(t, filepath.Join(root, "usr/bin/sfit"))
	lab.Capture(t, exec.Command(filepath.Join(root, "usr/libexec/sfit/seff"), "-v")).Expect(t, 1, "seff Version")
	if owner := run(t, "stat", "-c", "%U %a", filepath.Join(root, "var/spool/sfit")); owner != "slurm 700\n" {
		t.Errorf("the spool is %s", owner)
	}
	rpm("--erase", "sfit")
	if left := run(t, "find", root, "-mindepth", "1", "-name", "*sfit*", "-printf", "%P\n"); left != "var/spool/sfit\n" {
		t.Errorf("only the spool should stay, not:\n%s", left)
	}
}

// checkARM compares the arm64 build, emulated, with this machine's. It is tried only where both were built.
func checkARM(t *testing.T) {
	debs, err := filepath.Glob(filepath.Join(lab.Root(), "dist", "*_arm64.deb"))
	if err != nil || len(debs) == 0 || runtime.GOARCH == "arm64" {
		t.Skip("dist/ has no build for another architecture")
	}
	lab.Need(t, "qemu-aarch64")
	root := t.TempDir()
	run(t, "dpkg", "--extract", debs[0], root)
	sfit := filepath.Join(root, "usr/bin/sfit")
	if told := run(t, "qemu-aarch64", sfit, "--version"); !strings.Contains(told, "linux/arm64") {
		t.Errorf("--version is %q", told)
	}
	// The demo's clock runs, so these are of jobs that have ended. arm64 rounds some arithmetic differently.
	for _, line := range []string{"48120 --json", "advise -E 2026-03-17 --csv", "report users --month 2026-02 --csv"} {
		args := append(strings.Fields(line), "--demo")
		got, want := run(t, "qemu-aarch64", append([]string{sfit}, args...)...), run(t, lab.Binary(t), args...)
		if got != want {
			t.Errorf("%s gave:\n%s\nwant:\n%s", line, got, want)
		}
	}
}
