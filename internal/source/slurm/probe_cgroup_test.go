package slurm

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// nodeWith makes a /proc, and a scontrol that knows nothing. Each process is "PID JOB CGROUP".
func nodeWith(t *testing.T, processes []string) string {
	t.Helper()
	files := map[string]string{"uptime": "100 100\n", "scontrol": "#!/bin/sh\nexit 1\n"}
	for _, process := range processes {
		cells := strings.Fields(process)
		files[cells[0]+"/environ"] = "HOME=/\x00SLURM_JOB_ID=" + cells[1] + "\x00"
		files[cells[0]+"/cgroup"] = "0::/system.slice/slurmstepd.scope/" + cells[2] + "/user/task_0\n"
		files[cells[0]+"/stat"] = cells[0] + " (a) S\n"
	}
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestProbeFindsAJobByItsCgroup(t *testing.T) {
	const own, other = "s67SMAPF6C7P00", "s67SMAPF6CBZ00"
	bySLUID := []string{"1 7 " + own + "/step_batch", "2 none " + own + "/step_0", "3 70 " + other + "/step_0"}
	for _, c := range []struct {
		name, node string
		processes  []string
		want       string
	}{
		{"named by id", "cn1", []string{"1 7 job_7/step_batch", "2 70 job_70/step_0"}, "1 batch"},
		{"named by SLUID", "cn1", bySLUID, "1 batch,2 0"},
		{"two cgroups claim it", "cn1", []string{"1 7 " + own + "/step_0", "2 7 " + other + "/step_0"}, ""},
		{"from inside, where the environment may name another component", "",
			[]string{"1 6 " + own + "/step_0", "self 6 " + own + "/step_1"}, "1 0"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			dir := nodeWith(t, c.processes)
			script := strings.NewReplacer("/proc/$$", dir+"/self", "/proc", dir).Replace(probeScript)
			shell := exec.CommandContext(t.Context(), "/bin/sh", "-c", script, "sh", "probe", "7", c.node)
			shell.Env = []string{"PATH=" + dir + ":" + os.Getenv("PATH")}
			text, err := shell.Output()
			var got []string
			for _, match := range regexp.MustCompile(`(?m)^after (\d+ \w+)`).FindAllStringSubmatch(string(text), -1) {
				got = append(got, match[1])
			}
			if err != nil || strings.Join(got, ",") != c.want {
				t.Errorf("want %q: %v\n%s", c.want, err, text)
			}
		})
	}
}
