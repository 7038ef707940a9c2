package web_test

import (
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/sfit-hpc/sfit/test/lab"
)

// February has ended on the demo, so its figures stand still while the two clocks run.
func TestTheAPIIsTheCommandsJSON(t *testing.T) {
	t.Parallel()
	site := serve(t, alone(t, "serve", "--demo"))
	const period, flags = "since=2026-02-01&until=2026-03-01", " -S 2026-02-01 -E 2026-03-01"
	for path, command := range map[string]string{
		"jobs/48120?steps=true":                  "48120 --steps",
		"jobs/48050?":                            "48050",
		"jobs?user=ana&" + period:                "jobs" + flags,
		"jobs?state=failed&" + period:            "jobs --all -s failed" + flags,
		"advise?user=bruno&until=2026-03-01":     "advise -u bruno -E 2026-03-01",
		"wait?by=size&" + period:                 "wait --by size" + flags,
		"report/users?account=life&" + period:    "report users -A life" + flags,
		"report/accounts?by=week&" + period:      "report accounts --by week" + flags,
		"report/sizes?" + period:                 "report sizes" + flags,
		"report/waste?rank=memory&" + period:     "report waste --rank memory" + flags,
		"report/utilization?" + period:           "report utilization" + flags,
		"report/users?sort=-job_count&" + period: "report users --sort=-job_count" + flags,
	} {
		var served, printed map[string]any
		_, body := site.get(t, "/api/"+path)
		check(t, json.Unmarshal([]byte(body), &served))
		lab.Capture(t, alone(t, append(strings.Fields(command), "--demo", "--json")...)).Decode(t, &printed)
		delete(printed, "notes")
		for name := range printed {
			if !reflect.DeepEqual(served[name], printed[name]) {
				t.Errorf("/api/%s and `sfit %s` differ in %s", path, command, name)
			}
		}
	}
	_, served := site.get(t, "/api/report/users?format=csv&"+period)
	if printed := lab.Capture(t, alone(t, strings.Fields("report users --demo --csv"+flags)...)).Stdout; served != printed || !strings.Contains(served, "chloe") {
		t.Errorf("the CSV is\n%s\nand the command's\n%s", served, printed)
	}
}

func TestAProxyOnAPortNeedsASecret(t *testing.T) {
	t.Parallel()
	const word = "0123456789abcdef0123456789abcdef"
	secret := filepath.Join(t.TempDir(), "secret")
	withSecret := func(text string, mode os.FileMode, args ...string) *exec.Cmd {
		check(t, os.WriteFile(secret, []byte(text), mode))
		check(t, os.Chmod(secret, mode))
		command := alone(t, append([]string{"serve", "--demo", "--proxy"}, args...)...)
		command.Env = append(command.Env, "SFIT_SERVE_SECRET_FILE="+secret, "SFIT_SERVE_USER_HEADER=X-Login")
		return command
	}
	refused := func(command *exec.Cmd, says string) {
		t.Helper()
		if result := lab.Capture(t, command); result.Code != 2 || !strings.Contains(result.Stderr, says) {
			t.Errorf("want %q, got %+v", says, result)
		}
	}
	refused(alone(t, "serve", "--demo", "--proxy", "--listen", "0"), "claim to be anyone")
	refused(withSecret(word, 0o600), "--listen")
	refused(withSecret(word, 0o644, "--listen", "0"), "open to every user")
	refused(withSecret("short\n", 0o600, "--listen", "0"), "at least 16")

	printed := strings.Fields(serve(t, withSecret(word+"\r\n", 0o640, "--listen", "0")).Printed)
	address := "http://" + strings.TrimSuffix(printed[len(printed)-1], ".") + "/jobs/48120"
	for want, headers := range map[int][]string{
		http.StatusOK: {"X-Login", "ana", "X-Sfit-Secret", word}, http.StatusNotFound: {"X-Login", "chloe", "X-Sfit-Secret", word},
		http.StatusForbidden: {"X-Login", "ana"},
	} {
		if status, _ := get(t, &http.Client{}, address, headers...); status != want {
			t.Errorf("%v: status %d, want %d", headers, status, want)
		}
	}
}

func TestHTMLMistakes(t *testing.T) {
	t.Parallel()
	for args, says := range map[string]string{
		"48120 --html --json": "name the file", "48120 --html - --json": "html", "report --html - --month March": "like 2026-03",
		"report --html - --month 2027-01": "has begun", "wait --html /tmp": "is a directory", "--html -": "--html",
	} {
		if result := lab.Capture(t, alone(t, append(strings.Fields(args), "--demo")...)); result.Code != 2 || !strings.Contains(result.Stderr, says) {
			t.Errorf("sfit %s: want %q, got %d and %s", args, says, result.Code, result.Stderr)
		}
	}
}
