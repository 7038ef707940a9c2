package web_test

import (
	"context"
	"encoding/json"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/sfit-hpc/sfit/test/lab"
)

func TestOnARealCluster(t *testing.T) {
	t.Parallel()
	l := lab.Start(t, lab.Options{})
	l.Output(t, "root", "sacctmgr", "-i", "add", "account", "genomes", "parent=bio")
	l.Output(t, "root", "sacctmgr", "-i", "add", "user", "chloe", "account=genomes")
	l.Output(t, "root", "sacctmgr", "-i", "add", "coordinator", "account=bio", "names=bruno")
	jobs := map[string]string{
		labMarkup:       l.Submit(t, "ana", "./burn 100 2 1", "-J", labMarkup, "-c", "2", "--mem", "1G"),
		"quarks-chloe":  l.Submit(t, "chloe", "./burn 10 1 1", "-J", "quarks-chloe", "-A", "physics", "--mem", "100M"),
		"genomes-chloe": l.Submit(t, "chloe", "./burn 10 1 1", "-J", "genomes-chloe", "-A", "genomes", "--mem", "100M"),
	}
	for _, id := range jobs {
		l.WaitEnded(t, id)
	}
	t.Run("a user's own server", func(t *testing.T) { testOwnServer(t, l, jobs[labMarkup]) })
	t.Run("behind a proxy", func(t *testing.T) { testProxy(t, l, jobs) })
	t.Run("jobs that were never eligible", func(t *testing.T) { testNeverEligible(t, l) })
	t.Run("without accounting", func(t *testing.T) { testWithoutAccounting(t, l) })
}

func testOwnServer(t *testing.T, l *lab.Lab, id string) {
	command := l.Command("ana", lab.Binary(t), "serve", "-S", "10d")
	command.Env = append(command.Env, "SFIT_SERVE_REFRESH=5s")
	site, b := serve(t, command), newBrowser(t)
	waitForJob := func(id string) {
		lab.Eventually(t, "job "+id+" is synced", func() bool {
			status, _ := site.get(t, "/api/jobs/"+id)
			_, overview := site.get(t, "/")
			return status == http.StatusOK && !strings.Contains(overview, "still being read")
		})
	}
	waitForJob(id)
	b.open(site.Entry)
	b.expect("of ana, since", "Synced", "have not been synced", "!chloe", "!made up")
	b.inspect("lab-overview")
	for _, link := range []string{labMarkup, id} {
		b.follow(link)
		b.expectMarkupAsText()
	}
	b.expect("COMPLETED", "of 2 cores", "of 1 GiB")

	var served, printed map[string]any
	_, body := site.get(t, "/api/jobs/"+id)
	check(t, json.Unmarshal([]byte(body), &served))
	if l.Sfit(t, "ana", id, "--json").Decode(t, &printed); !reflect.DeepEqual(served, printed) {
		t.Errorf("/api gives\n%v\nand the command\n%v", served, printed)
	}

	running := l.Submit(t, "ana", "./burn 100 1 500", "--mem", "1G")
	l.WaitState(t, running, "RUNNING")
	waitForJob(running)
	l.Output(t, "ana", "scancel", running)

	resume := l.Hang(t, "slurmdbd")
	defer resume()
	if status, _ := site.get(t, "/users/ana?period=7d"); status != http.StatusOK {
		t.Errorf("status %d while slurmdbd hangs", status)
	}
}

func testProxy(t *testing.T, l *lab.Lab, jobs map[string]string) {
	socket := filepath.Join(lab.TempDir(t), "web.sock")
	command := l.Command("root", lab.Binary(t), "serve", "--proxy", "--listen", "unix:"+socket, "-S", "10d")
	command.Env = append(command.Env, "SFIT_SERVE_REFRESH=5s")
	serve(t, command)
	if info, err := os.Stat(socket); err != nil || info.Mode().Perm() != 0o660 {
		t.Errorf("the socket is %v (%v)", info.Mode(), err)
	}
	proxy := &http.Client{Transport: &http.Transport{DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return (&net.Dialer{}).DialContext(ctx, "unix", socket)
	}}}
	sees := func(login, name string) bool {
		status, _ := get(t, proxy, "http://localhost/jobs/"+jobs[name], "X-Remote-User", login)
		_, list := get(t, proxy, "http://localhost/api/report/waste", "X-Remote-User", login)
		if name != labMarkup && status != http.StatusOK && strings.Contains(list, name) {
			t.Errorf("%s finds %s in a report", login, name)
		}
		return status == http.StatusOK
	}
	lab.Eventually(t, "the jobs are synced", func() bool {
		status, _ := get(t, proxy, "http://localhost/jobs/"+jobs[labMarkup], "X-Remote-User", "root")
		return status == http.StatusOK
	})
	for login, want := range map[string][3]bool{
		"root": {true, true, true}, "ana": {true, false, false}, "bruno": {true, true, false}, "chloe": {false, true, true}, "stranger": {},
	} {
		if got := [3]bool{sees(login, labMarkup), sees(login, "genomes-chloe"), sees(login, "quarks-chloe")}; got != want {
			t.Errorf("of a job in bio, one below it and one in physics, %s sees %v, want %v", login, got, want)
		}
	}
	failed := l.Submit(t, "ana", "echo Error: only for ana; exit 1")
	l.WaitEnded(t, failed)
	for _, login := range []string{"ana", "bruno", "root"} {
		for _, route := range []string{"/jobs/", "/api/jobs/"} {
			var body string
			lab.Eventually(t, "the job has failed", func() bool {
				_, body = get(t, proxy, "http://localhost"+route+failed, "X-Remote-User", login)
				return strings.Contains(body, "FAILED")
			})
			if strings.Contains(body, "Error: only for ana") != (login == "ana") {
				t.Errorf("the job's output is wrongly shown to, or hidden from, %s in %s", login, route)
			}
		}
	}
	l.Output(t, "root", "sacctmgr", "-i", "remove", "coordinator", "account=bio", "names=bruno")
	l.Output(t, "root", "sacctmgr", "-i", "modify", "user", "ana", "set", "AdminLevel=Operator")
	lab.Eventually(t, "the new roles hold", func() bool {
		former, _ := get(t, proxy, "http://localhost/jobs/"+jobs[labMarkup], "X-Remote-User", "bruno")
		operator, _ := get(t, proxy, "http://localhost/jobs/"+jobs["quarks-chloe"], "X-Remote-User", "ana")
		return former == http.StatusNotFound && operator == http.StatusOK
	})
}
