package advice_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/analysis/findings"
	"github.com/sfit-hpc/sfit/internal/app/advise"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/output/screen"
	"github.com/sfit-hpc/sfit/internal/output/term"
	"github.com/sfit-hpc/sfit/internal/view"
	"github.com/sfit-hpc/sfit/internal/view/now"
)

func TestAWorkloadWithOnlyCrashesBorrowsNothing(t *testing.T) {
	others := runs(30, made{name: "other"})
	if a := others.adviseScript(t, plain, "-c4 --mem=32G -t 1-0"); !a.Borrowed || a.Verdict() != advice.Lower {
		t.Fatalf("a workload that never ran got %s", a.Verdict())
	}
	for name, m := range map[string]made{
		"not found": {state: job.Failed, takes: time.Millisecond, unsampled: true},
		"crash":     {state: job.Failed, takes: 6 * time.Second, peak: mib},
	} {
		if a := others.then(1, m).advise(plain); a.Verdict() != advice.TooLittleEvidence || a.Borrowed || a.Sbatch() != "" {
			t.Errorf("%s: got %s, %q", name, a.Verdict(), a.Sbatch())
		}
	}
}

func TestBorrowedAdviceSaysSo(t *testing.T) {
	a, text := runs(30, made{name: "other"}).then(1, made{state: job.Cancelled, takes: time.Minute}).advise(plain), &strings.Builder{}
	s := screen.New(text, screen.Look{})
	term.Draw(s, view.Advice(advise.Answer{Reader: "ana", Advice: []advice.Advice{a}}).Doc())
	term.Draw(s, view.Advice(advise.Answer{IsOfSubject: true, Advice: []advice.Advice{a}}).Doc())
	if err := s.Flush(); err != nil || a.Matters() {
		t.Errorf("it is a headline: %t, %v", a.Matters(), err)
	}
	for _, want := range []string{"G*", "* From the same user's other jobs", "not from its own 1 run (31)", "full need of memory and time"} {
		if !strings.Contains(text.String(), want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
}

func TestFindingsAndAdviceAgreeOnIdleTimeouts(t *testing.T) {
	for _, c := range []struct {
		limit time.Duration
		nodes int
		hung  bool
	}{{time.Minute, 1, false}, {59 * time.Minute, 1, false}, {hour, 1, true}, {hour, 2, false}} {
		p := runs(1, made{state: job.Timeout, limit: c.limit, takes: c.limit, nodes: c.nodes, busy: 0.01})
		saysHung := slices.ContainsFunc(findings.Of(p[0], on(cluster.Partition{}).Facts), func(f findings.Finding) bool {
			return f.Detail == findings.Hung
		})
		if raised := p.advise(plain).Time.Verdict == advice.Raise; saysHung != c.hung || raised == c.hung {
			t.Errorf("%+v: the finding says hung: %t, and the time is raised: %t", c, saysHung, raised)
		}
	}
}

func TestCPUsFollowOnlyAFirmScalingStudy(t *testing.T) {
	study := func(counts ...int) advice.Advice {
		var p past
		for _, cpus := range counts {
			share := 0.05 + 0.95/float64(cpus) // which keeps 70% efficiency up to 9 CPUs
			p = p.then(1, made{cpus: cpus, busy: 1 / share, takes: time.Duration(share * float64(8*hour))})
		}
		return p.advise(plain)
	}
	for want, a := range map[int]advice.Advice{8: study(1, 4, 32), 16: study(1, 32)} {
		if a.CPUs.Advised.Or(0) != want || !slices.Contains(noteCodes(a), "see_scaling") || a.Used.Time.Or(0).Round(time.Second) != 8*hour {
			t.Errorf("want %d CPUs, got %q with notes %v, and a longest run of %s", want, a.Sbatch(), noteCodes(a), a.Used.Time.Or(0))
		}
	}
}

func TestOnlyAdviceThatMattersIsAHeadline(t *testing.T) {
	tiny := made{cpus: 2, busy: 1, memory: gib, peak: 100 * mib, takes: 40 * time.Second, limit: 10 * time.Minute}
	for want, p := range map[string]past{
		"":                       runs(2, tiny),
		"needs more":             runs(1, made{state: job.OutOfMemory, takes: time.Second}),
		"would save 18 core-h":   runs(3, made{busy: 1}),
		"would shorten its wait": runs(9, made{cpus: 8, busy: 1, memory: gib, takes: 40 * time.Second, peak: 900 * mib}),
	} {
		a, text := p.advise(plain), &strings.Builder{}
		s := screen.New(text, screen.Look{})
		term.Draw(s, now.AdvicePanel([]advice.Advice{a}))
		if err := s.Flush(); err != nil || a.Sbatch() == "" || !strings.Contains(text.String(), want) || want == "" && text.Len() > 0 {
			t.Errorf("want %q for %q, got %q, %v", want, a.Sbatch(), text, err)
		}
	}
}
