package store_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

const (
	hour = 3600
	day  = 24 * hour
	// epoch is 2026-01-20 00:00 UTC, so that a few weeks cross the end of a month.
	epoch = 1768867200
)

// attempt is the whole story of one record. Its two steps each take half of its run.
type attempt struct {
	number, raw, task        int // task is -1 outside an array
	user, account, partition string
	name, state              string
	cpus                     int
	// A start of 0 never comes.
	submit, start, end int64
	// eligible, unless it is 0, ends a hold. Accounting hears of it only then, or at once if it isDeferred by --begin.
	eligible   int64
	isDeferred bool
	// failed, unless it is 0, is when it really ended. It is requeued by hand at its end, which rewrites its record.
	failed int64
	// stepsEnd, unless it is 0, is when its steps end: they run on through a resize.
	stepsEnd int64
}

// site answers as Slurm's accounting does, down to the steps that a window drops.
type site struct {
	name     string
	attempts []attempt
	now      int64
	// Accounting has heard of events up to heard, if that is set. It has purged what ended before these times.
	heard, jobsPurged, stepsPurged int64
	// widest is MaxQueryTimeRange. onlyUser is the one whose jobs PrivateData leaves.
	widest   int64
	onlyUser string
	// down is the command whose daemon is away.
	down      string
	minJobAge int64

	mutex sync.Mutex
	// given counts the records given, and stepsGiven their steps.
	given, stepsGiven int
}

func newSite() *site { return &site{name: "sim", now: epoch + 30*day, minJobAge: 300} }

func (s *site) clock() time.Time { return time.Unix(s.now, 0) }

// busySite has jobs over 30 days: long and short, requeued, in arrays, and with ids that come round again.
func busySite(seed uint64, submissions int) *site {
	s, random := newSite(), rand.New(rand.NewPCG(seed, 0))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	span := func() int64 { return random.Int64N([]int64{2, 600, 6 * hour, 2 * day, 6 * day}[random.IntN(5)]) }
	for i := range submissions {
		a := attempt{
			number: 100 + 10*(i%(submissions*3/4+1)), task: -1, user: pick("ana", "bruno", "chloe"),
			account:   pick("bio", "physics"),
			partition: pick("cpu", "gpu"), name: pick("align", "fold7", "fold8"), cpus: 1 << random.IntN(6),
			submit: epoch + int64(i)*30*day/int64(submissions),
		}
		tasks := []int{1, 1, 1, 4}[random.IntN(4)]
		for task := range tasks {
			a := a
			a.raw = a.number + tasks - 1 - task
			if tasks > 1 {
				a.task = task
			}
			for a.state = "REQUEUED"; a.state == "REQUEUED"; a.submit = a.end + 1 {
				a.start = a.submit + span()/3
				a.end, a.state = a.start+span(), pick("COMPLETED", "COMPLETED", "COMPLETED", "FAILED", "TIMEOUT", "REQUEUED")
				if random.IntN(8) == 0 {
					a.end += day - a.end%day // exactly at midnight
				}
				s.attempts = append(s.attempts, a)
				if a.end%3 == 0 {
					a.partition = "cpu" // its next attempt is in another group
				}
			}
		}
	}
	return s
}

// Run implements slurm.Runner.
func (s *site) Run(_ context.Context, command slurm.Command, stdout io.Writer) (string, error) {
	options, line := map[string]string{}, command.Name+" "+strings.Join(command.Args, " ")
	for _, arg := range command.Args {
		name, value, _ := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		options[name] = value
	}
	var text string
	switch {
	case command.Name == s.down:
		return "error: Connection refused", errors.New("exit status 1")
	case command.Name == "squeue":
		text = s.squeue(options)
	case command.Name == "sacct":
		var err error
		text, err = s.sacct(options)
		if err != nil {
			return err.Error(), err
		}
	case strings.Contains(line, "--version"):
		text = "slurm 22.05.8\n"
	case strings.Contains(line, "show config"):
		text = fmt.Sprintf("ClusterName = %s\nMaxQueryTimeRange = %s\nMinJobAge = %d sec\n",
			s.name, units.Seconds(s.widest).Clock(), s.minJobAge)
	}
	_, err := io.WriteString(stdout, text)
	return "", err
}

func (s *site) sacct(options map[string]string) (string, error) {
	moment := func(name string, otherwise int64) int64 {
		if at, err := strconv.ParseInt(strings.TrimPrefix(options[name], "uts"), 10, 64); err == nil {
			return at
		}
		return otherwise
	}
	among := func(option, value string) bool {
		return options[option] == "" || strings.Contains(","+options[option]+",", ","+value+",")
	}
	since, until := moment("starttime", 0), moment("endtime", s.now+1)
	if s.widest > 0 && options["jobs"] == "" && until-since > s.widest {
		return "", errors.New("sacct: error: Too wide of a date range in query")
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	columns := strings.Split(options["format"], ",")
	var out strings.Builder
	row := func(cells map[string]string) {
		for _, column := range columns {
			out.WriteString(cells[column] + options["delimiter"])
		}
		out.WriteByte('\n')
	}
	out.WriteString(strings.Join(columns, options["delimiter"]) + options["delimiter"] + "\n")
	for _, r := range s.records() {
		isInWindow := r.eligible > 0 && r.eligible < until && (r.end == 0 || r.end >= since)
		if options["state"] != "" {
			isInWindow = among("state", r.state) && r.end >= since && r.end <= until
		}
		isNamed := among("jobs", r.id) || among("jobs", strconv.Itoa(r.number)) || among("jobs", strconv.Itoa(r.raw))
		isOwned := among("user", r.user) && among("accounts", r.account) && among("partition", r.partition)
		if !isNamed || !isOwned || !isInWindow && options["jobs"] == "" {
			continue
		}
		s.given++
		row(r.cells(s.now))
		if _, allocations := options["allocations"]; !allocations {
			for _, step := range r.steps {
				if step.start < until && (step.end == 0 || step.end >= since) {
					row(step.cells(s.now))
					s.stepsGiven++
				}
			}
		}
	}
	return out.String(), nil
}

// squeue lists the jobs that wait.
func (s *site) squeue(options map[string]string) string {
	var out strings.Builder
	for _, r := range s.records() {
		if r.state != "PENDING" {
			continue
		}
		cells := r.cells(s.now)
		queued := map[string]string{
			"JobArrayID": r.id, "JobID": cells["JobIDRaw"], "UserName": r.user, "Account": r.account, "Name": r.name,
			"Partition": r.partition, "QOS": "normal", "State": r.state, "SubmitTime": cells["Submit"],
			"EligibleTime": cells["Eligible"], "TimeLimit": cells["Timelimit"], "tres-alloc": cells["ReqTRES"],
		}
		for column := range strings.SplitSeq(options["Format"], ",") {
			name, separator, _ := strings.Cut(column, ":0")
			out.WriteString(queued[name] + separator)
		}
		out.WriteByte('\n')
	}
	return out.String()
}

// record is an attempt, or one of its steps, as accounting has it. A time that has not come is 0.
type record struct {
	attempt
	id, cluster string
	isStep      bool
	steps       []record
}

func (s *site) records() []record {
	heard := s.now
	if s.heard > 0 {
		heard = s.heard
	}
	var records []record
	remainders := map[[2]int64]int{}
	for i, a := range s.attempts {
		if a.submit > heard || a.end < s.jobsPurged || s.onlyUser != "" && a.user != s.onlyUser {
			continue
		}
		r := record{attempt: a.at(heard), id: strconv.Itoa(a.number), cluster: s.name}
		if wasRequeued := i > 0 && s.attempts[i-1].state == "REQUEUED"; a.task >= 0 && r.start == 0 && !wasRequeued {
			// One record stands for all the tasks that wait.
			array := [2]int64{int64(a.number), a.submit}
			if at, found := remainders[array]; found {
				records[at].id = fmt.Sprintf("%s,%d]", strings.TrimSuffix(records[at].id, "]"), a.task)
				continue
			}
			remainders[array], r.id, r.raw = len(records), fmt.Sprintf("%d_[%d]", a.number, a.task), a.number
		} else if a.task >= 0 {
			r.id = fmt.Sprintf("%d_%d", a.number, a.task)
		}
		ended := cmp.Or(a.failed, a.stepsEnd, a.end)
		for n, times := range [][2]int64{{a.start, (a.start + ended) / 2}, {(a.start + ended) / 2, ended}} {
			step := a
			step.start, step.end, step.state, step.failed = times[0], times[1], "COMPLETED", 0
			if a.start > 0 && step.start <= heard && a.end >= s.stepsPurged {
				r.steps = append(r.steps, record{attempt: step.at(heard), id: fmt.Sprintf("%s.%d", r.id, n), isStep: true})
			}
		}
		records = append(records, r)
	}
	return records
}

func (a attempt) at(now int64) attempt {
	a.eligible = cmp.Or(a.eligible, a.submit)
	if a.eligible > min(now, a.end) && !a.isDeferred {
		a.eligible = 0
	}
	switch {
	case a.start > now, a.start == 0 && a.end > now:
		a.state, a.start, a.end = "PENDING", 0, 0
	case a.failed > 0 && a.failed <= now && a.end > now:
		a.state, a.end = "FAILED", a.failed
	case a.end > now:
		a.state, a.end = "RUNNING", 0
	}
	return a
}

func (r *record) cells(now int64) map[string]string {
	moment := func(at int64) string {
		if at == 0 {
			return "Unknown"
		}
		return strconv.FormatInt(at, 10)
	}
	var elapsed units.Seconds
	if r.start > 0 {
		elapsed = units.Seconds(cmp.Or(r.end, now) - r.start)
	}
	resources := fmt.Sprintf("billing=%d,cpu=%d,mem=%dM,node=1", 2*r.cpus, r.cpus, 1000*r.cpus)
	cells := map[string]string{
		"JobID": r.id, "Cluster": r.cluster, "JobIDRaw": strconv.Itoa(r.raw), "JobName": r.name, "State": r.state,
		"User":    r.user,
		"Account": r.account, "Partition": r.partition, "QOS": "normal", "Submit": moment(r.submit),
		"Eligible": moment(r.eligible),
		"Start":    moment(r.start), "End": moment(r.end), "Elapsed": elapsed.Clock(), "ReqTRES": resources, "NTasks": "1",
	}
	if r.partition != "" {
		cells["Timelimit"] = "8-00:00:00"
	}
	if r.start > 0 {
		cells["AllocTRES"], cells["NodeList"] = resources, fmt.Sprintf("n[%d-%d]", r.raw%4, r.raw%4+r.raw%3/2)
	}
	if r.isStep && r.end > 0 {
		cells["TotalCPU"] = (elapsed * units.Seconds(r.cpus) / units.Seconds(2+r.raw%5)).Clock()
		cells["MaxRSS"] = strconv.FormatInt(int64(r.cpus)*(1e8+r.start%977*1024), 10)
	}
	return cells
}

// dump returns what a user would have saved of the site's jobs.
func (s *site) dump(columns string, options ...string) string {
	asked := map[string]string{"format": columns, "delimiter": "|", "starttime": fmt.Sprint("uts", epoch)}
	for _, option := range options {
		asked[option] = ""
	}
	text, err := s.sacct(asked)
	if err != nil {
		panic(err)
	}
	return text
}

// givenBy counts the records that Slurm gives while something is done.
func (s *site) givenBy(do func()) int {
	s.given = 0
	do()
	return s.given
}
