package sacct

import (
	"slices"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Detail is how much of each job to ask sacct for.
type Detail int

// Each level includes those before it.
const (
	notAsked Detail = iota
	// Allocations is what jobs held, and when: enough for sacct -X.
	Allocations
	// Use adds the steps and their measurements.
	Use
)

// column is one field of sacct's: the one list gives both the --format argument and the parsers.
type column struct {
	name    string
	aliases []string
	// askedAt is the detail from which sfit requests the column, and since the release that first had it.
	askedAt Detail
	since   cluster.Version
	// jobsOnly columns are skipped in step rows. readsCut ones can use a value that ends in sacct's "+".
	jobsOnly, readsCut bool
	read               func(p *parser, cell string) error
}

// Format returns the columns to request from a release of sacct.
func Format(detail Detail, version cluster.Version) []string {
	var names []string
	for _, c := range columns {
		if c.askedAt != notAsked && c.askedAt <= detail && c.since <= version {
			names = append(names, c.name)
		}
	}
	return names
}

// into makes a column's reader from a parser and the place for its result.
func into[T comparable](parse func(string) (T, error), place func(*row) *T) func(*parser, string) error {
	return func(p *parser, cell string) (err error) {
		*place(&p.row), err = parse(cell)
		return err
	}
}

func text(name string, jobsOnly bool, place func(*row) *string) column {
	return column{name: name, askedAt: Allocations, jobsOnly: jobsOnly, readsCut: true, read: func(p *parser, cell string) error {
		if cell != "(null)" {
			*place(&p.row) = p.keep(cell)
		}
		return nil
	}}
}

func moment(name string, jobsOnly bool, place func(*row) *time.Time) column {
	return column{name: name, askedAt: Allocations, jobsOnly: jobsOnly, read: func(p *parser, cell string) (err error) {
		*place(&p.row), err = p.days.parseTime(cell)
		return err
	}}
}

func (c column) from(version cluster.Version) column {
	c.since = version
	return c
}

var columns = []column{
	{name: "JobID", askedAt: Allocations},
	{name: "JobIDRaw", askedAt: Allocations, jobsOnly: true, read: into(parseRawID, func(r *row) *job.Number { return &r.Raw })},
	text("Cluster", true, func(r *row) *string { return &r.Cluster }),
	text("JobName", false, func(r *row) *string { return &r.Name }),
	{name: "State", askedAt: Allocations, readsCut: true, read: readState},
	text("User", true, func(r *row) *string { return &r.User }),
	text("Group", true, func(r *row) *string { return &r.Group }),
	text("Account", true, func(r *row) *string { return &r.Account }),
	text("Partition", true, func(r *row) *string { return &r.Partition }),
	text("QOS", true, func(r *row) *string { return &r.QOS }),
	text("Reservation", true, func(r *row) *string { return &r.Reservation }),
	{name: "ExitCode", askedAt: Allocations, read: into(parseExit, func(r *row) *units.Maybe[job.Exit] { return &r.Exit })},
	moment("Submit", true, func(r *row) *time.Time { return &r.Submit }),
	moment("Eligible", true, func(r *row) *time.Time { return &r.Eligible }),
	moment("Start", false, func(r *row) *time.Time { return &r.Start }),
	moment("End", false, func(r *row) *time.Time { return &r.End }),
	{name: "Elapsed", askedAt: Allocations, read: into(parseWallTime, func(r *row) *wallTime { return &r.Elapsed })},
	{name: "ElapsedRaw", read: into(countOf(time.Second), func(r *row) *wallTime { return &r.Elapsed })},
	{name: "Suspended", askedAt: Allocations, jobsOnly: true, read: into(parseWallTime, func(r *row) *wallTime { return &r.Suspended })},
	{name: "Timelimit", askedAt: Allocations, jobsOnly: true, read: into(parseWallTime, func(r *row) *wallTime { return &r.TimeLimit })},
	{name: "TimelimitRaw", jobsOnly: true, read: into(countOf(time.Minute), func(r *row) *wallTime { return &r.TimeLimit })},
	{name: "Priority", askedAt: Allocations, jobsOnly: true, read: into(parseCount, func(r *row) *count { return &r.Priority })},
	{name: "NodeList", askedAt: Allocations, readsCut: true, read: readNodeList},
	{name: "NNodes", aliases: []string{"AllocNodes"}, askedAt: Allocations, read: positive(func(r *row) *count { return &r.Allocated.Nodes })},
	{name: "AllocCPUS", aliases: []string{"NCPUS"}, askedAt: Allocations, read: positive(func(r *row) *count { return &r.Allocated.CPUs })},
	{name: "ReqNodes", read: readRequestedNodes},
	{name: "ReqCPUS", read: positive(func(r *row) *count { return &r.Requested.CPUs })},
	{name: "ReqMem", askedAt: Allocations, jobsOnly: true, read: into(parseMemoryRequest, func(r *row) *memoryRequest { return &r.reqMem })},
	{name: "ReqTRES", askedAt: Allocations, jobsOnly: true, readsCut: true, read: resources(func(r *row) *job.Resources { return &r.Requested })},
	{name: "AllocTRES", askedAt: Allocations, readsCut: true, read: resources(func(r *row) *job.Resources { return &r.Allocated })},
	{name: "ConsumedEnergyRaw", askedAt: Allocations, jobsOnly: true, read: into(parseEnergy, func(r *row) *units.Maybe[units.Joules] { return &r.Energy })},
	{name: "NTasks", askedAt: Use, read: positive(func(r *row) *count { return &r.step.Tasks })},
	{name: "TotalCPU", askedAt: Use, read: into(parseCPUTime, func(r *row) *cpuTime { return &r.TotalCPU })},
	{name: "UserCPU", read: into(parseCPUTime, func(r *row) *cpuTime { return &r.userCPU })},
	{name: "SystemCPU", read: into(parseCPUTime, func(r *row) *cpuTime { return &r.systemCPU })},
	{name: "AveCPU", read: into(parseCPUTime, func(r *row) *cpuTime { return &r.averageCPU })},
	{name: "MaxRSS", askedAt: Use, read: into(parseUsedSize, func(r *row) *size { return &r.step.MaxRSS })},
	{name: "AveRSS", askedAt: Use, read: into(parseUsedSize, func(r *row) *size { return &r.step.AveRSS })},
	{name: "TRESUsageInTot", askedAt: Use, readsCut: true, read: readTotalUsage},
	{name: "TRESUsageInMax", askedAt: Use, readsCut: true, read: readLargestUsage},
	text("WorkDir", true, func(r *row) *string { return &r.WorkDir }),
	text("Comment", true, func(r *row) *string { return &r.Comment }),
	text("SubmitLine", true, func(r *row) *string { return &r.SubmitLine }).from(2108),
	text("StdOut", true, func(r *row) *string { return &r.StdOut }).from(2405),
}

// plainName drops what people and spreadsheets add to a header: case, spaces, underscores and a width.
func plainName(name string) string {
	name, _, _ = strings.Cut(name, "%")
	return strings.NewReplacer(" ", "", "_", "", "\u00a0", "", "#", "").Replace(strings.ToLower(name))
}

func columnNamed(name string) *column {
	name = plainName(name)
	same := func(other string) bool { return strings.EqualFold(name, other) }
	for i := range columns {
		if c := &columns[i]; same(c.name) || slices.ContainsFunc(c.aliases, same) {
			return c
		}
	}
	return nil
}

// onlyColumnStartingWith restores a cut name. sacct has many more Max, Ave and TRESUsage columns than sfit
// reads, so a cut one of those could be any.
func onlyColumnStartingWith(prefix string) string {
	found := ""
	for _, c := range columns {
		if strings.HasPrefix(c.name, prefix) && !strings.HasPrefix(c.name, "TRESUsage") && (found == "" || !strings.HasPrefix(c.name, found)) {
			if found != "" || len(prefix) < len("MaxRS") {
				return prefix
			}
			found = c.name
		}
	}
	return found
}

// isFreeText reports the columns that can hold delimiters and newlines.
func isFreeText(name string) bool {
	return slices.Contains([]string{
		"jobname", "comment", "admincomment", "systemcomment", "workdir", "submitline", "constraints",
		"container", "extra", "licenses", "stdin", "stdout", "stderr", "wckey",
	}, plainName(name))
}
