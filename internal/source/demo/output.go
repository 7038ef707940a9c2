package demo

import (
	"fmt"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Output returns the made-up text of a job's output file.
func (c *Cluster) Output(path string) (text string, exists bool) {
	ref, err := job.ParseRef(path)
	if err != nil {
		return "", false
	}
	for _, j := range c.jobsWhere(func(r *run) bool { return r.id == ref.ID }) {
		if j.HasStarted() && j.OutputFile() == path {
			return printed(j), true
		}
	}
	return "", false
}

func printed(j *job.Job) string {
	const reports = 4
	var out strings.Builder
	fmt.Fprintf(&out, "Starting %s on %s\n", j.Name, j.NodeList)
	for step := 1; step <= reports && j.State != job.Failed; step++ {
		fmt.Fprintf(&out, "[%s] finished part %d\n", units.FormatClock(j.Elapsed.Or(0)*time.Duration(step)/(reports+1)), step)
	}
	switch j.State {
	case job.Completed:
		out.WriteString("Done.\n")
	case job.Failed:
		fmt.Fprintf(&out, "Traceback (most recent call last):\n  File \"%s/%s.py\", line 31, in <module>\n"+
			"    samples = open(path)\nFileNotFoundError: [Errno 2] No such file or directory: 'input/%d.csv'\n",
			j.WorkDir, j.Name, j.ID.Index)
	case job.OutOfMemory:
		fmt.Fprintf(&out, "slurmstepd: error: Detected 1 oom_kill event in StepId=%s.batch.\n", j.Raw)
	case job.Timeout:
		fmt.Fprintf(&out, "slurmstepd: error: *** JOB %s ON %s CANCELLED DUE TO TIME LIMIT ***\n", j.Raw, j.NodeList)
	default:
	}
	return out.String()
}
