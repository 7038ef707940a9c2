package web_test

import (
	"encoding/json"
	"io"
	"net/http"
	"reflect"
	"strings"
	"testing"

	"github.com/sfit-hpc/sfit/test/lab"
)

// testNeverEligible compares the pages of jobs that no window of sacct lists with `sfit ID`, while they wait and once
// they are cancelled. The server is offline, so only the store can answer.
func testNeverEligible(t *testing.T, l *lab.Lab) {
	array, held := l.Submit(t, "ana", "sleep 500", "--array=1-50%2"), l.Submit(t, "ana", "true", "--hold")
	dependent := l.Submit(t, "ana", "true", "--dependency=afterok:"+held)
	deferred := l.Submit(t, "ana", "true", "--begin=now+1day")
	ids := []string{array, dependent, held, deferred}
	states := func() string {
		return l.Output(t, "ana", "sacct", "-nPX", "-o", "State", "-j", strings.Join(ids, ","))
	}
	compare := func(ids ...string) served {
		l.Sfit(t, "ana", "sync", "-S", "10d", "--store", "never.db").Expect(t, 0)
		site := serve(t, l.Command("ana", lab.Binary(t), "serve", "--offline", "--store", "never.db"))
		for _, id := range ids {
			var got, want struct{ Jobs, Arrays []map[string]any }
			_, body := site.get(t, "/api/jobs/"+id)
			check(t, json.Unmarshal([]byte(body), &got))
			l.Sfit(t, "ana", id, "--json", "--no-store").Decode(t, &want)
			if len(want.Jobs) == 0 || !reflect.DeepEqual(got, want) {
				t.Errorf("job %s: the store gives\n%v\nand Slurm\n%v", id, got, want)
			}
		}
		site.expect(t, "/jobs/"+array, "50 tasks")
		return site
	}

	lab.Eventually(t, "two tasks run, and the rest wait", func() bool {
		now := states()
		return strings.Count(now, "RUNNING") == 2 && strings.Count(now, "PENDING") == 4
	})
	compare(dependent, held, deferred).expect(t, "/jobs/"+held, "PENDING")

	l.Output(t, "ana", "scancel", ids...)
	l.WaitEnded(t, ids...)
	l.Sfit(t, "ana", array).Expect(t, 0, "1-50")
	compare(ids...).expect(t, "/jobs/"+array, "1-50")
}

// testWithoutAccounting stops slurmdbd for good.
func testWithoutAccounting(t *testing.T, l *lab.Lab) {
	held := l.Submit(t, "ana", "true", "--hold")
	l.WaitState(t, held, "PENDING")
	l.Output(t, "root", "sacctmgr", "-i", "modify", "account", "bio", "set", "GrpTRESMins=cpu=60000")
	l.Sfit(t, "ana", "sync", "-S", "10d", "--store", "away.db").Expect(t, 0)
	l.Stop(t, "slurmdbd")

	serveFailing := func(store string) served {
		command := l.Command("ana", lab.Binary(t), "serve", "--store", store)
		command.Stderr = io.Discard
		return serve(t, command)
	}
	site := serveFailing("away.db")
	site.expect(t, "/jobs/"+held, "PENDING", "from the store")
	site.expect(t, "/quotas", "limits are unknown", "!No limits")
	site.expect(t, "/api/quota", `"partial": true`)
	l.Sfit(t, "ana", held, "--store", "away.db").Expect(t, 3, "PENDING", "from the store")
	l.Sfit(t, "ana", "quota").Expect(t, 1, "slurmdbd", "!No limits")

	empty := serveFailing("empty.db")
	lab.Eventually(t, "the first sync has failed", func() bool {
		_, body := empty.get(t, "/api/report/users")
		return strings.Contains(body, "No sync has succeeded") && strings.Contains(body, `"partial": true`)
	})
}

func (s served) expect(t *testing.T, path string, texts ...string) {
	t.Helper()
	status, body := s.get(t, path)
	lab.Result{Stdout: body, Code: status}.Expect(t, http.StatusOK, texts...)
}
