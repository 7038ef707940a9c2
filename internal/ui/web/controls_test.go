package web

import (
	"encoding/json"
	"html"
	"net/http"
	"strings"
	"testing"

	"github.com/sfit-hpc/sfit/internal/model/job"
)

// expect checks a page for texts. One that starts with "!" must be absent.
func (s testSite) expect(t *testing.T, login, address string, status int, texts ...string) {
	t.Helper()
	answer := s.as(login, address)
	body := html.UnescapeString(answer.Body.String())
	if answer.Code != status {
		t.Errorf("%s: status %d, want %d", address, answer.Code, status)
	}
	for _, text := range texts {
		if text, absent := strings.CutPrefix(text, "!"); strings.Contains(body, text) == absent {
			t.Errorf("%s as %s: %q is present: %v", address, login, text, absent)
		}
	}
}

func TestPagesKeepTheirControlsAndSayWhatTheyLack(t *testing.T) {
	site := newTestSite(t, inMemory(unchanged))
	for address, texts := range map[string][]string{
		"/users?account=bio&partition=cpu&period=7d": {`"./waste?account=bio&partition=cpu&period=7d"`},
		"/quotas?user=ana":                           {"only your own are shown"},
		"/search?q=life":                             {`"./accounts/life"`},
		"/accounts/nosuch":                           {"nosuch is unknown", "!Try a longer"},
		"/?partition=nosuch":                         {"No job in partition nosuch ran", "!Try a longer"},
		"/jobs?name=nosuch":                          {"No job named nosuch ran"},
		"/waste?top=2":                               {"The first 2 of", `"./users?by=user&sort=-unused"`},
		"/jobs/48050?state=timeout":                  {"48050_17<", "!48050_1<"},
		"/jobs/48050":                                {"48050_1<", "48050?state=TIMEOUT"},
		"/jobs?user=ana,bruno":                       {"<title>Jobs · sfit</title>", "of ana, bruno"},
	} {
		site.expect(t, "root", address, http.StatusOK, texts...)
	}
	site.expect(t, "root", "/users?since=2026-03-10&until=2026-03-01&account=bio", http.StatusBadRequest,
		`name="since" value="2026-03-10"`, `name="until" value="2026-03-01"`, `name="account" value="bio"`)
}

func TestAMisspeltFilterIsNamedInTheAnswer(t *testing.T) {
	site := newTestSite(t, inMemory(unchanged))
	var answer struct{ Notes []string }
	check(t, json.Unmarshal(site.as("root", "/api/report/users?usr=ana").Body.Bytes(), &answer))
	if !strings.Contains(strings.Join(answer.Notes, " "), `no parameter "usr"`) {
		t.Errorf("the notes are %q", answer.Notes)
	}
	if note := site.as("root", "/api/jobs?usr=ana&format=csv").Header().Get("Sfit-Note"); !strings.Contains(note, "usr") {
		t.Errorf("the note beside the CSV is %q", note)
	}
	site.expect(t, "root", "/jobs?usr=ana", http.StatusOK, `no parameter "usr"`)
	site.expect(t, "root", "/jobs?user=ana", http.StatusOK, "!no parameter")
}

func TestACoordinatorSeesTheirOwnJobsInOtherAccounts(t *testing.T) {
	site := newTestSite(t, inMemory(func(j *job.Job) *job.Job {
		if j.ID.Number == 48125 { // in astro, which bruno does not coordinate
			j.User, j.Name = "bruno", "moonlight"
		}
		return j
	}))
	site.expect(t, "bruno", "/api/jobs", http.StatusOK, "moonlight", `"ana"`, `!"goran"`)
	site.expect(t, "bruno", "/api/jobs?account=bio", http.StatusOK, "!moonlight")
	site.expect(t, "bruno", "/api/jobs?user=ana", http.StatusOK, "!moonlight")
	site.expect(t, "bruno", "/search?q=moon", http.StatusOK, "workload=moonlight")
}

func TestACoordinatorSeesTheQOSThatBindsTheGroup(t *testing.T) {
	site := newTestSite(t, inMemory(unchanged))
	for _, address := range []string{"/api/quota?format=csv", "/api/quota?format=csv&qos=grant"} {
		site.expect(t, "bruno", address, http.StatusOK, "qos,grant,")
		site.expect(t, "ana", address, http.StatusOK, "!qos,grant,")
		site.expect(t, "goran", address, http.StatusOK, "!qos,grant,")
	}
}
