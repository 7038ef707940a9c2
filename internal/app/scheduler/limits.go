package scheduler

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/quota"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// QuotaRequest says whose limits are wanted. With nothing set, they are the asker's.
type QuotaRequest struct {
	// User alone selects every limit that binds that user, and with Accounts those that do so in these accounts.
	// With no user, Accounts selects their own limits and their ancestors', and with SubAccounts those under them too.
	User        string
	Accounts    []string
	SubAccounts bool
	// QOSs selects the limits of these QOS, in place of the user's. All selects every account and QOS that may be seen.
	QOSs []string
	All  bool
	// Warn, if it is set, asks which quotas have reached that share.
	Warn units.Maybe[units.Ratio]
	// Quick reads no job history, which is the slow part. There is then no pace, no date, and no budget.
	Quick bool
	// SparesQueue leaves the controller alone. A quota that holds jobs is then not marked.
	SparesQueue bool

	// coordinated has the accounts of a viewer who is no operator.
	coordinated []string
}

// Limits are quotas with their use: first those that are spent, the fullest first, and then the others.
type Limits struct {
	// QuotaRequest is as it was understood.
	QuotaRequest
	// Reader is the viewer of a page.
	Reader          string
	Origin          app.Origin
	At              time.Time
	Quotas, Reached []*quota.Quota
	// AreUnknown tells having no answer from having no limits.
	AreUnknown bool
	// AreOfMany marks an answer about every project, which has the worst first.
	AreOfMany bool
}

// Quotas returns the limits that the viewer may see.
func Quotas(ctx context.Context, s *app.Session, request QuotaRequest) (*Limits, error) {
	areOfMany, err := request.complete(s)
	if err != nil {
		return nil, err
	}
	reader := readerOf(s)
	if reader.budgets, err = s.Budgets(); err != nil {
		return nil, app.AsInvalid(err)
	}
	answer := &Limits{QuotaRequest: request, Reader: s.Viewer.Login, Origin: s.Origin, At: s.Now()}
	if request.SubAccounts && request.User == "" && len(request.Accounts) > 0 {
		request.Accounts = s.WithSubAccounts(ctx, request.Accounts)
	}
	defer s.Working("Reading limits and recent jobs")()
	read, err := app.RememberSlow(ctx, s.Memory, fmt.Sprintf("quotas %#v", request),
		func(ctx context.Context) (told, error) {
			return reader.tell(ctx, s.Memory, request)
		})
	if err != nil && !s.Bounds.AreSet() {
		return nil, err
	} else if err != nil { // the rest of a page is still worth showing
		s.Notes.AddMissing("The limits are unknown: " + err.Error() + ".")
		answer.AreUnknown = true
	}
	answer.keepVisible(s, read)
	answer.AreOfMany = areOfMany
	if areOfMany {
		slices.SortStableFunc(answer.Quotas, quota.WorstFirst)
	}
	answer.checkUse(s.Notes)
	return answer, nil
}

func (r *QuotaRequest) complete(s *app.Session) (areOfMany bool, err error) {
	warn, warns := r.Warn.Get()
	if warns && (warn <= 0 || warn > 1) {
		return false, app.BadOptionf("warn", "give a share above 0 and up to 100%%, such as 80%%")
	}
	if s.Bounds.AreSet() && r.User != "" && r.User != s.Viewer.Login {
		if !s.Bounds.MayCut {
			return false, app.BadOptionf("user", "only your own limits are shown here; use `sfit quota --user`")
		}
		// The menu keeps a user from page to page.
		s.Notes.Add("Of users' limits only your own are shown here. For " + r.User + "'s, use `sfit quota --user`.")
		r.User = ""
	}
	tidy := func(names []string) []string {
		return slices.Compact(slices.Sorted(slices.Values(s.AsSlurmKeeps(names))))
	}
	r.Accounts, r.QOSs = tidy(r.Accounts), tidy(r.QOSs)
	namesNone := func() bool { return len(r.Accounts)+len(r.QOSs) == 0 && r.User == "" }
	if warns { // whoever watches an account watches those under it, and root watches everything
		r.SubAccounts = true
		if slices.Contains(r.Accounts, cluster.RootAccount) && r.User == "" {
			r.All, r.Accounts, r.QOSs = true, nil, nil
		} else if namesNone() && !r.All && s.Can(app.AskSlurm) {
			me, err := s.Me()
			r.All = err == nil && me == "root"
		}
	}
	r.All = r.All && namesNone()
	areOfMany = r.All && s.Viewer.SeesOthers()
	if !s.Viewer.IsOperator {
		r.coordinated = s.Viewer.Coordinates
		r.Accounts = slices.DeleteFunc(r.Accounts, func(account string) bool { return !s.Viewer.Sees("", account) })
		if r.All {
			r.All, r.Accounts = false, s.Viewer.Coordinates
		}
	}
	if namesNone() && !r.All && s.Can(app.AskSlurm) {
		r.User, err = s.Me()
	}
	return areOfMany, err
}

// told is quotas with their notes, which are remembered together.
type told struct {
	quotas    []quota.Quota
	notes     []string
	isPartial bool
}

func (r reader) tell(ctx context.Context, memory *app.Memory, request QuotaRequest) (t told, err error) {
	const requests = 3
	if err = r.lacks; err == nil {
		err = memory.Spend(requests)
	}
	if err != nil {
		return t, err
	}
	r.notes = &history.Notes{}
	t.quotas, err = r.quotas(ctx, request)
	t.notes, t.isPartial = r.notes.Take()
	return t, err
}

func (l *Limits) keepVisible(s *app.Session, read told) {
	for i := range read.quotas {
		q := &read.quotas[i]
		// A QOS's limit on one job has no use in it.
		if s.SeesAsCaller() || s.Viewer.SeesQuota(q) || q.Kind.IsPerJob() && q.User+q.Account == "" {
			l.Quotas = append(l.Quotas, q)
		}
	}
	if len(l.Quotas) < len(read.quotas) && l.User != "" {
		s.Notes.Add("Limits that you share with other people bind you too. They are shown to your account's coordinators.")
	}
	for _, note := range read.notes {
		if !s.SeesAsCaller() { // a note may name a budget or an account
			note = "Some figures of the limits are unknown: `sfit quota` says why."
		}
		if read.isPartial {
			s.Notes.AddMissing(note)
		} else if s.SeesAsCaller() {
			s.Notes.Add(note)
		}
	}
}

func (l *Limits) checkUse(notes *history.Notes) {
	warn, warns := l.Warn.Get()
	for _, q := range l.Quotas {
		if q.Kind != limits.Budget && !q.Policy.IsEnforced {
			notes.Add("This cluster does not enforce its limits (AccountingStorageEnforce), so they hold no job.")
		}
		if warns && q.Kind.IsSpent() && !q.Used.IsKnown() {
			notes.AddMissing("The use of a budget is unknown, so --warn could not check it.")
		}
		if warns && q.Reaches(warn) {
			l.Reached = append(l.Reached, q)
		}
	}
}

// RulesFor returns the limits on some users' jobs, and nil where there is no cluster or it enforces none.
// If only the accounting database fails, the error comes with what the controller told.
func RulesFor(ctx context.Context, s *app.Session, users []string) (*quota.Rules, error) {
	const requests, patience = 3, 2 * time.Second
	facts := s.Facts(ctx)
	if !s.Can(app.FollowJobs) || !limits.PolicyOf(facts).IsEnforced {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return app.AskSparingly(ctx, s.Memory, fmt.Sprint("rules", users), requests,
		func(ctx context.Context) (*quota.Rules, error) { return readerOf(s).rules(ctx, facts, users...) })
}
