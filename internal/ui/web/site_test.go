package web

import (
	"context"
	"iter"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"
	"time"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/app/site"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/source/config"
	"github.com/sfit-hpc/sfit/internal/source/demo"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
	"github.com/sfit-hpc/sfit/internal/source/store"
)

const testSecret = "a secret of the test"

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func demoNow() time.Time { return demo.Start }

// historyStart keeps the tests quick.
var historyStart = demo.Start.AddDate(0, 0, -31)

func demoCluster() *history.Cluster {
	return &history.Cluster{Client: &slurm.Client{Runner: demo.New(demoNow)}}
}

// changed is a source whose records were edited, or dropped where the edit returns nil.
type changed struct {
	history.Source
	edit func(*job.Job) *job.Job
}

func (c changed) Records(ctx context.Context, query history.Query) iter.Seq2[*job.Job, error] {
	return func(yield func(*job.Job, error) bool) {
		for j, err := range c.Source.Records(ctx, query) {
			if err == nil {
				j = c.edit(j)
			}
			if (j != nil || err != nil) && !yield(j, err) {
				return
			}
		}
	}
}

func inMemory(edit func(*job.Job) *job.Job) site.History {
	return &site.Memory{From: changed{demoCluster(), edit}, Since: historyStart, Now: demoNow}
}

func unchanged(j *job.Job) *job.Job { return j }

func inStore(t *testing.T) site.History {
	options := store.Options{Create: true, Now: demoNow}
	opened, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "history.db"), options)
	check(t, err)
	t.Cleanup(func() { check(t, opened.Close()) })
	order := history.Order{Scope: store.Scope{Cluster: demo.Name}, IsThorough: true}
	order.Window.Since = historyStart
	stored := &history.Stored{Store: opened, Clusters: []string{demo.Name}, Known: demoCluster().Facts(t.Context())}
	return &site.Stored{
		Stored: stored, Orders: []history.Order{order},
		Syncer: history.Syncer{Store: opened, Slurm: demoCluster(), Now: demoNow, Caller: "root"},
	}
}

// testSite is the demo behind a proxy. There, bruno coordinates bio, and root is an administrator.
type testSite struct {
	*Server
	handler  http.Handler
	settings *config.Settings
	// late is how far the clock has run.
	late *time.Duration
}

func newTestSite(t *testing.T, records site.History) testSite {
	settings, late := &config.Settings{}, new(time.Duration)
	settings.Advice.Since = "30d"
	world := app.World{Now: func() time.Time { return demo.Start.Add(*late) }}
	session, err := app.Open(t.Context(), world, app.Choice{Demo: true}, settings)
	check(t, err)
	// Lookups that pass the history by must find no more than it has.
	session.Lacks[app.FollowJobs] = "the test has only its records"
	served := &site.Site{Cluster: demo.Name, History: records, Every: time.Minute}
	check(t, records.Update(t.Context(), func() {}))
	check(t, served.Start(t.Context(), session))
	check(t, served.Update(t.Context()))
	server := &Server{Site: served, Gate: ProxyGate{"X-Remote-User", testSecret}, Log: func(err error) { t.Error(err) }}
	return testSite{server, server.Handler(), settings, late}
}

// send takes headers in pairs.
func (s testSite) send(method, address string, headers ...string) *httptest.ResponseRecorder {
	request := httptest.NewRequest(method, address, nil)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Add(headers[i], headers[i+1])
	}
	answer := httptest.NewRecorder()
	s.handler.ServeHTTP(answer, request)
	return answer
}

func (s testSite) as(login, path string) *httptest.ResponseRecorder {
	return s.send(http.MethodGet, "http://localhost"+path, "X-Remote-User", login, SecretHeader, testSecret)
}
