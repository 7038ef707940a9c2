package sacct

import (
	"errors"
	"fmt"
	"regexp"
	"sync"
)

type foreignText struct {
	pattern *regexp.Regexp
	what    string
}

// foreignTexts are the files that people take for sacct's output, each known by one of its first lines.
var foreignTexts = sync.OnceValue(func() []foreignText {
	is := func(what, pattern string) foreignText { return foreignText{regexp.MustCompile(pattern), what} }
	return []foreignText{
		is("sprio's output", `^\s*JOBID\b.*\bPRIORITY\b.*\b(SITE|AGE|FAIRSHARE)\b`),
		is("squeue's output", `^\W*(\w+\W+)*JOBID\b.*\b(NAME|ST|TIME|TIME_LEFT|START_TIME|NODELIST\(REASON\))(\W|$)`),
		is("a job completion log", `^JobId=\d+ UserId=`),
		is("scontrol's output", `^(JobId|NodeName|PartitionName)=`),
		is("seff's output", `^Job ID: \d`),
		is("sinfo's output", `^PARTITION\W+AVAIL\b`),
		is("sreport's output", `^(Cluster/\w+/\w+ Utilization|Cluster Utilization|Top \d+ Users|Job Sizes) `),
		is("sshare's output", `^\s*Account\W+User\W.*RawShares`),
		is("a log", `^\[\d{4}-\d\d-\d\dT[\d:.]+\] |\bslurm(ctl)?d\[\d+\]: `),
		is("a script", `^#SBATCH\b`),
		is("sfit's own output", `^id,.*_seconds\b`),
		is("a web page", `(?i)^\s*<(!doctype|html)`),
	}
})

// recognize names what a line shows the input to be, if that is not sacct's table.
func recognize(line string) error {
	for _, text := range foreignTexts() {
		if text.pattern.MatchString(line) {
			return notSacct(text.what)
		}
	}
	return nil
}

// ErrNotSacct marks an input that some other program wrote.
var ErrNotSacct = errors.New("not sacct's output")

func notSacct(what string) error { return fmt.Errorf("this is %s, %w", what, ErrNotSacct) }

var sacctsComplaint = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^sacct: |sacct: command not found|^Slurm accounting storage is disabled`)
})

// explainMissingHeader names the cause, from the lines in which no header was found.
func explainMissingHeader(lines []string) error {
	for _, line := range lines {
		if err := recognize(line); err != nil {
			return err
		}
		switch {
		case sacctsComplaint().MatchString(line):
			return fmt.Errorf("it has no jobs, since sacct failed when it was saved: %.200q", line)
		case line == "jobs:" || line == "meta:":
			return errors.New("this is YAML, which sfit does not read: save with sacct -P or sacct --json")
		}
	}
	return errNoHeader
}
