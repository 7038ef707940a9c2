//go:build packages

// These tests install sfit on this machine, so only `make test-packages` runs them.
package packages_test

import (
	"debug/elf"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/sfit-hpc/sfit/test/lab"
	"github.com/sfit-hpc/sfit/test/manual"
	"github.com/sfit-hpc/sfit/test/truth"
)

func run(t *testing.T, name string, args ...string) string {
	t.Helper()
	result := lab.Capture(t, exec.Command(name, args...))
	if result.Code != 0 {
		t.Fatalf("%s %q: exit code %d\n%s%s", name, args, result.Code, result.Stdout, result.Stderr)
	}
	return result.Stdout
}

func built(t *testing.T, pattern string) string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(lab.Root(), "dist", pattern))
	if err != nil || len(paths) != 1 {
		t.Fatalf("dist/%s: %v, %v", pattern, paths, err)
	}
	return paths[0]
}

func TestEachWayToInstall(t *testing.T) {
	lab.Need(t, "dpkg", "git")
	l := lab.Start(t, lab.Options{})
	id := l.Submit(t, "ana", "./burn 100 1 3", "--mem=1G")
	l.WaitEnded(t, id)
	version := strings.TrimSpace(run(t, lab.Tool("version")))

	works := func(t *testing.T, sfit string) {
		t.Helper()
		var report truth.Report
		l.Run(t, "ana", sfit, id, "--json").Decode(t, &report)
		truth.Expected{State: "COMPLETED", CPUs: 1, CPU: 1, Peak: 100, Memory: 1024}.Check(t, report.Jobs[0])
		if told := l.Output(t, "ana", sfit, "--version"); !strings.Contains(told, version) {
			t.Errorf("--version is %q, want %s", told, version)
		}
		binary, err := elf.Open(sfit)
		if err != nil || binary.Section(".interp") != nil || binary.Close() != nil {
			t.Errorf("%s is not a static binary: %v", sfit, err)
		}
	}

	t.Run("deb", func(t *testing.T) {
		// The package leaves a spool that exists as it is, so this machine's own is set aside.
		const spool, aside = "/var/spool/sfit", "/var/spool/sfit.before-test"
		if _, err := os.Stat(spool); err == nil {
			run(t, "mv", "-T", spool, aside)
			t.Cleanup(func() { run(t, "mv", "-T", aside, spool) })
		}
		t.Cleanup(func() { run(t, "rm", "-rf", spool) })
		run(t, "dpkg", "--install", built(t, "*_"+strings.TrimSpace(run(t, "dpkg", "--print-architecture"))+".deb"))
		t.Cleanup(func() { run(t, "dpkg", "--purge", "sfit") })
		works(t, "/usr/bin/sfit")
		if seff := l.Output(t, "ana", "/usr/libexec/sfit/seff", id); !strings.HasPrefix(seff, "Job ID: "+id) {
			t.Errorf("seff printed %q", seff)
		}
		checkFiles(t, run(t, "dpkg", "--listfiles", "sfit"))
		if owner := run(t, "stat", "-c", "%U %a", spool); owner != "slurm 700\n" {
			t.Errorf("the spool is %s", owner)
		}
		t.Run("units", func(t *testing.T) { checkUnits(t, l, id) })
	})
	t.Run("rpm", func(t *testing.T) { checkRPM(t, works) })
	t.Run("arm64", checkARM)
	t.Run("tar", func(t *testing.T) {
		dir := lab.TempDir(t)
		run(t, "tar", "-C", dir, "--strip-components=1", "-xf", built(t, "*-"+runtime.GOARCH+".tar.gz"))
		works(t, filepath.Join(dir, "bin/sfit"))
		l.Output(t, "ana", filepath.Join(dir, "libexec/sfit/seff"), id)
	})
	t.Run("clone", func(t *testing.T) {
		clone, prefix := t.TempDir(), lab.TempDir(t)
		// A commit has one version, however short its hashes are in the repository that builds it.
		run(t, "git", "clone", "--quiet", "--config", "core.abbrev=5", "file://"+lab.Root(), clone)
		run(t, "git", "-C", clone, "checkout", "--quiet", "-B", "main")
		// The manual's own commands, with folders in the place of the home, the cluster and the git server.
		script := fmt.Sprintf("cd %s; export PREFIX=%s GOBIN=%[2]s/go GIT_CONFIG_GLOBAL=%[2]s/git GOFLAGS=-trimpath\n"+
			"scp() { cp $1 $PREFIX; }", clone, prefix)
		local := strings.NewReplacer("amd64", runtime.GOARCH, "https://git.example.org/sfit", "file://"+clone)
		for _, command := range manual.Commands(strings.Join(manual.BlocksIn(t, "sh"), "")) {
			if manual.Installs.MatchString(command) {
				script += "\n" + local.Replace(command)
			}
		}
		run(t, "bash", "-ec", script)
		works(t, filepath.Join(prefix, "bin/sfit"))
		works(t, filepath.Join(prefix, "sfit"))
		version = "version v" // Go gives it the module's
		works(t, filepath.Join(prefix, "go/sfit"))
	})
}

func checkFiles(t *testing.T, files string) {
	t.Helper()
	for _, want := range []string{
		"man1/sfit-jobs.1.gz", "completions/sfit\n", "/_sfit", "sfit.fish", "sfit-sync.timer", "/etc/sfit/config.toml",
	} {
		if !strings.Contains(files, want) {
			t.Errorf("the package lacks %s", want)
		}
	}
	if clash := regexp.MustCompile(`bin/(seff|smail)`).FindString(files); clash != "" {
		t.Errorf("%s clashes with Slurm's", clash)
	}
}
