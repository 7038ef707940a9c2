package advice_test

import (
	"slices"
	"testing"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/analysis/quota"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

func TestARaiseIsOnlyForRunsLikeTheKilledOne(t *testing.T) {
	short := made{limit: hour, takes: 50 * time.Minute}
	p := runs(3, short).then(1, made{state: job.Timeout, limit: 72 * hour, takes: 72 * hour})
	h := advice.Learn(p, plain)
	for name, c := range map[string]struct {
		next made
		want time.Duration
	}{
		"the killed request": {made{limit: 72 * hour}, 108 * hour},
		"with more memory":   {made{limit: 72 * hour, memory: 64 * gib}, 108 * hour},
		"a short one":        {short, hour}, "a new short one": {made{limit: 2 * hour}, 2 * hour},
		"another size": {made{limit: 72 * hour, cpus: 64}, 72 * hour},
	} {
		if got := h.ForJob(c.next.job(job.ID{}, epoch)).Time.Advised.Or(0); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestWorkThatRunsToItsLimitOnPurposeIsNotRaised(t *testing.T) {
	with := func(line string) made { return made{state: job.Timeout, takes: units.Day, line: line} }
	for name, c := range map[string]struct {
		past      past
		onPurpose bool
	}{
		"again and again": {runs(3, timedOut), true},
		"--signal":        {runs(1, with("sbatch --signal=B:USR1@600 a.sh")), true},
		"--requeue":       {runs(1, with("sbatch --requeue a.sh")), true},
		"twice":           {runs(2, timedOut), false},
		"one array":       {past{}.array(timedOut, timedOut, timedOut, timedOut), false},
		"a pipeline's":    {runs(5, made{name: "nf-STAR", state: job.Timeout, takes: units.Day}), false},
	} {
		a := c.past.advise(plain)
		if slices.Contains(noteCodes(a), "runs_to_limit") != c.onPurpose || (a.Time.Verdict == advice.Raise) == c.onPurpose {
			t.Errorf("%s: got %q with notes %v", name, a.Sbatch(), noteCodes(a))
		}
	}
}

func TestAWarningSignalIsAKillAndItsLeadIsKept(t *testing.T) {
	p := runs(5, made{name: "nf-STAR"}).then(1, made{name: "nf-STAR", state: job.Failed, takes: units.Day - time.Minute})
	p[5].Exit = units.Known(job.Exit{Status: 140})
	if a := p.advise(plain); a.Time.Advised.Or(0) != 36*hour {
		t.Errorf("after exit 140, got %q", a.Sbatch())
	}
	p = runs(30, made{limit: hour, takes: 7 * time.Minute})
	for _, options := range []advice.Options{plain, {Margin: units.Known[units.Ratio](0)}} {
		for _, limit := range []string{"60", "15"} {
			a := p.adviseScript(t, options, "-c4 --mem=32G --signal=B:USR1@600 -t "+limit)
			if got := a.Time.Advised.Or(0); got < 18*time.Minute || got >= hour {
				t.Errorf("%s minutes became %s", limit, got)
			}
		}
	}
}

func limited(scope quota.Scope, key limits.Key, amount limits.Amount) advice.Options {
	figures := limits.Figures{key: {Limit: units.Known(amount)}}
	records := &limits.Records{Associations: []*limits.Association{{User: "ana", Account: "bio"}},
		QOS: []*limits.QOS{{Name: "normal"}}}
	if scope == quota.OfQOS {
		records.QOS[0].Figures = figures
	} else {
		records.Associations[0].Figures = figures
	}
	options := on(cluster.Partition{})
	options.Rules = &quota.Rules{Records: records, Policy: limits.Policy{IsEnforced: true}}
	return options
}

func TestARaiseStopsAtEveryLimitAndNamesIt(t *testing.T) {
	wall := limits.Key{Kind: limits.MaxWallPJ, Resource: limits.Wall}
	cpuTime := limits.Key{Kind: limits.MaxTRESMinsPJ, Resource: limits.CPU}
	memory := limits.Key{Kind: limits.MaxTRESPJ, Resource: limits.Memory}
	two := on(cluster.Partition{MaxTime: units.Known(units.Day)})
	two.Facts.Partitions = append(two.Facts.Partitions,
		cluster.Partition{Name: "long", MaxTime: units.Known(7 * units.Day)})
	for _, c := range []struct {
		killed                made
		options               advice.Options
		want, code, partition string
	}{
		{timedOut, limited(quota.OfQOS, wall, 30*60), "--time=1-06:00:00", "qos_limit", ""},
		{timedOut, limited(quota.OfUser, wall, 24*60), "", "association_limit", ""},
		{timedOut, limited(quota.OfQOS, cpuTime, 4*28*60), "--time=1-04:00:00", "qos_limit", ""},
		{made{state: job.OutOfMemory}, limited(quota.OfUser, memory, 40*1024), "--mem=40G", "association_limit", ""},
		{timedOut, two, "", "partition_limit", "long"},
	} {
		p := runs(1, c.killed)
		p[0].Account, p[0].QOS = "bio", "normal"
		for _, a := range []advice.Advice{p.advise(c.options), advice.Raised(p[0], advice.Floor{}, c.options)} {
			if a.Sbatch() != c.want || a.Notes[0].Code != c.code || a.Notes[0].Partition != c.partition {
				t.Errorf("want %q and %s, got %q with %+v", c.want, c.code, a.Sbatch(), a.Notes)
			}
		}
	}
}

func TestRaisedChangesOnlyWhatRanOut(t *testing.T) {
	for _, c := range []struct {
		ended made
		floor advice.Floor
		want  string
	}{
		{made{state: job.OutOfMemory, busy: 1}, advice.Floor{Time: 72 * hour}, "--mem=48G"},
		{made{state: job.OutOfMemory}, advice.Floor{MemoryPerNode: 200 * gib}, "--mem=200G"},
		{made{state: job.OutOfMemory, line: "sbatch -c4 --mem-per-cpu=8G a.sh"}, advice.Floor{}, "--mem-per-cpu=12G"},
		{made{state: job.Timeout, takes: units.Day, line: "sbatch --requeue a.sh"}, advice.Floor{}, "--time=1-12:00:00"},
		{made{state: job.Failed}, advice.Floor{}, ""},
		{made{}, advice.Floor{}, ""},
	} {
		if a := advice.Raised(runs(1, c.ended)[0], c.floor, plain); a.Sbatch() != c.want {
			t.Errorf("got %q, want %q", a.Sbatch(), c.want)
		}
	}
}

func TestAManagersRetryIsNotItsRequest(t *testing.T) {
	p := runs(9, made{name: "nf-STAR"}).then(1, made{name: "nf-STAR", state: job.OutOfMemory})
	p = append(p, made{name: "nf-STAR", memory: 64 * gib, peak: 40 * gib}.job(job.ID{Number: 11},
		p[9].End.Add(time.Minute)))
	if size := p.advise(plain).MemoryPerNode; size.Asked.Or(0) != 32*gib || !size.GrowsOnRetry || size.Varies {
		t.Errorf("got %+v", size)
	}
	p = append(p, made{name: "nf-STAR", memory: 8 * gib}.job(job.ID{Number: 12}, p[0].Submit))
	if a := p.advise(plain); !a.MemoryPerNode.Varies || a.Time.Varies {
		t.Errorf("two sizes at once: got %+v", a.MemoryPerNode)
	}
}
