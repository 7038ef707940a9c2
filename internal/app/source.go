package app

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"iter"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/model/money"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/logfile"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// Source is where answers come from: the cluster, a file, the store alone, the demo, or a server's copy of one.
// It is chosen once, by Open, and says what it can do. No question asks which it is.
type Source struct {
	Origin Origin
	// Lacks says why the source cannot do something, and what to do instead.
	Lacks map[Ability]string

	// Jobs opens the history when it is first needed.
	Jobs func() history.Source
	// JobOf returns the job that has a SLUID, or the zero id.
	JobOf func(context.Context, job.SLUID) (job.ID, error)
	// Everyone is Jobs for other people's jobs, and Lookup for jobs by id. A server's history may lack those.
	Everyone func() history.Source
	Lookup   func(context.Context, []job.Ref) ([]*job.Job, error)
	// Budgets are the allowances that Slurm does not know of.
	Budgets func() ([]limits.Allowance, error)
	// Tariff is what the site charges, which may be nothing.
	Tariff func() (money.Tariff, error)
	// IsSmall says that all the jobs fit in memory.
	IsSmall bool
	// Slurm and Accounting ask the cluster itself, and never the store.
	Slurm      *slurm.Client
	Accounting *history.Cluster
	// Caller is the login that Slurm sees.
	Caller func() (string, error)
	// Now is the source's clock. JobsAsOf is when its jobs were last seen, and zero if that is unknown.
	Now, JobsAsOf func() time.Time
	// Parents returns each account's parent, also of those that were deleted.
	Parents func(context.Context) (map[string]string, error)
	// Bookkeeping tells how accounting treats a window. It is nil where there is none to ask.
	Bookkeeping func(context.Context, units.Window) Bookkeeping
	// Sample adds to running jobs what they have used so far.
	Sample func(context.Context, *history.Notes, []*job.Job)
	// Recordings are the caller's own. They are nil wherever an answer may reach somebody else.
	Recordings fs.FS
	// Dump is the saved output that a sync would import, and ControllerLog the log of a cluster with no files.
	// Either is nil for most sources.
	Dump          *history.File
	ControllerLog func() string
	// MadeUpFiles stands in for the jobs' output, where there is no real host.
	MadeUpFiles logfile.MadeUp

	// Only a server has the rest. Caveats says what the jobs of a window may lack. Newest yields the records of a
	// filter's owners and window: the unfinished, and then the others as they ended, the last first.
	Caveats func(units.Window) []string
	Newest  func(context.Context, job.Filter) iter.Seq2[*job.Job, error]
	Memory  *Memory

	store   storePlace
	closers []io.Closer
}

// Origin is how titles name a source.
type Origin struct {
	// File is "-" for standard input. Cluster is empty for the local one.
	File, Cluster string
	// Label marks figures that are made up.
	Label string
}

// Bookkeeping is the accounting database's settings, and whether it has reservations in a window.
type Bookkeeping struct {
	Settings        cluster.Facts
	HasReservations bool
}

// Ability is something that not every source can do.
type Ability uint8

// The abilities.
const (
	// AskSlurm is to have a cluster behind the jobs, with its queue, limits and accounts.
	AskSlurm Ability = iota
	// FollowJobs is to have the jobs as they are now, and to see them change.
	FollowJobs
	// CheckNames is to spare Slurm's time for small questions about the names in a request.
	CheckNames
	// SelectByDefault is to hold more than was asked for. Somebody has chosen a file's jobs already.
	SelectByDefault
	// Act is to change a job, a node or a script, or to send mail.
	Act
	// ReachHosts is to have real machines: a controller that requests burden, nodes to log in to, and their files.
	ReachHosts
)

// Can reports whether the source has an ability.
func (s *Source) Can(ability Ability) bool {
	_, lacks := s.Lacks[ability]
	return !lacks
}

// Need refuses a request that the source cannot serve.
func (s *Source) Need(abilities ...Ability) error {
	for _, ability := range abilities {
		if !s.Can(ability) {
			return Invalidf("%s", s.Lacks[ability])
		}
	}
	return nil
}

// CloseLater has something closed with the source.
func (s *Source) CloseLater(closer io.Closer) { s.closers = append(s.closers, closer) }

// Close closes what has been opened, the last first.
func (s *Source) Close() (err error) {
	for _, closer := range slices.Backward(s.closers) {
		err = errors.Join(err, closer.Close())
	}
	return err
}

// HidesJobs reports whether accounting silently leaves out other people's jobs for the caller. That is slurmdbd's
// own setting, which may differ from the controller's.
func (s *Source) HidesJobs(ctx context.Context) bool {
	caller, err := s.Caller()
	if !s.Can(AskSlurm) || err == nil && caller == "root" {
		return false
	}
	settings, err := s.Slurm.AccountingPrivacy(ctx)
	if err != nil {
		settings = s.Accounting.Facts(ctx)
	}
	return settings.Hides("jobs")
}
