package advise

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/analysis/quota"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/scheduler"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// past is the history that advice is given from. All advice, wherever it is shown, comes from its ask or askAll.
type past struct {
	session *app.Session
	scope   app.Scope
	jobs    []*job.Job
	options advice.Options
	// isAside marks a history that was not what was asked for, so that its gaps are no fault of the answer.
	isAside bool
	// needsRules fetches the limits of QOS and associations even where nothing is raised.
	needsRules bool
}

func usualWindow(s *app.Session) app.Defaults {
	return app.Defaults{Since: s.Settings.Advice.Since, Length: 90 * units.Day, WholeDays: true}
}

// usualPast selects what `sfit advise -u USERS` does, as far as the viewer may see it, and asks Slurm nothing yet.
func usualPast(s *app.Session, users []string, when app.When) (p past, err error) {
	p = past{session: s, isAside: true, scope: app.Scope{Filter: job.Filter{Users: users}, Origin: s.Origin}}
	if slices.Contains(users, "") {
		p.scope.Users = nil // a saved file names no users
	}
	if s.Can(app.SelectByDefault) {
		if p.scope.Window, err = s.Window(when, usualWindow(s)); err != nil {
			return p, err
		}
	}
	if p.options.Risk, err = Risk(s, 0); err != nil {
		return p, err
	}
	p.scope.Filter, err = s.Viewer.Narrow(p.scope.Filter)
	return p, err
}

var errNoStates = errors.New(
	"advice needs to know how each job ended, and there is no State column: save the file with it")

// each takes only the newest jobs on a server, and shortens the scope to those.
func (p *past) each(ctx context.Context, use func(*job.Job)) error {
	const mostOnAServer = 20_000
	listing := app.Listing{Filter: p.scope.Filter, Most: mostOnAServer, MostRead: mostOnAServer, IsAside: p.isAside}
	hasJobs, hasStates := false, false
	older, err := p.session.Each(ctx, listing, func(j *job.Job) {
		hasJobs, hasStates = true, hasStates || j.State != ""
		use(j)
	})
	p.scope.Window.Since = cmp.Or(older, p.scope.Window.Since)
	if err == nil && hasJobs && !hasStates {
		return errNoStates
	}
	return err
}

func (p *past) load(ctx context.Context) error {
	return p.each(ctx, func(j *job.Job) { p.jobs = append(p.jobs, j) })
}

// newOwners returns how to add jobs, and how to get their owners once all are in. It holds only recorded jobs.
func (p *past) newOwners(ctx context.Context) (add func(*job.Job), finish func() *advice.Owners) {
	p.options.Facts, p.options.Tariff, p.options.Now = p.session.Facts(ctx), p.session.Prices(ctx), p.session.Now()
	owners, mayBeRecorded := advice.NewOwners(p.options), p.session.MayBeRecorded()
	var recorded []*job.Job
	add = func(j *job.Job) {
		if mayBeRecorded(j) {
			recorded = append(recorded, j)
		} else {
			owners.Add(j)
		}
	}
	return add, func() *advice.Owners {
		slices.SortFunc(recorded, func(a, b *job.Job) int {
			return cmp.Or(a.Submit.Compare(b.Submit), a.ID.Compare(b.ID))
		})
		p.session.AddRecordedPeaks(ctx, recorded)
		for _, j := range recorded {
			owners.Add(j)
		}
		return owners
	}
}

// ask puts a question to each history among the jobs that were loaded.
func (p *past) ask(ctx context.Context, question func(*advice.History) []advice.Advice) (all []advice.Advice) {
	add, finish := p.newOwners(ctx)
	for _, j := range p.jobs {
		add(j)
	}
	owners := finish()
	rules := p.rulesOf(ctx, owners.Users())
	for learnt := range owners.Learn {
		given := question(learnt)
		if p.needsRules || slices.ContainsFunc(given, func(a advice.Advice) bool { return a.RaisesALimit() }) {
			learnt.KeepWithin(rules())
			given = question(learnt)
		}
		all = append(all, given...)
	}
	return all
}

// askAll advises on every workload, and keeps neither jobs nor histories, of which there may be very many.
func (p *past) askAll(ctx context.Context) (all []advice.Advice, _ error) {
	add, finish := p.newOwners(ctx)
	if err := p.each(ctx, add); err != nil {
		return nil, err
	}
	owners := finish()
	rules := p.rulesOf(ctx, owners.Users())
	for learnt := range owners.Learn {
		if p.needsRules || learnt.RaisesALimit() {
			learnt.KeepWithin(rules())
		}
		given := learnt.Drain()
		if len(given) > len(all) {
			all, given = given, all // the smaller is copied
		}
		all = append(all, given...)
	}
	advice.Rank(all)
	return all, nil
}

// rulesOf fetches the limits of QOS and associations when they are first needed. They are nil where there are none.
func (p *past) rulesOf(ctx context.Context, users []string) func() *quota.Rules {
	return sync.OnceValue(func() *quota.Rules {
		rules, err := scheduler.RulesFor(ctx, p.session, users)
		if err != nil && ctx.Err() == nil {
			p.session.Notes.Add(fmt.Sprintf("A raised request may pass a limit of its QOS or association: %v.", err))
		}
		return rules
	})
}

// workloads ranks the advice on every workload. A server works that out once for all who ask.
func (p *past) workloads(ctx context.Context) (Answer, error) {
	key := app.Key(p.scope.Filter, fmt.Sprint("advice", p.options.Risk, p.options.Margin, p.options.KeepCPUs))
	return app.RememberSlow(ctx, p.session.Memory, key, func(ctx context.Context) (Answer, error) {
		all, err := p.askAll(ctx)
		return p.answer(all...), err
	})
}

// Usual returns what `sfit advise` tells a user.
func Usual(ctx context.Context, s *app.Session, user string) (Answer, error) {
	return usual(ctx, s, []string{user}, time.Time{})
}

// UsualOn is Usual for one workload, or for all if its name is empty. Where that has not run lately, it returns what
// was said at an earlier time.
func UsualOn(ctx context.Context, s *app.Session, user, workload string, then time.Time) (Answer, error) {
	ask := func(until time.Time) (Answer, error) {
		answer, err := usual(ctx, s, []string{user}, until)
		answer.Advice = slices.DeleteFunc(slices.Clone(answer.Advice), func(a advice.Advice) bool {
			return workload != "" && a.Workload.Name != workload
		})
		return answer, err
	}
	answer, err := ask(time.Time{})
	if err != nil || len(answer.Advice) > 0 || !isEarlier(s, then) {
		return answer, err
	}
	return ask(then)
}

func isEarlier(s *app.Session, then time.Time) bool {
	return !then.IsZero() && then.Before(s.Now()) && s.Can(app.SelectByDefault)
}

func usual(ctx context.Context, s *app.Session, users []string, until time.Time) (Answer, error) {
	var when app.When
	if !until.IsZero() {
		when.Until = until.Local().Format("2006-01-02T15:04:05")
	}
	p, err := usualPast(s, users, when)
	if err != nil {
		return Answer{}, err
	}
	return p.workloads(ctx)
}

// Owned names one user's workload. Its cluster may be left open.
type Owned struct{ Cluster, User, Workload string }

// OfWorkloads returns what `sfit advise` says now of some workloads, and of those that have not run lately what it said
// at an earlier time. A name that stands for several requests gets the advice that ranks first.
func OfWorkloads(
	ctx context.Context, s *app.Session, wanted []Owned, then time.Time,
) (map[Owned]*advice.Advice, error) {
	found := map[Owned]*advice.Advice{}
	for _, owned := range wanted {
		found[owned] = nil
	}
	err := findAdvice(ctx, s, found, time.Time{})
	if err == nil && isEarlier(s, then) {
		err = findAdvice(ctx, s, found, then)
	}
	return found, err
}

// findAdvice fills in what is nil. A server remembers each user apart; otherwise one query serves many.
func findAdvice(ctx context.Context, s *app.Session, found map[Owned]*advice.Advice, until time.Time) error {
	var users []string
	for owned, given := range found {
		if given == nil {
			users = append(users, owned.User)
		}
	}
	slices.Sort(users)
	perQuery, atOnce := 50, 1
	if s.Memory != nil {
		perQuery, atOnce = 1, 4
	}
	var reading errgroup.Group
	var mutex sync.Mutex
	reading.SetLimit(atOnce)
	for some := range slices.Chunk(slices.Compact(users), perQuery) {
		reading.Go(func() error {
			answer, err := usual(ctx, s, some, until)
			mutex.Lock()
			defer mutex.Unlock()
			for _, a := range answer.Advice {
				for _, owned := range []Owned{{a.Cluster, a.User, a.Workload.Name}, {"", a.User, a.Workload.Name}} {
					if given, isWanted := found[owned]; isWanted && given == nil {
						found[owned] = &a
					}
				}
			}
			return err
		})
	}
	return reading.Wait()
}
