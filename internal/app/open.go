package app

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/access"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/model/money"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/config"
	"github.com/sfit-hpc/sfit/internal/source/demo"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// Choice says where the answers are to come from. With nothing set, that is the local cluster, through the store.
type Choice struct {
	Demo             bool
	File, Cluster    string
	Timeout          config.Duration
	Store            string
	NoStore, Offline bool
	Verbose          bool
}

// World is what lies outside the program, which a test replaces.
type World struct {
	Stdin  io.Reader
	Runner slurm.Runner
	Now    func() time.Time
	UID    int
}

// Open chooses the source, and starts a session for the person who runs sfit. The context must outlast the session.
func Open(ctx context.Context, world World, choice Choice, settings *config.Settings) (*Session, error) {
	if choice.Demo && choice.File != "" {
		return nil, Invalidf("--demo and --from are two sources: give one")
	}
	anyone := access.Viewer{Role: cluster.Role{IsOperator: true}}
	notes := &history.Notes{IsVerbose: choice.Verbose}
	s := &Session{Source: &Source{Now: world.Now}, Settings: settings, Viewer: anyone, Notes: notes}
	s.Slurm = &slurm.Client{Runner: world.Runner, Timeout: time.Duration(cmp.Or(choice.Timeout, settings.Timeout))}
	s.store = storePlaceOf(choice, &settings.Store)
	s.useCluster(ctx, world.UID)
	switch {
	case choice.Demo:
		s.useDemo(choice.Store != "")
	case choice.File != "":
		s.Slurm.Cluster = choice.Cluster
		s.useFile(&history.File{
			Path: choice.File, Cluster: choice.Cluster, Opened: world.Now(), Stdin: world.Stdin, Notes: s.Notes,
		})
	default:
		s.Slurm.Cluster = cmp.Or(choice.Cluster, settings.Cluster)
		if choice.Offline {
			s.useStoreAlone(ctx)
		}
	}
	s.Origin.Cluster, s.Accounting.Now = s.Slurm.Cluster, s.Now
	return s, nil
}

func (s *Session) useCluster(ctx context.Context, uid int) {
	s.Accounting = &history.Cluster{Client: s.Slurm, Notes: s.Notes, CacheDir: config.CacheDir()}
	s.Jobs = sync.OnceValue(func() history.Source { return s.throughStore() })
	s.Caller = sync.OnceValues(func() (string, error) { return s.Slurm.LoginOf(ctx, uid) })
	s.Everyone = func() history.Source { return s.Jobs() }
	s.Lookup = func(ctx context.Context, refs []job.Ref) ([]*job.Job, error) { return s.Jobs().Lookup(ctx, refs) }
	s.Budgets, s.Tariff = s.Settings.Quota.Allowances, s.Settings.Cost.Tariff
	s.JobsAsOf = func() time.Time { return s.Now() }
	parents := sync.OnceValues(func() (map[string]string, error) {
		return s.Slurm.AccountParentsEver(ctx, s.Accounting.Name(ctx))
	})
	s.Parents = func(context.Context) (map[string]string, error) { return parents() }
	s.Bookkeeping, s.Sample, s.JobOf = s.askBookkeeping, s.askNodes, s.Accounting.JobOf
	if dir := config.RecordingsDir(); dir != "" {
		s.Recordings = os.DirFS(dir)
	}
}

func (s *Session) useDemo(hasStore bool) {
	made := demo.New(s.Now)
	s.Slurm.Runner, s.Now, s.Accounting.CacheDir, s.Origin.Label = made, made.Now, "", demo.Label
	s.Jobs = func() history.Source { return s.Accounting }
	s.Caller = func() (string, error) { return demo.User, nil }
	const reason = "the demo is made up, so it changes nothing and sends nothing: leave out --demo"
	s.Lacks = map[Ability]string{Act: reason, ReachHosts: reason}
	s.ControllerLog, s.store.isScratch = demo.ControllerLog, !hasStore
	s.Budgets = func() ([]limits.Allowance, error) { return demo.Budgets(), nil }
	s.Tariff = func() (money.Tariff, error) { return demo.Tariff(), nil }
	s.IsSmall, s.Recordings, s.MadeUpFiles = true, demo.Recordings{}, made.Output
}

func (s *Session) useFile(file *history.File) {
	const reason = "a saved file has only jobs, as they were then: leave out --from to ask the cluster"
	s.Origin.File, s.Dump, s.Jobs = file.Path, file, func() history.Source { return file }
	s.IsSmall = true
	s.Lacks = map[Ability]string{AskSlurm: reason, FollowJobs: reason, CheckNames: reason, SelectByDefault: reason}
	s.Parents = func(context.Context) (map[string]string, error) { return nil, nil }
	s.JobOf = file.JobOf
	s.usePast()
}

func (s *Session) useStoreAlone(ctx context.Context) {
	const reason = "the store has the jobs as they were at the last sync: leave out --offline"
	s.Jobs = sync.OnceValue(func() history.Source { return s.storeAlone(ctx) })
	s.Lacks = map[Ability]string{FollowJobs: reason, CheckNames: reason}
	s.usePast()
}

// usePast is for records that may be of any age, to which today's figures must not be added.
func (s *Session) usePast() {
	s.JobsAsOf = func() time.Time { return time.Time{} }
	s.Bookkeeping, s.Sample = nil, func(context.Context, *history.Notes, []*job.Job) {}
}

// askBookkeeping leaves out what accounting does not tell.
func (s *Session) askBookkeeping(ctx context.Context, window units.Window) (books Bookkeeping) {
	var asking sync.WaitGroup
	asking.Go(func() {
		has, err := s.Slurm.HasReservations(ctx, window)
		books.HasReservations = has && err == nil
	})
	settings, err := s.Slurm.AccountingFacts(ctx)
	if err == nil {
		books.Settings = settings
	} else if errors.Is(err, slurm.ErrNoAnswer) || errors.Is(err, slurm.ErrDown) {
		s.asideNotes.AddFailure("Whether Slurm has purged some of these jobs is unknown", err)
	}
	asking.Wait()
	return books
}

func (s *Session) askNodes(ctx context.Context, notes *history.Notes, jobs []*job.Job) {
	if !slices.ContainsFunc(jobs, func(j *job.Job) bool { return j.State.IsActive() }) {
		return
	}
	// Today's use would be set against the run time of the last sync.
	if cached, ok := s.Jobs().(*history.Cached); ok && cached.StoodIn() {
		return
	}
	if caller, err := s.Caller(); err == nil {
		defer s.Working("Asking the nodes")()
		sampler := history.Sampler{Client: s.Slurm, Notes: notes, User: caller, Now: s.Now}
		sampler.Sample(ctx, jobs)
	}
}
