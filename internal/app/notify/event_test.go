package notify

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

func noEnvironment(string) string { return "" }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestEverySubject(t *testing.T) {
	for subject, want := range map[string]string{
		"Slurm Job_id=7 Name=a Began, Queued time 00:01:05":                                            "7|a|Began|1m5s|0s||-1",
		"Slurm Job_id=7 Name=a, b Ended, Run time 1-00:00:01, COMPLETED, ExitCode 0":                   "7|a, b|Ended|0s|24h0m1s|COMPLETED|0",
		"Slurm Job_id=7 Name=a Failed, Run time 00:00:09, FAILED, ExitCode 137":                        "7|a|Failed|0s|9s|FAILED|137",
		"Slurm Job_id=7 Name=a Failed, Run time 00:00:09, OUT_OF_MEMORY":                               "7|a|Failed|0s|9s|OUT_OF_MEMORY|-1",
		"Slurm Job_id=7 Name=a Requeued, Run time 00:00:09":                                            "7|a|Requeued|0s|9s||-1",
		"Slurm Job_id=7 Name=a Invalid dependency":                                                     "7|a|Invalid dependency|0s|0s||-1",
		"Slurm Job_id=7 Name= StageOut/Teardown time 00:00:03":                                         "7||StageOut/Teardown|0s|0s||-1",
		"Slurm Job_id=7 Name=a Reached time limit, Run time 00:01:00":                                  "7|a|Reached time limit|0s|1m0s||-1",
		"Slurm Job_id=7 Name=a Reached 80% of time limit, Run time 00:00:48":                           "7|a|Reached part of time limit|0s|48s||-1",
		"Slurm Array Task Job_id=7_2 (9) Name=a Ended, Run time 00:00:01, CANCELLED, ExitCode 0":       "7_2|a|Ended|0s|1s|CANCELLED|0",
		"Slurm Array Summary Job_id=7_* (7) Name=a Ended, COMPLETED, ExitCode [0-0]":                   "7|a|Ended|0s|0s||0",
		"Slurm Array Summary Job_id=7_* (7) Name=a Failed, Mixed, ExitCode [0-3], with requeued tasks": "7|a|Failed|0s|0s||3",
		"Slurm Array Summary Job_id=7_* (7) Name=a Ended, Mixed, MaxSignal [9]":                        "7|a|Ended|0s|0s||-1",
		"Slurm Job_id=7 Name=a Exploded":                                                               "0|||0s|0s||-1",
	} {
		e := ParseEvent(subject, noEnvironment)
		got := fmt.Sprintf("%s|%s|%s|%s|%s|%s|%d", e.Ref, e.Name, e.Kind, e.Queued.Or(0), e.RunTime.Or(0), e.State, e.ExitStatus.Or(-1))
		if got != want || e.IsArray != strings.Contains(subject, "Summary") {
			t.Errorf("%s:\n got %s (array: %v)\nwant %s", subject, got, e.IsArray, want)
		}
	}
}

func TestRealCalls(t *testing.T) {
	for _, release := range []string{"22.05", "26.05"} {
		data, err := os.ReadFile("testdata/" + release + ".txt")
		must(t, err)
		for _, call := range strings.Split(string(data), "argv: -s ")[1:] {
			lines := strings.Split(call, "\n")
			getenv := func(name string) string {
				_, rest, _ := strings.Cut(call, "\n"+name+"=")
				value, _, _ := strings.Cut(rest, "\n")
				return value
			}
			e := ParseEvent(strings.ReplaceAll(strings.TrimSuffix(lines[0], " ana"), `\`, ""), getenv)
			kind := strings.Replace(string(e.Kind), "part", e.LimitUsed.String(), 1)
			if e.Ref.String() != getenv("SLURM_JOB_ID") || e.Name != getenv("SLURM_JOB_NAME") || kind != getenv("SLURM_JOB_MAIL_TYPE") || e.User != "ana" {
				t.Errorf("%s: %s gave %+v", release, lines[0], e)
			}
		}
	}
}

func FuzzANameChangesNeitherJobNorEvent(f *testing.F) {
	for _, name := range []string{"x Ended, Run time 00:00:01, COMPLETED, ExitCode 0", "x Began,", "\nSlurm Job_id=8 Name=y", "Job_id=8_* (8)", "\xff"} {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		e := ParseEvent("Slurm Job_id=7 Name="+name+" Failed, Run time 00:00:09, FAILED, ExitCode 3", noEnvironment)
		if e.Ref.String() != "7" || e.IsArray || e.Name != name || e.Kind != Failed || e.State != job.Failed || e.ExitStatus != units.Known(3) {
			t.Errorf("got %+v", e)
		}
	})
}

// accounting gives one answer after another, and then repeats the last.
type accounting struct {
	history.Source
	answers []*job.Job
	err     error
	asked   int
}

func (a *accounting) Lookup(context.Context, []job.Ref) ([]*job.Job, error) {
	a.asked++
	if a.err != nil {
		return nil, a.err
	}
	return slices.DeleteFunc([]*job.Job{a.answers[min(a.asked, len(a.answers))-1]}, func(j *job.Job) bool { return j == nil }), nil
}

var start = time.Date(2026, 3, 18, 14, 0, 0, 0, time.UTC)

// growingArray shows one more of its three tasks at each look.
type growingArray struct {
	history.Source
	tasks []*job.Job
}

func (a *growingArray) Lookup(context.Context, []job.Ref) ([]*job.Job, error) {
	if index := uint32(len(a.tasks)); index < 3 {
		a.tasks = append(a.tasks, &job.Job{ID: job.ID{Number: 7, Kind: job.Task, Index: index}, Name: "a", State: job.Completed})
	}
	return a.tasks, nil
}

func TestWaitingForEveryTask(t *testing.T) {
	for _, environment := range []map[string]string{nil, {"SLURM_ARRAY_TASK_COUNT": "3"}} {
		event := ParseEvent("Slurm Array Summary Job_id=7_* (7) Name=a Ended", func(name string) string { return environment[name] })
		waiter := Waiter{Source: &growingArray{}, Limit: DefaultWait, Now: time.Now, After: func(time.Duration) <-chan time.Time { return time.After(0) }}
		if records := waiter.Wait(t.Context(), event); len(records.Jobs) != 3 || !records.IsFinal {
			t.Errorf("with %v: %+v", environment, records)
		}
	}
}

func TestWaitingForAccounting(t *testing.T) {
	record := func(user, name string, state, step job.State, ended time.Duration) *job.Job {
		return &job.Job{
			ID: job.ID{Number: 7}, User: user, Name: name, State: state, End: start.Add(-ended), Steps: []job.Step{{ID: job.BatchStep, State: step}},
			Exit: units.Known(job.Exit{Status: 9}),
		}
	}
	final, stepRuns := record("ana", "a`b", job.Failed, job.Failed, 0), record("ana", "a`b", job.Failed, job.Running, 0)
	for name, c := range map[string]struct {
		user   string
		source accounting
		want   string
	}{
		"late":               {"ana", accounting{answers: []*job.Job{nil, record("ana", "", job.Running, job.Running, 0), stepRuns, final}}, "4 1 true true"},
		"a stand-in first":   {"ana", accounting{answers: []*job.Job{record("ana", "allocation", job.Failed, job.Failed, 0), final}}, "2 1 true true"},
		"bare subject":       {"", accounting{answers: []*job.Job{final}}, "1 1 true true"},
		"a step never ends":  {"ana", accounting{answers: []*job.Job{stepRuns}}, "12 1 true false"},
		"an earlier attempt": {"ana", accounting{answers: []*job.Job{record("ana", "", job.NodeFail, job.Cancelled, 0)}}, "12 1 false false"},
		"another user's":     {"bruno", accounting{answers: []*job.Job{final}}, "12 0 false false"},
		"another name":       {"", accounting{answers: []*job.Job{record("bruno", "secret", job.Failed, job.Failed, 0)}}, "12 0 false false"},
		"the id was reused":  {"ana", accounting{answers: []*job.Job{record("ana", "a`b", job.Failed, job.Failed, 90*units.Day)}}, "12 0 false false"},
		"slurmdbd is down":   {"ana", accounting{err: slurm.ErrDown}, "12 0 false false"},
		"no accounting":      {"ana", accounting{err: slurm.ErrAccountingOff}, "1 0 false false"},
	} {
		now := start
		waiter := Waiter{Source: &c.source, Limit: DefaultWait, Now: func() time.Time { return now }, After: func(pause time.Duration) <-chan time.Time {
			now = now.Add(pause)
			return time.After(0)
		}}
		event := ParseEvent(`Slurm Job_id=7 Name=a"b Failed, Run time 00:00:09, FAILED, ExitCode 137`, noEnvironment)
		event.User = c.user
		records := waiter.Wait(t.Context(), event)
		if got := fmt.Sprint(c.source.asked, len(records.Jobs), records.HaveEnds, records.IsFinal); got != c.want || now.Sub(start) > DefaultWait {
			t.Errorf("%s: questions, jobs, ended and final are %s after %s; want %s", name, got, now.Sub(start), c.want)
		}
		if records.IsFinal && records.Jobs[0].Exit.Or(job.Exit{}).Status != 137 {
			t.Errorf("%s: the exit status is not the subject's", name)
		}
	}
}
