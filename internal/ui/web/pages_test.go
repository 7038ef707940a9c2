package web

import (
	"context"
	"encoding/json"
	"errors"
	"html"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/site"
	"github.com/sfit-hpc/sfit/internal/model/job"
)

func TestBadParametersAreExplained(t *testing.T) {
	site := newTestSite(t, inMemory(unchanged))
	for address, says := range map[string]string{
		"/?period=forever": "write 7d", "/?since=soon": "since:", "/?since=2026-03-10&until=2026-03-01": "not before its end", "/?since=1990-01-01": "10 years",
		"/jobs?sort=colour": "no column", "/jobs?page=0": "whole number", "/jobs?before=x": "whole number", "/jobs?state=sad": "state:", "/jobs?%zz": "damaged",
		"/jobs/abc": "not a job id", "/workload": "both user and workload", "/waste?rank=disk": "cpu, memory, gpu", "/waste?top=51": "at most 50",
		"/api/jobs?format=xml": "json or csv", "/?until=0001-01-01": "before any job", "/api/status?format=csv": "only in JSON",
		"/api/wait?by=day,week": "two periods", "/api/wait?by=day,user,qos,size": "up to 3",
		"/api/report/users?by=day&since=2020-01-01": "400 days", "/api/report/users?state=failed": "by name or state", "/api/quota?user=ana": "your own",
	} {
		answer := site.as("root", address)
		if answer.Code != http.StatusBadRequest || !strings.Contains(answer.Body.String(), says) ||
			strings.HasPrefix(address, "/api") != json.Valid(answer.Body.Bytes()) {
			t.Errorf("%s: status %d, and no %q", address, answer.Code, says)
		}
	}
}

var linkPattern = regexp.MustCompile(`<a [^>]*?href="([^"#]+)"`)

func TestEveryKindOfLinkLeadsSomewhere(t *testing.T) {
	site := newTestSite(t, inMemory(unchanged))
	for _, login := range []string{"ana", "bruno", "root"} {
		// One address stands for all that differ from it only in numbers, in the column sorted by, and in the period.
		alike, seen := regexp.MustCompile(`\d+|(sort|period|workload)=[^&]*&?|(users|accounts)/\w+`), map[string]bool{}
		for queue := []string{"/"}; len(queue) > 0; queue = queue[1:] {
			answer := site.as(login, queue[0])
			if answer.Code != http.StatusOK {
				t.Errorf("%s is led to %s: status %d", login, queue[0], answer.Code)
			}
			base, err := http.NewRequest(http.MethodGet, queue[0], nil)
			check(t, err)
			for _, link := range linkPattern.FindAllStringSubmatch(answer.Body.String(), -1) {
				target, err := base.URL.Parse(html.UnescapeString(link[1]))
				if check(t, err); !strings.HasPrefix(link[1], ".") {
					t.Fatalf("%s would break under a proxy's path", link[1])
				}
				names := target.Query()
				for name := range names {
					names.Set(name, "")
				}
				if kind := alike.ReplaceAllString(target.Path+"?"+names.Encode(), "$2"); !seen[kind] {
					seen[kind], queue = true, append(queue, target.RequestURI())
				}
			}
		}
		if len(seen) < 30 {
			t.Errorf("%s reached only %d kinds of page", login, len(seen))
		}
	}
}

func TestCutListsJoinUpToTheWhole(t *testing.T) {
	for _, records := range []site.History{inMemory(unchanged), inStore(t)} {
		view := newTestSite(t, records).Site.For("root")
		ids := func(listing app.Listing) (ids []string, lists int) {
			for listing.Window.Since = historyStart; lists == 0 || !listing.Before.IsZero(); lists++ {
				list, err := view.List(t.Context(), listing)
				check(t, err)
				for _, j := range list.Jobs {
					ids = append(ids, j.ID.String())
				}
				listing.Before = list.Older
			}
			return slices.Sorted(slices.Values(ids)), lists
		}
		for _, filter := range []job.Filter{{}, {States: []job.State{job.Failed}}, {Name: job.NewGlob("al*")}} {
			whole, _ := ids(app.Listing{Filter: filter, Most: 1e6, MostRead: 1e6})
			if parts, lists := ids(app.Listing{Filter: filter, Most: 70, MostRead: 100}); lists < 5 || len(whole) == 0 || !slices.Equal(parts, whole) {
				t.Errorf("%d lists have %d jobs, and the whole has %d", lists, len(parts), len(whole))
			}
		}
	}
}

// failing is a history whose syncs fail.
type failing struct{ site.History }

func (failing) Update(context.Context, func()) error { return errors.New("slurmdbd is down") }

func TestAFailedSyncShowsAndKeepsTheFigures(t *testing.T) {
	site := newTestSite(t, inMemory(unchanged))
	health := func() int { return site.send(http.MethodGet, "http://localhost/healthz").Code }
	site.Site.History = failing{site.Site.History}
	if site.Site.Update(t.Context()) == nil || health() != http.StatusOK {
		t.Error("one failed sync must be reported, and is no reason to restart")
	}
	*site.late = 2 * time.Hour
	body := site.as("ana", "/jobs/48120").Body.String()
	if health() != http.StatusServiceUnavailable || !strings.Contains(body, "Synced 2h ago. The last sync failed") || !strings.Contains(body, "2.2 GiB") {
		t.Errorf("health is %d, and the page:\n%s", health(), body)
	}
}

func TestReadersDuringSyncsGetTheSameAnswers(t *testing.T) {
	site := newTestSite(t, inStore(t))
	var readers sync.WaitGroup
	for _, path := range []string{"/", "/users/ana", "/api/report/accounts?by=day", "/api/report/accounts?by=day&format=csv", "/waits?sort=-job_count"} {
		want := site.as("root", path).Body.String()
		for range 4 {
			readers.Go(func() {
				for range 3 {
					if got := site.as("root", path); got.Code != http.StatusOK || got.Body.String() != want {
						t.Errorf("%s changed: status %d", path, got.Code)
					}
				}
			})
		}
	}
	for range 3 {
		check(t, site.Site.Update(t.Context()))
	}
	readers.Wait()
}
