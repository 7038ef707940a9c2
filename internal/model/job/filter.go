package job

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/hostlist"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Filter selects jobs. An empty list selects everything.
type Filter struct {
	Window                                      units.Window
	Clusters, Users, Accounts, Partitions, QOSs []string
	States                                      []State
	Name                                        Glob
	// Nodes is sorted. It selects the jobs that have run on any of them, in any attempt.
	Nodes []string
}

// Matches reports whether the job is selected: by its last attempt, and by any attempt's time.
func (f *Filter) Matches(j *Job) bool {
	return f.MatchesOwner(j) && f.MatchesState(j) &&
		(j.Overlaps(f.Window) || slices.ContainsFunc(j.Earlier, func(e *Job) bool { return e.Overlaps(f.Window) }))
}

// MatchesState takes any kill for memory as OUT_OF_MEMORY too, since Slurm gives many of those another state.
func (f *Filter) MatchesState(j *Job) bool {
	return len(f.States) == 0 || slices.Contains(f.States, j.State) ||
		slices.Contains(f.States, OutOfMemory) && j.RanOutOfMemory()
}

// MatchesOwner applies everything but the window and the states.
func (f *Filter) MatchesOwner(j *Job) bool {
	return among(j.User, f.Users) && among(j.Account, f.Accounts) && among(j.QOS, f.QOSs) &&
		among(j.Cluster, f.Clusters) && f.matchesPartition(j.Partition) && f.Name.Matches(j.Name) &&
		(len(f.Nodes) == 0 || f.matchesNodes(j) || slices.ContainsFunc(j.Earlier, f.matchesNodes))
}

func (f *Filter) matchesNodes(j *Job) bool {
	nodes, err := hostlist.Expand(j.NodeList)
	return err == nil && slices.ContainsFunc(nodes, func(node string) bool {
		_, isNamed := slices.BinarySearch(f.Nodes, node)
		return isNamed
	})
}

func among(value string, wanted []string) bool {
	return len(wanted) == 0 || slices.Contains(wanted, value)
}

// matchesPartition allows for a pending job, which lists every partition that it may run in.
func (f *Filter) matchesPartition(partitions string) bool {
	if len(f.Partitions) == 0 {
		return true
	}
	for partition := range strings.SplitSeq(partitions, ",") {
		if slices.Contains(f.Partitions, partition) {
			return true
		}
	}
	return false
}

// Glob matches job names with * and ?. The zero Glob matches every name.
type Glob struct {
	text    string
	pattern *regexp.Regexp
}

// NewGlob compiles a pattern. Unlike in a file name, * also matches a slash.
func NewGlob(text string) Glob {
	if text == "" {
		return Glob{}
	}
	quoted := regexp.QuoteMeta(strings.ToValidUTF8(text, "?"))
	return Glob{text, regexp.MustCompile(`(?s)^` + strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(quoted) + `$`)}
}

// Matches reports whether the whole name fits the pattern.
func (g Glob) Matches(name string) bool { return g.pattern == nil || g.pattern.MatchString(name) }

func (g Glob) String() string { return g.text }
