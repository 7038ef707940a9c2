package advice_test

import (
	"slices"
	"testing"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/analysis/findings"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
)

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
		if a.CPUs.Advised.Or(0) != want || !slices.Contains(noteCodes(a), "see_scaling") ||
			a.Used.Time.Or(0).Round(time.Second) != 8*hour {
			t.Errorf("want %d CPUs, got %q with notes %v, and a longest run of %s", want, a.Sbatch(), noteCodes(a),
				a.Used.Time.Or(0))
		}
	}
}

func TestOnlyAdviceThatMattersIsAHeadline(t *testing.T) {
	tiny := made{cpus: 2, busy: 1, memory: gib, peak: 100 * mib, takes: 40 * time.Second, limit: 10 * time.Minute}
	small, large := runs(2, tiny).advise(plain), runs(3, made{busy: 1}).advise(plain)
	killed := runs(1, made{state: job.OutOfMemory, takes: time.Second}).advise(plain)
	if small.Sbatch() == "" || small.Matters() || !large.Matters() || !killed.Matters() {
		t.Errorf("small %t, large %t, killed %t", small.Matters(), large.Matters(), killed.Matters())
	}
}
