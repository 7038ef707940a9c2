package golden_test

import (
	"cmp"
	"encoding/json"
	"html"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sfit-hpc/sfit/internal/source/demo"
	"github.com/sfit-hpc/sfit/internal/ui/cli/clitest"
)

type advised struct {
	Workload, User, Verdict, Sbatch string
	JobIDs                          []string `json:"job_ids"`
}

// told has the places where JSON holds advice.
type told struct {
	Advice, Rows []advised
	Jobs         []struct{ Next *advised }
}

func toldIn(t *testing.T, text string) (got told) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &got); err != nil {
		t.Fatalf("%v in %q", err, text)
	}
	for _, j := range got.Jobs {
		if j.Next != nil {
			got.Advice = append(got.Advice, *j.Next)
		}
	}
	got.Advice = append(got.Advice, got.Rows...)
	return got
}

func onDemo(args ...string) string { return clitest.Run(append(args, "--demo")...).Stdout }

var pasted = regexp.MustCompile(`#SBATCH (--[^<\n]*)`)

// pastedIn returns the options of each line to paste, but for those that split an array.
func pastedIn(text string) (options []string) {
	text = strings.NewReplacer("<span>", "", "</span>", "").Replace(text)
	for _, match := range pasted.FindAllStringSubmatch(text, -1) {
		if !strings.HasPrefix(match[1], "--array") {
			options = append(options, html.UnescapeString(match[1]))
		}
	}
	return options
}

func TestEveryPlaceGivesOneAdviceOnEveryWorkload(t *testing.T) {
	site, all := serveDemo(t.Context()), toldIn(t, onDemo("advise", "--all", "--json")).Advice
	page := func(route string) string { return askRoute(site, route).stdout }
	answers, asked := map[[2]string]advised{}, map[string]int{}
	for _, a := range all {
		answers[[2]string{a.User, a.Workload}] = a
	}
	agree := func(place, user, text string) {
		for _, got := range toldIn(t, text).Advice {
			want, isListed := answers[[2]string{cmp.Or(got.User, user), got.Workload}]
			if got.Verdict != "" && (!isListed || got.Sbatch != want.Sbatch || got.Verdict != want.Verdict) {
				t.Errorf("%s says %+v, and `sfit advise` %+v", place, got, want)
			}
			asked[place]++
		}
	}
	byUser := map[string][]string{}
	for _, a := range all {
		id := a.JobIDs[0]
		agree("advise NAME", a.User, onDemo("advise", a.Workload, "-u", a.User, "--json"))
		agree("advise ID", a.User, onDemo("advise", id, "--json"))
		agree("a report", a.User, onDemo(id, "--json"))
		agree("a report's route", a.User, page("/api/jobs/"+id))
		for place, text := range map[string]string{
			"mail": onDemo("mail", "--job", id), "a job's page": page("/jobs/" + id),
			"a workload's page": page("/workload?" + url.Values{"user": {a.User}, "workload": {a.Workload}}.Encode()),
		} {
			// Mail may go to anybody, so its advice never rests on a recording.
			mayDiffer := place == "mail" && id == demo.RecordedJob.String()
			if got := strings.Join(pastedIn(text), " and "); got != a.Sbatch && !mayDiffer {
				t.Errorf("%s says %q of %s, and `sfit advise` %q", place, got, a.Workload, a.Sbatch)
			}
		}
		byUser[a.User] = append(byUser[a.User], a.Sbatch)
	}
	agree("the overview", demo.User, onDemo("--json"))
	for _, period := range []string{"2d", "30d"} {
		agree("report waste", "", onDemo("report", "waste", "--top", "0", "-S", period, "--json"))
		agree("the waste route", "", page("/api/report/waste?top=50&since="+period))
	}
	for user, options := range byUser {
		agree("the advice route", user, page("/api/advise?user="+user))
		for place, text := range map[string]string{
			"the digest": onDemo("digest", "-u", user), "the waste page": page("/waste?period=7d&user=" + user),
		} {
			for _, got := range pastedIn(text) {
				asked[place]++
				if !slices.Contains(options, got) {
					t.Errorf("%s tells %s %q, which `sfit advise` does not", place, user, got)
				}
			}
		}
	}
	if len(all) < 10 || asked["a report"] != len(all) || asked["report waste"] < 10 || len(asked) != 10 {
		t.Errorf("too little was compared of %d workloads: %v", len(all), asked)
	}
}
