// Package check_test tries sfit check, free and logs on a real Slurm, as its ordinary users.
package check_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sfit-hpc/sfit/test/lab"
)

type cluster struct{ *lab.Lab }

// TestOnLab's parts share one cluster, and each leaves its queue empty.
func TestOnLab(t *testing.T) {
	c := cluster{lab.Start(t, lab.Options{})}
	for _, part := range []struct {
		name string
		test func(cluster, *testing.T)
	}{
		{"check agrees with sbatch", cluster.testScripts},
		{"nodes that are away", cluster.testNodesAway},
		{"logs", cluster.testLogs},
		{"follow, wait and growth", cluster.testRunning},
	} {
		t.Run(part.name, func(t *testing.T) {
			t.Cleanup(func() {
				c.Output(t, "root", "scancel", "-u", "ana")
				lab.Eventually(t, "the queue is empty", func() bool { return c.Output(t, "root", "squeue", "-h") == "" })
			})
			part.test(c, t)
		})
	}
}

func (c cluster) asRoot(t *testing.T, line string) {
	t.Helper()
	words := strings.Fields(line)
	c.Output(t, "root", words[0], words[1:]...)
}

// write makes a file of a user's in the working folder.
func (c cluster) write(t *testing.T, user, name, text string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(c.Work, name), []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	c.Output(t, "root", "chown", user, name)
}
