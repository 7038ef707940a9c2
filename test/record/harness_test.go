package record_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sfit-hpc/sfit/test/lab"
)

const mebibyte = 1 << 20

type sample struct {
	Node   string
	Span   float64 `json:"span_seconds"`
	Busy   float64 `json:"busy_cpus"`
	Memory float64 `json:"memory_bytes"`
}

type report struct {
	State     string
	Memory    float64 `json:"memory_peak_bytes"`
	Source    string  `json:"memory_source"`
	Findings  []struct{ Code string }
	Recording *struct {
		Whole    bool
		CPU      float64 `json:"cpu_used_seconds"`
		Memory   float64 `json:"memory_peak_bytes"`
		GPU      float64 `json:"gpu_mean"`
		Nodes    []sample
		Samples  []sample
		Programs []struct{ Name string }
	}
}

// shapes returns those findings that only a closer look can give.
func (r report) shapes() (codes []string) {
	for _, f := range r.Findings {
		if slices.Contains(strings.Fields("serial_phase idle_phase memory_grows uneven_nodes gpu_mostly_idle gpu_underfed "+
			"waits_for_io"), f.Code) {
			codes = append(codes, f.Code)
		}
	}
	return codes
}

type cluster struct {
	*lab.Lab
	// record is the line that starts a recorder.
	record string
}

func start(t *testing.T) cluster {
	l := lab.Start(t, lab.Options{})
	l.Output(t, "root", "cc", "-O1", "-o", "shape", filepath.Join(lab.Root(), "test/record/testdata/shape.c"))
	return cluster{l, lab.Binary(t) + " record --interval 200ms"}
}

// run returns the id of a recorded job of ana's that has ended.
func (c cluster) run(t *testing.T, script string, options ...string) string {
	t.Helper()
	id := c.Submit(t, "ana", c.record+"\n"+script, options...)
	c.WaitEnded(t, id)
	return id
}

func (c cluster) report(t *testing.T, login, id string) report {
	t.Helper()
	var answer struct{ Jobs []report }
	c.Sfit(t, login, id, "--samples", "--json").Decode(t, &answer)
	return answer.Jobs[0]
}

func (c cluster) recorded(t *testing.T, login, id string) report {
	t.Helper()
	r := c.report(t, login, id)
	if r.Recording == nil {
		t.Fatalf("job %s has no recording; its output:\n%s", id, c.output(t, id))
	}
	return r
}

func (c cluster) output(t *testing.T, id string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(c.Work, "slurm-"+id+".out"))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// truth is what the kernel told one run of testdata/shape.c.
type truth struct {
	node              string
	began, ended, cpu float64
}

func (k truth) busy() float64 { return k.cpu / (k.ended - k.began) }

// truths fails if anything but the job's own programs wrote to its output.
func (c cluster) truths(t *testing.T, id string) (all []truth) {
	t.Helper()
	for line := range strings.Lines(c.output(t, id)) {
		var k truth
		if _, err := fmt.Sscan(line, &k.node, &k.began, &k.ended, &k.cpu); err != nil {
			t.Fatalf("the job's output has %q", line)
		}
		all = append(all, k)
	}
	return all
}

// near allows 5%, and a little for what a job's shell uses, and for the kernel's hundredths of a second.
func near(t *testing.T, what string, got, want, slack float64) {
	t.Helper()
	t.Logf("%s: %.4g, truth %.4g", what, got, want)
	if math.Abs(got-want) > max(0.05*want, slack) {
		t.Errorf("%s is %.4g, and should be %.4g", what, got, want)
	}
}
