package web

import (
	"context"
	"iter"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/app/browse"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/app/scheduler"
	"github.com/sfit-hpc/sfit/internal/model/job"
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

func inMemory(edit func(*job.Job) *job.Job) browse.History {
	return &browse.Memory{From: changed{demoCluster(), edit}, Since: historyStart, Now: demoNow}
}

func unchanged(j *job.Job) *job.Job { return j }

func inStore(t *testing.T) browse.History {
	opened, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "history.db"), store.Options{Create: true})
	check(t, err)
	t.Cleanup(func() { check(t, opened.Close()) })
	order := history.Order{Scope: store.Scope{Cluster: demo.Name}, Prepare: true}
	order.Window.Since = historyStart
	return &browse.Stored{
		Stored: &history.Stored{Store: opened, Clusters: []string{demo.Name}}, Orders: []history.Order{order},
		Syncer: history.Syncer{Store: opened, Slurm: demoCluster(), Now: demoNow, Caller: "root"},
	}
}

// testSite is the demo behind a proxy. There, bruno coordinates bio, and root is an administrator.
type testSite struct {
	*Server
	handler http.Handler
}

func newTestSite(t *testing.T, records browse.History) testSite {
	cluster := demoCluster()
	site := &browse.Site{
		Cluster: demo.Name, History: records, Facts: cluster.Facts(t.Context()), Now: demoNow, Every: time.Minute, Risk: advice.DefaultRisk,
		Scheduler: &scheduler.Reader{Client: cluster.Client, Now: demoNow, Caller: "root", Budgets: demo.Budgets()},
	}
	check(t, site.Update(t.Context()))
	check(t, site.Open(t.Context()))
	check(t, site.ReadRoles(t.Context()))
	server := &Server{Site: site, Gate: ProxyGate{"X-Remote-User", testSecret}, Log: func(err error) { t.Error(err) }}
	return testSite{server, server.Handler()}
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
