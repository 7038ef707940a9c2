package slurm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/sacct"
)

// QueueQuery is one call of squeue. The zero query asks for every waiting and running job that the caller may see.
type QueueQuery struct {
	// Filter's window and clusters are ignored. The controller itself filters only for a single user.
	Filter job.Filter
	// Numbers names jobs, or whole arrays and heterogeneous jobs. Those that have left the queue are just missing.
	Numbers []job.Number
	// Ended adds the jobs that ended in the last few minutes (MinJobAge).
	Ended bool
	// Local leaves out the other clusters of a federation, which saves a request.
	Local bool
	// Version is the release of squeue. Without it, no job is known to want whole nodes.
	Version cluster.Version
}

// Queue returns the jobs that the controller holds, in no fixed order. It costs one request for the jobs.
func (c *Client) Queue(ctx context.Context, query QueueQuery) ([]*sched.Entry, error) {
	// squeue escapes nothing. No job name can hold a separator that is made up for this one call.
	token := strconv.FormatUint(uint64(rand.Uint32()), 36)
	parser := &queueParser{separator: "\x1f" + token + "\x1f", end: []byte("\x1e" + token + "\x1e"), filter: &query.Filter}
	parser.version = query.Version
	command := c.command("squeue", queueArguments(&query, parser.format())...)
	ctx, cancel := context.WithTimeoutCause(ctx, c.timeout(), ErrNoAnswer)
	defer cancel()
	stderr, err := c.Runner.Run(ctx, command, parser)
	err = failure(command, stderr, err)
	switch {
	case errors.Is(err, ErrUnknownJob), err != nil && strings.Contains(stderr, "Invalid user: "):
		return nil, nil
	case err != nil:
		return nil, err
	}
	return parser.entries, parser.finish()
}

func queueArguments(query *QueueQuery, format string) []string {
	args := []string{"--all", "--noheader", "--noconvert", "--sort=i", "--Format=" + format}
	if query.Ended {
		args = append(args, "--states=all")
	}
	if query.Local {
		args = append(args, "--local")
	}
	if users := query.Filter.Users; len(users) == 1 {
		args = append(args, "--user="+users[0])
	}
	if len(query.Numbers) > 0 {
		ids := make([]string, len(query.Numbers))
		for i, number := range query.Numbers {
			ids[i] = number.String()
		}
		args = append(args, "--jobs="+strings.Join(ids, ","))
	}
	return args
}

// queueColumns gives both the format and the meaning of each cell. Every name exists from Slurm 20.11 on.
var queueColumns = []struct {
	name string
	read func(p *queueParser, e *sched.Entry, cell string)
}{
	{"JobArrayID", nil},
	{"JobID", func(_ *queueParser, e *sched.Entry, cell string) { e.Raw = job.Number(queueCount(cell).Or(0)) }},
	{"UserName", func(p *queueParser, e *sched.Entry, cell string) { e.User = p.keep(cell) }},
	{"Account", func(p *queueParser, e *sched.Entry, cell string) { e.Account = p.optional(cell) }},
	{"Partition", func(p *queueParser, e *sched.Entry, cell string) { e.Partition = p.optional(cell) }},
	{"QOS", func(p *queueParser, e *sched.Entry, cell string) { e.QOS = p.optional(cell) }},
	{"Reservation", func(p *queueParser, e *sched.Entry, cell string) { e.Reservation = p.optional(cell) }},
	{"State", func(p *queueParser, e *sched.Entry, cell string) { e.State = job.State(p.keep(cell)) }},
	{"Reason", func(p *queueParser, e *sched.Entry, cell string) { e.Reason = sched.Reason(p.keep(cell)) }},
	{"PriorityLong", func(_ *queueParser, e *sched.Entry, cell string) { e.Priority = queueCount(cell) }},
	{"Nice", func(_ *queueParser, e *sched.Entry, cell string) { e.Nice = queueCount(cell).Or(0) }},
	{"SubmitTime", func(_ *queueParser, e *sched.Entry, cell string) { e.Submit = units.ParseEpoch(cell) }},
	{"EligibleTime", func(_ *queueParser, e *sched.Entry, cell string) { e.Eligible = units.ParseEpoch(cell) }},
	{"StartTime", func(_ *queueParser, e *sched.Entry, cell string) { e.Start = units.ParseEpoch(cell) }},
	{"EndTime", func(_ *queueParser, e *sched.Entry, cell string) { e.End = units.ParseEpoch(cell) }},
	{"TimeUsed", func(_ *queueParser, e *sched.Entry, cell string) { e.Elapsed = queueClock(cell) }},
	{"TimeLimit", func(_ *queueParser, e *sched.Entry, cell string) {
		e.TimeLimit, e.IsLimitOverAYear = queueClock(cell), cell == "INVALID"
	}},
	{"tres-alloc", (*queueParser).readResources},
	{"NumCPUs", func(_ *queueParser, e *sched.Entry, cell string) { e.CPUs = queueCount(cell).Else(e.CPUs) }},
	{"NumNodes", func(_ *queueParser, e *sched.Entry, cell string) { e.Nodes = queueCount(cell).Else(e.Nodes) }},
	{"tres-per-node", func(p *queueParser, e *sched.Entry, cell string) { p.addGPUs(e, cell, e.Nodes.Or(1)) }},
	{"tres-per-job", func(p *queueParser, e *sched.Entry, cell string) { p.addGPUs(e, cell, 1) }},
	{"OverSubscribe", func(p *queueParser, e *sched.Entry, cell string) {
		e.IsExclusive = cell == "NODE" || cell == "NO" && p.version > 0 && p.version < printsExclusive
	}},
	{"NodeList", func(p *queueParser, e *sched.Entry, cell string) { e.NodeList = p.optional(cell) }},
	{"BatchHost", func(p *queueParser, e *sched.Entry, cell string) { e.BatchHost = p.optional(cell) }},
	{"Dependency", func(p *queueParser, e *sched.Entry, cell string) { e.Dependency = p.optional(cell) }},
	{"Licenses", func(p *queueParser, e *sched.Entry, cell string) { e.Licenses = p.optional(cell) }},
	{"Feature", func(p *queueParser, e *sched.Entry, cell string) { e.Features = p.optional(cell) }},
	{"ReqNodes", func(p *queueParser, e *sched.Entry, cell string) { e.RequiredNodes = p.optional(cell) }},
	{"Name", func(p *queueParser, e *sched.Entry, cell string) { e.Name = p.keep(cell) }},
}

// printsExclusive is the release from which OverSubscribe is "NO" for nearly every job, and Exclusive has a column.
const printsExclusive cluster.Version = 2605

// queueParser reads rows as squeue writes them, so that a long queue's text is never held whole.
type queueParser struct {
	separator string
	end       []byte
	filter    *job.Filter
	version   cluster.Version

	pending   []byte
	entries   []*sched.Entry
	texts     map[string]string
	resources map[string]job.Resources
	rows      int
	err       error
}

func (p *queueParser) format() string {
	names := make([]string, len(queueColumns))
	for i, column := range queueColumns {
		names[i] = column.name + ":0" // a width of 0 cuts nothing
		if column.name == "OverSubscribe" && p.version >= printsExclusive {
			names[i] = "Exclusive:0"
		}
	}
	return strings.Join(names, p.separator+",") + string(p.end)
}

func (p *queueParser) Write(data []byte) (int, error) {
	if p.texts == nil {
		p.texts, p.resources = map[string]string{}, map[string]job.Resources{}
	}
	p.pending = append(p.pending, data...)
	rest := p.pending
	for p.err == nil {
		row, after, isWhole := bytes.Cut(rest, p.end)
		if !isWhole {
			break
		}
		p.rows++
		p.err, rest = p.readRow(string(row)), after
	}
	p.pending = append(p.pending[:0], rest...)
	return len(data), nil
}

func (p *queueParser) readRow(row string) error {
	if strings.Count(row, p.separator) != len(queueColumns)-1 {
		return errors.New("it has the wrong number of fields")
	}
	first, row, _ := strings.Cut(row, p.separator)
	first = first[strings.LastIndexByte(first, '\n')+1:] // after the last row's newline, or "CLUSTER: name"
	id, err := job.ParseID(first)
	if err != nil {
		return fmt.Errorf("%q is %w", first, err)
	}
	e := &sched.Entry{ID: id}
	for _, column := range queueColumns[1:] {
		var cell string
		cell, row, _ = strings.Cut(row, p.separator)
		column.read(p, e, cell)
	}
	if e.Matches(p.filter) {
		p.entries = append(p.entries, e)
	}
	return nil
}

func (p *queueParser) finish() error {
	const advice = "a wrapper around squeue may be changing its output, so put Slurm's own first in PATH"
	rest := strings.TrimSpace(string(p.pending))
	switch {
	case p.err != nil:
		return fmt.Errorf("row %d of squeue's answer cannot be read (%w): %s", p.rows, p.err, advice)
	case rest != "" && (!strings.HasPrefix(rest, "CLUSTER: ") || strings.Contains(rest, "\n")):
		return fmt.Errorf("squeue's answer cannot be read (%.40q): %s", rest, advice)
	}
	return nil
}

// keep returns one shared copy of each text, so that no row keeps its whole line alive.
func (p *queueParser) keep(cell string) string {
	kept, found := p.texts[cell]
	if !found {
		kept = strings.Clone(cell)
		p.texts[kept] = kept
	}
	return kept
}

func (p *queueParser) optional(cell string) string {
	if cell == "" || cell == "(null)" || cell == "N/A" || cell == "n/a" {
		return ""
	}
	return p.keep(cell)
}

func (p *queueParser) readResources(e *sched.Entry, cell string) {
	e.TRES = p.optional(cell)
	resources, found := p.resources[e.TRES]
	if !found {
		var err error
		resources, err = sacct.ParseResources(e.TRES)
		if err != nil {
			resources = job.Resources{}
		}
		p.resources[e.TRES] = resources
	}
	e.Resources = resources
}

// addGPUs reads a request such as gres:gpu:a100:2 or gres/gpu=2, since TRES lists GPUs only where accounting counts
// them.
func (p *queueParser) addGPUs(e *sched.Entry, cell string, times int) {
	if !strings.Contains(cell, "gpu") {
		return
	}
	total := 0
	for item := range strings.SplitSeq(cell, ",") {
		parts := strings.FieldsFunc(strings.TrimPrefix(item, "gres"), func(r rune) bool {
			return r == ':' || r == '/' || r == '='
		})
		if len(parts) == 0 || parts[0] != "gpu" {
			continue
		}
		count := queueCount(parts[len(parts)-1])
		total += count.Or(1)
		if e.GPUType == "" && (len(parts) > 2 || len(parts) == 2 && !count.IsKnown()) {
			e.GPUType = p.keep(parts[1])
		}
	}
	if e.GPUs.Or(0) == 0 {
		e.GPUs = units.Known(total * times)
	}
}

func queueCount(cell string) units.Maybe[int] {
	count, err := strconv.Atoi(cell)
	return units.KnownIf(count, err == nil)
}

// queueClock is unknown for UNLIMITED, NOT_SET and INVALID.
func queueClock(cell string) units.Maybe[time.Duration] {
	seconds, err := units.ParseClock(cell)
	return units.KnownIf(seconds.Duration(), err == nil)
}
