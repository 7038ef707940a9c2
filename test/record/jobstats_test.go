package record_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/sfit-hpc/sfit/test/lab"
)

// The summary is made up, and is put where jobstats puts it.
func (c cluster) jobstats(t *testing.T) {
	const summary = `{"gpus":1,"total_time":3,"nodes":{"g1":{"cpus":1,"used_memory":734003200,` +
		`"gpu_used_memory":{"1":1073741824},"gpu_utilization":{"1":25.0}}}}`
	packed := "JS1:" + c.Output(t, "root", "sh", "-c", `printf %s "$0" | gzip | base64 -w0`, summary)
	run := func(comment string, options ...string) string {
		id := c.Submit(t, "bruno", "sleep 3", append(options, "--hold")...)
		c.Output(t, "root", "scontrol", "update", "job="+id, "AdminComment="+comment)
		c.Output(t, "root", "scontrol", "release", id)
		return id
	}
	whole, damaged := run(packed, "-p", "gpu", "--gres=gpu:1"), run(packed[:40])
	c.WaitEnded(t, whole, damaged)

	c.Sfit(t, "bruno", damaged).Expect(t, 0, "the summary by jobstats is damaged")
	store := "--store=" + filepath.Join(c.Home("bruno"), "history.db")
	c.Sfit(t, "bruno", "sync", store).Expect(t, 0)
	for _, source := range [][]string{{"--no-store"}, {store, "--offline"}} {
		sfit := func(words string) lab.Result { return c.Sfit(t, "bruno", append(strings.Fields(words), source...)...) }
		sfit(whole).Expect(t, 0, "700 MiB", "mean use of 1 GPU", "Memory is from jobstats.", "GPU use is from jobstats.")
		var waste struct {
			Rows []struct {
				Held   float64 `json:"gpu_allocated_seconds"`
				Unused float64 `json:"gpu_unused_seconds"`
			}
		}
		sfit("report waste -u bruno --rank gpu --json").Decode(t, &waste)
		near(t, "the share of GPU time that went unused", waste.Rows[0].Unused/waste.Rows[0].Held, 0.75, 0)
	}
}
