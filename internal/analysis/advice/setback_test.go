package advice_test

import (
	"slices"
	"testing"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/advice"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// tasks adds an array of only some tasks.
func (p past) tasks(m made, indexes ...uint32) past {
	number, at := p.next()
	p = slices.Clone(p)
	for _, index := range indexes {
		p = append(p, m.job(job.ID{Number: number, Kind: job.Task, Index: index}, at))
	}
	return p
}

func small(state job.State, memory, peak units.Bytes, limit, takes time.Duration) made {
	return made{cpus: 1, state: state, memory: memory * mib, peak: peak * mib, limit: limit, takes: takes}
}

func TestAKilledTaskIsExcusedOnlyByItself(t *testing.T) {
	const minute, quick = time.Minute, 40 * time.Second
	fits, bug := small(job.Completed, 200, 60, minute, quick), small(job.Failed, 200, 20, minute, time.Second)
	first := past{}.array(fits, bug, fits, small(job.OutOfMemory, 200, 262, minute, quick), bug, fits,
		small(job.Timeout, 200, 60, minute, 85*time.Second), bug, fits, fits)
	midway := first.tasks(small(job.OutOfMemory, 400, 612, minute, quick), 4).
		tasks(small(job.Completed, 200, 60, 5*minute, 159*time.Second), 7).tasks(fits, 2, 5, 8)
	done := midway.tasks(small(job.Timeout, 1024, 612, minute, minute), 4).
		tasks(small(job.Completed, 1024, 612, 5*minute, 62*time.Second), 4)
	for name, c := range map[string]struct {
		past past
		want string
	}{
		"before any retry":           {first, "--mem=400M --time=00:05:00"},
		"only the crashes again":     {first.tasks(fits, 2, 5, 8), "--mem=400M --time=00:05:00"},
		"killed a second time":       {midway, "--mem=1G --time=00:05:00"},
		"all done":                   {done, "--mem=800M --time=00:05:00"},
		"then other tasks":           {done.tasks(fits, 1, 2, 3), "--mem=800M --time=00:05:00"},
		"the task itself fits":       {first.tasks(fits, 4), "--time=00:05:00"},
		"then a whole one that fits": {done.array(slices.Repeat([]made{fits}, 10)...), ""},
	} {
		for asker, a := range map[string]advice.Advice{
			"workload": c.past.advise(plain), "job": advice.Learn(c.past, plain).ForJob(first[0]),
			"script": c.past.adviseScript(t, plain, "--mem=200M --time=1"),
		} {
			if a.Sbatch() != c.want || a.MemoryPerNode.Asked.Or(0) != 200*mib {
				t.Errorf("%s, for the %s: got %q from %v, want %q", name, asker, a.Sbatch(), a.MemoryPerNode.Asked, c.want)
			}
		}
	}
	edited := map[string]string{"--mem=100M": "--mem=800M", "--mem=500M": "--mem=800M", "--mem=800M": ""}
	for directives, want := range edited {
		if got := done.adviseScript(t, plain, directives+" -t5"); got.Sbatch() != want {
			t.Errorf("%s: got %q, want %q", directives, got.Sbatch(), want)
		}
	}
	for need, p := range map[units.Bytes]past{0: midway, 612 * mib: done} {
		a := p.advise(plain)
		if note, _ := a.NoteOf("killed_for_memory"); note.Count != 2 || note.Memory != need {
			t.Errorf("want 2 kills and a need of %s, got %+v", need, a.Notes)
		}
	}
}

func TestAJobsRerunsTellItsNeed(t *testing.T) {
	of := func(input string, state job.State, memory, peak units.Bytes) made {
		m := small(state, memory, peak, hour, 50*time.Minute)
		m.line = "sbatch a.sh " + input
		return m
	}
	p := runs(9, of("a", job.Completed, 200, 150)).then(1, of("b", job.OutOfMemory, 200, 200)).
		then(1, of("b", job.OutOfMemory, 400, 400)).then(1, of("b", job.Completed, 1024, 612)).
		then(1, of("c", job.Completed, 8000, 7000))
	if a := advice.Learn(p, plain).ForJob(p[9]); a.Sbatch() != "--mem=800M" {
		t.Errorf("got %q", a.Sbatch())
	}
	a := p.then(1, of("d", job.Completed, 200, 150)).advise(plain)
	if note, _ := a.NoteOf(advice.KilledEarlierNote); a.Sbatch() != "" || note.Memory != 800*mib || note.Job != p[9].ID {
		t.Errorf("got %q with %+v", a.Sbatch(), a.Notes)
	}
}
