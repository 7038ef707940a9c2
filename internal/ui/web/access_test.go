package web

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
)

// everyPath fills in each route with names and ids of several people's. A new route joins the tests by itself.
func everyPath(t *testing.T) []string {
	values := map[string][]string{
		"{$}": {""}, "{user}": {"ana", "bruno", "chloe"}, "{account}": {"bio", "physics", "life", "root"},
		"{id}": {"48120", "48050", "48005", "48128", "99999"},
	}
	var paths []string
	var patterns []string
	for _, q := range (&Server{}).questions() {
		patterns = append(append(patterns, q.Pages...), strings.Fields(q.API)...)
	}
	for _, pattern := range patterns {
		start, wildcard, hasWildcard := strings.Cut(pattern, "{")
		if !hasWildcard {
			paths = append(paths, pattern)
		} else if len(values["{"+wildcard]) == 0 {
			t.Fatalf("no values for %s", pattern)
		}
		for _, value := range values["{"+wildcard] {
			paths = append(paths, start+value)
		}
	}
	return paths
}

var everyQuery = []string{
	"", "user=ana&workload=align", "user=chloe&workload=lattice", "user=bruno&workload=blast&format=csv",
	"user=ana,chloe", "user=ana&user=chloe", "account=physics&format=csv", "account=bio,physics",
	"user=chloe&account=bio", "user=,&account=,", "partition=gpu&period=7d", "name=l*&state=running",
	"q=a", "q=48005", "q=lattice&period=12m", "compare=true&period=7d", "by=partition&period=7d",
}

// The strongest form of "cannot see": every answer is the same, byte for byte, whether or not the others' jobs exist.
func TestNoRouteDependsOnJobsThatTheViewerMayNotSee(t *testing.T) {
	whole := newTestSite(t, inMemory(unchanged))
	whole.Prepare(t.Context()) // everyone's answers are now in the server's memory
	for login, sees := range map[string]func(*job.Job) bool{
		"ana":      func(j *job.Job) bool { return j.User == "ana" },
		"bruno":    func(j *job.Job) bool { return j.Account == "bio" },
		"stranger": func(*job.Job) bool { return false },
	} {
		part := newTestSite(t, inMemory(func(j *job.Job) *job.Job { return map[bool]*job.Job{true: j}[sees(j)] }))
		for _, path := range everyPath(t) {
			answered := false
			for _, query := range everyQuery {
				address := path + "?" + query
				got, want := whole.as(login, address), part.as(login, address)
				if got.Code != want.Code || got.Body.String() != want.Body.String() {
					t.Errorf("%s: %s depends on other people's jobs (status %d, %d)", login, address, got.Code, want.Code)
				}
				answered = answered || got.Code == http.StatusOK
			}
			if !answered && login == "ana" && !strings.ContainsAny(path, "0123456789") && !strings.HasPrefix(path, "/users/") &&
				!strings.HasSuffix(path, "utilization") && !strings.HasSuffix(path, "nodes") {
				t.Errorf("%s never answered, so nothing was compared", path)
			}
		}
		// The comparison can fail: an administrator sees the difference, which must not be remembered for others.
		for path := range strings.FieldsSeq("/ /users /waste /waits /jobs/48005 /search?q=lattice /api/report/users") {
			if whole.as("root", path).Body.String() == part.as("root", path).Body.String() {
				t.Errorf("%s hides something from an administrator", path)
			}
		}
	}
}

func TestTheStoreShowsWhatMemoryDoes(t *testing.T) {
	memory, stored := newTestSite(t, inMemory(unchanged)), newTestSite(t, inStore(t))
	for _, login := range []string{"ana", "bruno", "root"} {
		for _, path := range everyPath(t) {
			for _, query := range []string{"?user=ana&workload=align&q=a", "?period=7d"} {
				if strings.HasSuffix(path, "cost") { // last month and the balances reach back past the test's history
					query = "?user=ana&period=7d"
				}
				got, want := stored.as(login, path+query), memory.as(login, path+query)
				if got.Code != want.Code || got.Body.String() != want.Body.String() {
					t.Errorf("%s: %s differs (status %d, %d)", login, path+query, got.Code, want.Code)
				}
			}
		}
	}
}

func TestEachRoleSeesItsShare(t *testing.T) {
	site := newTestSite(t, inMemory(unchanged))
	site.settings.Serve.Admins = []string{"manager"}
	people := []string{"ana", "bruno", "chloe", "goran", "dev"}
	for login, want := range map[string][]string{
		"ana": {"ana"}, "bruno": {"ana", "bruno"}, "goran": {"chloe", "goran"},
		"root": people, "manager": people, "Root": nil,
	} {
		body := site.as(login, "/api/report/users").Body.String()
		isAbsent := func(user string) bool { return !strings.Contains(body, `"`+user+`"`) }
		got := slices.DeleteFunc(slices.Clone(people), isAbsent)
		if !slices.Equal(got, want) {
			t.Errorf("%s sees %v, want %v", login, got, want)
		}
	}
	// Slurm has not confirmed the roles for hours.
	*site.late = 5 * time.Hour
	for login, want := range map[string]int{
		"bruno": http.StatusNotFound, "root": http.StatusNotFound, "ana": http.StatusOK, "manager": http.StatusOK,
	} {
		if got := site.as(login, "/jobs/48120").Code; got != want {
			t.Errorf("with old roles, %s gets %d, want %d", login, got, want)
		}
	}
}

// A quota's use comes from the controller, so the test above cannot see it leak.
func TestASharedQuotaIsForItsCoordinators(t *testing.T) {
	site := newTestSite(t, inMemory(unchanged))
	for login, want := range map[string][]string{"ana": nil, "bruno": {"bio"}} {
		for _, filter := range []string{"", "&account=root", "&user=" + login} {
			path := "/api/quota?format=csv" + filter
			var got []string
			for line := range strings.Lines(site.as(login, path).Body.String()) {
				if cells := strings.Split(line, ","); cells[0] == "account" && !slices.Contains(got, cells[1]) {
					got = append(got, cells[1])
				}
			}
			if !slices.Equal(got, want) && (got != nil || !strings.Contains(path, "csv&")) {
				t.Errorf("%s sees the quotas of %v on %s, want %v", login, got, path, want)
			}
		}
	}
}

func TestAReusedIDShowsTheViewersOwnJob(t *testing.T) {
	site := newTestSite(t, inMemory(func(j *job.Job) *job.Job {
		if j.ID.Number == 48125 { // goran's, submitted after ana's 48120
			j.ID.Number, j.Raw = 48120, 48120
		}
		return j
	}))
	for login, want := range map[string]string{"ana": "align", "goran": "galaxy", "root": "galaxy"} {
		if body := site.as(login, "/jobs/48120").Body.String(); !strings.Contains(body, "Job 48120 "+want) {
			t.Errorf("%s does not see %s", login, want)
		}
	}
}

// The demo's server runs as ana, whose job 48035 was recorded.
func TestASharedSiteShowsNoRecording(t *testing.T) {
	shared := newTestSite(t, inMemory(unchanged))
	for _, path := range []string{"/jobs/48035", "/api/jobs/48035?samples=true", "/users/ana"} {
		got := shared.as("bruno", path)
		body := got.Body.String()
		if got.Code != 200 || strings.Contains(body, "build-index") || strings.Contains(body, "21.8") {
			t.Errorf("%s shows ana's recording, or fails (status %d)", path, got.Code)
		}
	}
}
