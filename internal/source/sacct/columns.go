package sacct

import (
	"cmp"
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
	name string
	// askedAt is the detail from which sfit requests the column, and since the release that first had it.
	askedAt Detail
	since   cluster.Version
	traits  trait
	read    func(r *row, cell string) error
}

type trait int

const (
	inEveryRow trait = 0
	// jobsOnly columns are skipped in step rows.
	jobsOnly trait = 1
	// readsCut columns can use a value that ends in sacct's "+".
	readsCut trait = 2
)

func (c *column) is(wanted trait) bool { return c.traits&wanted != 0 }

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

// value makes a column from a parser and the place for its result. An unknown leaves what another column gave.
func value[T comparable](name string, at Detail, traits trait, parse func(string) (T, error), in func(*row) *T) column {
	return column{name: name, askedAt: at, traits: traits, read: func(r *row, cell string) error {
		var unknown T
		parsed, err := parse(cell)
		if parsed != unknown {
			*in(r) = parsed
		}
		return err
	}}
}

func text(name string, traits trait, in func(*row) *string) column {
	return column{name: name, askedAt: Allocations, traits: traits | readsCut, read: func(r *row, cell string) error {
		if cell != "(null)" {
			*in(r) = cell
		}
		return nil
	}}
}

func (c column) from(version cluster.Version) column {
	c.since = version
	return c
}

func (c column) unasked() column {
	c.askedAt = notAsked
	return c
}

func readGID(r *row, cell string) error {
	r.Group = cmp.Or(r.Group, cell)
	return nil
}

var columns = []column{
	{name: "JobID", askedAt: Allocations},
	value("JobIDRaw", Allocations, jobsOnly, parseRawID, func(r *row) *job.Number { return &r.Raw }),
	value("SLUID", notAsked, jobsOnly, parseSLUID, func(r *row) *job.SLUID { return &r.SLUID }),
	text("Cluster", jobsOnly, func(r *row) *string { return &r.Cluster }),
	text("JobName", inEveryRow, func(r *row) *string { return &r.Name }),
	{name: "State", askedAt: Allocations, traits: readsCut, read: readState},
	text("User", jobsOnly, func(r *row) *string { return &r.User }),
	// sacct looks the group's name up anew for each row, which takes it longer than all the other columns together.
	{name: "GID", askedAt: Allocations, traits: jobsOnly, read: readGID},
	text("Group", jobsOnly, func(r *row) *string { return &r.Group }).unasked(),
	text("Account", jobsOnly, func(r *row) *string { return &r.Account }),
	text("Partition", jobsOnly, func(r *row) *string { return &r.Partition }),
	text("QOS", jobsOnly, func(r *row) *string { return &r.QOS }),
	text("Reservation", jobsOnly, func(r *row) *string { return &r.Reservation }),
	value("ExitCode", Allocations, inEveryRow, parseExit, func(r *row) *units.Maybe[job.Exit] { return &r.Exit }),
	value("Submit", Allocations, jobsOnly, parseTime, func(r *row) *time.Time { return &r.Submit }),
	value("Eligible", Allocations, jobsOnly, parseTime, func(r *row) *time.Time { return &r.Eligible }),
	value("Start", Allocations, inEveryRow, parseTime, func(r *row) *time.Time { return &r.Start }),
	value("End", Allocations, inEveryRow, parseTime, func(r *row) *time.Time { return &r.End }),
	value("Elapsed", Allocations, inEveryRow, parseWallTime, func(r *row) *wallTime { return &r.Elapsed }),
	value("ElapsedRaw", notAsked, inEveryRow, countOf(time.Second), func(r *row) *wallTime { return &r.Elapsed }),
	value("Suspended", Allocations, jobsOnly, parseWallTime, func(r *row) *wallTime { return &r.Suspended }),
	value("Timelimit", Allocations, jobsOnly, parseWallTime, func(r *row) *wallTime { return &r.TimeLimit }),
	value("TimelimitRaw", notAsked, jobsOnly, countOf(time.Minute), func(r *row) *wallTime { return &r.TimeLimit }),
	value("Priority", Allocations, jobsOnly, parseCount, func(r *row) *count { return &r.Priority }),
	{name: "NodeList", askedAt: Allocations, traits: readsCut, read: readNodeList},
	value("NNodes", Allocations, inEveryRow, parsePositive, func(r *row) *count { return &r.Allocated.Nodes }),
	value("AllocCPUS", Allocations, inEveryRow, parsePositive, func(r *row) *count { return &r.Allocated.CPUs }),
	value("ReqNodes", notAsked, inEveryRow, parseFewestNodes, func(r *row) *count { return &r.Requested.Nodes }),
	value("ReqCPUS", notAsked, inEveryRow, parsePositive, func(r *row) *count { return &r.Requested.CPUs }),
	value("ReqMem", Allocations, jobsOnly, parseMemoryRequest, func(r *row) *memoryRequest { return &r.reqMem }),
	resources("ReqTRES", jobsOnly, func(r *row) *job.Resources { return &r.Requested }),
	resources("AllocTRES", inEveryRow, func(r *row) *job.Resources { return &r.Allocated }),
	value("ConsumedEnergyRaw", Allocations, jobsOnly, parseEnergy, func(r *row) *energy { return &r.Energy }),
	value("NTasks", Use, inEveryRow, parsePositive, func(r *row) *count { return &r.step.Tasks }),
	value("TotalCPU", Use, inEveryRow, parseCPUTime, func(r *row) *cpuTime { return &r.TotalCPU }),
	value("UserCPU", notAsked, inEveryRow, parseCPUTime, func(r *row) *cpuTime { return &r.userCPU }),
	value("SystemCPU", notAsked, inEveryRow, parseCPUTime, func(r *row) *cpuTime { return &r.systemCPU }),
	value("AveCPU", notAsked, inEveryRow, parseCPUTime, func(r *row) *cpuTime { return &r.averageCPU }),
	value("MaxRSS", Use, inEveryRow, parseUsedSize, func(r *row) *size { return &r.step.MaxRSS }),
	value("AveRSS", Use, inEveryRow, parseUsedSize, func(r *row) *size { return &r.step.AveRSS }),
	{name: "TRESUsageInTot", askedAt: Use, traits: readsCut, read: readTotalUsage},
	{name: "TRESUsageInMax", askedAt: Use, traits: readsCut, read: readLargestUsage},
	text("WorkDir", jobsOnly, func(r *row) *string { return &r.WorkDir }),
	text("Comment", jobsOnly, func(r *row) *string { return &r.Comment }),
	text("AdminComment", jobsOnly, func(r *row) *string { return &r.AdminComment }),
	text("SubmitLine", jobsOnly, func(r *row) *string { return &r.SubmitLine }).from(2108),
	text("StdOut", jobsOnly, func(r *row) *string { return &r.StdOut }).from(2405),
}

var otherNames = map[string]string{"allocnodes": "NNodes", "ncpus": "AllocCPUS"}

// plainName drops what people and spreadsheets add to a header: case, spaces, underscores and a width.
func plainName(name string) string {
	name, _, _ = strings.Cut(name, "%")
	return strings.NewReplacer(" ", "", "_", "", "\u00a0", "", "#", "").Replace(strings.ToLower(name))
}

func columnNamed(name string) *column {
	name = plainName(name)
	for i := range columns {
		if strings.EqualFold(columns[i].name, cmp.Or(otherNames[name], name)) {
			return &columns[i]
		}
	}
	return nil
}

// onlyColumnStartingWith restores a cut name. sacct has many more Max, Ave and TRESUsage columns than sfit
// reads, so a cut one of those could be any.
func onlyColumnStartingWith(prefix string) string {
	found := ""
	for _, c := range columns {
		extendsFound := found != "" && strings.HasPrefix(c.name, found)
		if strings.HasPrefix(c.name, prefix) && !strings.HasPrefix(c.name, "TRESUsage") && !extendsFound {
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

func parseSLUID(cell string) (job.SLUID, error) { return job.ParseSLUID(cell), nil }
