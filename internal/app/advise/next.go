package advise

import (
	"context"
	"slices"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/analysis/review"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/model/job"
)

// ReportPatience is how long a job's report waits for its owner's history.
const ReportPatience = 2 * time.Second

// Next adds to reports what `sfit advise ID` says. It must be closed.
type Next struct {
	session  *app.Session
	patience time.Duration
	// early is the asker's own history, which is read beside the jobs since those are most often theirs.
	early     *reading
	stopEarly func()
}

type reading struct {
	past
	err  error
	done chan struct{}
}

// NextFor waits for histories only so long. A saved file is always read to its end.
func NextFor(s *app.Session, patience time.Duration) *Next {
	return &Next{session: s, patience: patience, stopEarly: func() {}}
}

// ReadAhead starts on the asker's own history.
func (n *Next) ReadAhead(ctx context.Context) {
	s := n.session
	if !s.Can(app.FollowJobs) || s.Memory != nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, n.patience)
	n.early = &reading{done: make(chan struct{})}
	n.stopEarly = func() {
		cancel()
		<-n.early.done
	}
	go func() {
		defer close(n.early.done)
		if me, err := s.Me(); err == nil {
			n.early.past, n.early.err = n.read(ctx, []string{me})
		}
	}()
}

// Close ends what is still being read.
func (n *Next) Close() { n.stopEarly() }

func (n *Next) read(ctx context.Context, users []string) (past, error) {
	p, err := usualPast(n.session, users, app.When{})
	if err == nil {
		err = p.load(ctx)
	}
	return p, err
}

// subject is a job or an array that has a run to learn from, and where its advice goes.
type subject struct {
	jobs []*job.Job
	next *review.Next
}

func subjectsOf(reports []review.Report) (subjects []subject) {
	for _, r := range reports {
		switch {
		case r.Job != nil:
			subjects = append(subjects, subject{r.Jobs(), &r.Job.Next})
		case r.Array != nil:
			subjects = append(subjects, subject{r.Jobs(), &r.Array.Next})
		default:
			for _, part := range r.Heterogeneous.Components {
				subjects = append(subjects, subject{[]*job.Job{part.Job}, &part.Next})
			}
		}
	}
	return slices.DeleteFunc(subjects, func(s subject) bool {
		return !slices.ContainsFunc(s.jobs, func(j *job.Job) bool { return j.State.HasEnded() && j.HasStarted() })
	})
}

// AddTo advises on each report. Where the history does not come, the advice is from the jobs alone, and says so.
func (n *Next) AddTo(ctx context.Context, reports ...review.Report) {
	waiting := ctx
	if n.session.Can(app.AskSlurm) {
		var cancel func()
		waiting, cancel = context.WithTimeout(ctx, n.patience)
		defer cancel()
	}
	subjects := slices.DeleteFunc(subjectsOf(reports), func(s subject) bool { return n.recall(waiting, s) })
	if len(subjects) == 0 {
		return
	}
	var users []string
	for _, s := range subjects {
		users = append(users, s.jobs[0].User)
	}
	slices.Sort(users)
	p, err := n.historyOf(waiting, slices.Compact(users))
	if err != nil {
		p.jobs = nil
	}
	for i, given := range p.onJobs(ctx, subjects) {
		if err != nil {
			given.Notes = append(given.Notes, advice.Note{Code: advice.NoHistoryNote})
		}
		*subjects[i].next = &given
	}
}

// recall takes a server's advice on a workload, where that is for the same request.
func (n *Next) recall(ctx context.Context, s subject) bool {
	if n.session.Memory == nil {
		return false
	}
	answer, err := usual(ctx, n.session, []string{s.jobs[0].User}, time.Time{})
	at := slices.IndexFunc(answer.Advice, func(a advice.Advice) bool { return a.IsFor(s.jobs[0]) })
	if err != nil || at < 0 {
		return false
	}
	*s.next = &answer.Advice[at]
	return true
}

func (n *Next) historyOf(ctx context.Context, users []string) (past, error) {
	if me, err := n.session.Me(); n.early != nil && err == nil && slices.Equal(users, []string{me}) {
		<-n.early.done
		return n.early.past, n.early.err
	}
	n.stopEarly()
	return n.read(ctx, users)
}

// onJobs advises on the first job of each subject. It learns from the subjects too, even outside the window.
func (p *past) onJobs(ctx context.Context, subjects []subject) []advice.Advice {
	type owner struct{ user, cluster string }
	var named []*job.Job
	isNamed, places := map[job.Key]bool{}, map[owner][]int{}
	for i, s := range subjects {
		of := owner{s.jobs[0].User, s.jobs[0].Cluster}
		places[of] = append(places[of], i)
		for _, j := range s.jobs {
			if !isNamed[j.Key()] {
				named, isNamed[j.Key()] = append(named, j), true
			}
		}
	}
	p.jobs = slices.Concat(named, slices.DeleteFunc(p.jobs, func(j *job.Job) bool {
		return isNamed[j.Key()] || places[owner{j.User, j.Cluster}] == nil
	}))
	all := make([]advice.Advice, len(subjects))
	p.ask(ctx, func(learnt *advice.History) (given []advice.Advice) {
		user, cluster := learnt.Owner()
		for _, i := range places[owner{user, cluster}] {
			all[i] = learnt.ForJob(subjects[i].jobs[0])
			given = append(given, all[i])
		}
		return given
	})
	return all
}
