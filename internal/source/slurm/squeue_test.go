package slurm_test

import (
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/limits"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// controller answers every command with a text, in pieces as small as a pipe may give.
type controller func(slurm.Command) (stdout, stderr string, err error)

func (c controller) Run(_ context.Context, command slurm.Command, stdout io.Writer) (string, error) {
	text, stderr, err := c(command)
	for ; text != ""; text = text[min(7, len(text)):] {
		if _, err := io.WriteString(stdout, text[:min(7, len(text))]); err != nil {
			return "", err
		}
	}
	return stderr, err
}

func saying(text string) *slurm.Client {
	return &slurm.Client{Runner: controller(func(slurm.Command) (string, string, error) { return text, "", nil })}
}

func queueOf(rows ...map[string]string) ([]*sched.Entry, error) {
	client := slurm.Client{Runner: controller(func(command slurm.Command) (string, string, error) {
		text := "CLUSTER: beta\n"
		_, format, _ := strings.Cut(command.Args[len(command.Args)-1], "=")
		for _, changes := range rows {
			row := map[string]string{
				"JobArrayID": "7", "JobID": "7", "State": "PENDING", "Dependency": "(null)", "StartTime": "N/A",
			}
			maps.Copy(row, changes)
			for column := range strings.SplitSeq(format, ",") {
				name, suffix, _ := strings.Cut(column, ":0")
				text += row[name] + suffix
			}
			text += "\n"
		}
		return text, "", nil
	})}
	return client.Queue(context.Background(), slurm.QueueQuery{})
}

func TestNoNameForgesARowOfTheQueue(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.StringOf(rapid.RuneFrom([]rune("\n\r\x1e\x1f|,:0 9é"))).Draw(t, "name")
		entries, err := queueOf(map[string]string{"Name": name, "Feature": name + "x"},
			map[string]string{"JobArrayID": "8_[1-3%2]"})
		if err != nil || len(entries) != 2 || entries[0].Name != name || entries[1].ID.Count() != 3 {
			t.Fatalf("%v: %+v", err, entries)
		}
	})
}

func TestQueueCells(t *testing.T) {
	entries, err := queueOf(
		map[string]string{
			"TimeLimit": "UNLIMITED", "TimeUsed": "INVALID", "NumNodes": "2", "tres-alloc": "cpu=4,mem=2G,node=2",
			"tres-per-node": "gres:gpu:a100:2",
		},
		map[string]string{
			"TimeLimit": "1-00:00:00", "TimeUsed": "1:06", "tres-alloc": "cpu=4,mem=2G,gres/gpu=3",
			"tres-per-job": "gres/gpu=3", "Nice": "-5",
		},
		map[string]string{"tres-alloc": "cpu=1,mem=1G", "tres-per-node": "gres/gpumem:8,gres/gpu"},
	)
	if err != nil {
		t.Fatal(err)
	}
	if e := entries[0]; e.TimeLimit.IsKnown() || e.Elapsed.IsKnown() || e.GPUs.Or(0) != 4 || e.GPUType != "a100" ||
		e.Dependency != "" || !e.Start.IsZero() {
		t.Errorf("%+v", e)
	}
	if e := entries[1]; e.TimeLimit.Or(0) != units.Day || e.Elapsed.Or(0) != 66*time.Second || e.GPUs.Or(0) != 3 ||
		e.Memory.Or(0) != 2*units.GiB || e.Nice != -5 {
		t.Errorf("%+v", e)
	}
	if e := entries[2]; e.GPUs.Or(0) != 1 || e.Priority.IsKnown() {
		t.Errorf("%+v", e)
	}
}

func TestQueueFaults(t *testing.T) {
	if _, err := saying("JOBID PARTITION\n7 cpu\n").Queue(context.Background(), slurm.QueueQuery{}); err == nil ||
		!strings.Contains(err.Error(), "wrapper") {
		t.Errorf("another format must not read as an empty queue: %v", err)
	}
	if _, err := queueOf(map[string]string{"JobArrayID": "7_[1-"}); err == nil {
		t.Error("a cut id was accepted")
	}
	gone := slurm.Client{Runner: controller(func(slurm.Command) (string, string, error) {
		return "", "slurm_load_jobs error: Invalid job id specified", errors.New("exit status 1")
	})}
	if entries, err := gone.Queue(context.Background(), slurm.QueueQuery{Numbers: []job.Number{7}}); err != nil ||
		len(entries) > 0 {
		t.Errorf("a job that has left is just missing: %v, %v", entries, err)
	}
}

func TestLimitsOfBothReleases(t *testing.T) {
	for release, booked := range map[string]limits.Amount{"22.05": 118, "26.05": 119} {
		text, err := os.ReadFile("../../../testdata/samples/" + release + "/assoc_mgr.txt")
		if err != nil {
			t.Fatal(err)
		}
		records, err := saying(string(text)).Limits(context.Background(), nil)
		if err != nil {
			t.Fatal(err)
		}
		bio, normal := records.FindAccount("bio"), records.FindQOS("normal")
		for what, c := range map[string]struct{ got, want units.Maybe[limits.Amount] }{
			"limit": {records.FindQOS("annual").Figures[limits.Key{Kind: limits.GrpTRESMins, Resource: limits.CPU}].Limit,
				units.Known[limits.Amount](944)},
			"used": {records.FindQOS("annual").Figures[limits.Key{Kind: limits.GrpTRESMins, Resource: limits.CPU}].Used,
				units.Known[limits.Amount](1)},
			"no limit": {bio.Figures[limits.Key{Kind: limits.GrpTRES, Resource: limits.CPU}].Limit,
				units.Maybe[limits.Amount]{}},
			"booked": {bio.Figures[limits.Key{Kind: limits.GrpTRESRunMins, Resource: limits.CPU}].Used,
				units.Known(booked)},
			"per user": {normal.ByUser["bruno"][limits.Key{Kind: limits.MaxTRESPU, Resource: limits.Memory}].Used,
				units.Known[limits.Amount](2048)},
			"per account": {normal.ByAccount["physics"][limits.Key{Kind: limits.MaxSubmitJobsPA, Resource: limits.Jobs}].Used,
				units.Known[limits.Amount](16)},
		} {
			if c.got != c.want {
				t.Errorf("%s, %s: got %v, want %v", release, what, c.got, c.want)
			}
		}
		if bio.Parent != "root" || len(records.OfUser("ana")) != 1 || len(records.Associations) != 7 {
			t.Errorf("%s: bio is %+v, among %d", release, bio, len(records.Associations))
		}
	}
	if _, err := saying("").Limits(context.Background(), nil); err == nil {
		t.Error("no answer must not read as no limits")
	}
}

func TestShares(t *testing.T) {
	tree, err := saying(`CLUSTER: lab
root||||0.000000|449||1.000000||
 bio|||1|0.5|449|1.000000|1.000000||0.5
  bio|ana||parent|0.5|449|1.000000|1.000000|0.250000|
  bio|bruno|gpu|1|0.500000|0||0.000000|0.000000|0.000000
  physics|chloe||1|0.500000|0|0.000000|0.000000|1.000000|inf
`).Shares(context.Background())
	if err != nil || len(tree) != 5 {
		t.Fatalf("%v: %+v", err, tree)
	}
	ana, bruno, chloe := tree[2], tree[3], tree[4]
	if ana.Parent != tree[1] || ana.Shares.IsKnown() || ana.Factor.Or(0) != 0.25 || ana.Usage.Or(0) != 449 {
		t.Errorf("%+v", ana)
	}
	if bruno.Factor.IsKnown() || bruno.Partition != "gpu" {
		t.Errorf("a new association has no factor yet: %+v", bruno)
	}
	if chloe.Parent != nil || chloe.Level.Or(0) < 1e300 {
		t.Errorf("chloe's account is hidden, and is not bio: %+v", chloe)
	}
}

func TestPriorities(t *testing.T) {
	got, err := saying("Unable to find jobs\n26|cpu|2500|3|250|0|7|0|cpu=10,gres/gpu=30|0|100\n").
		Priorities(context.Background(), []string{"cpu"})
	want := sched.Priority{
		sched.Fairshare: 2500, sched.Age: 3, sched.JobSize: 250, sched.QOSFactor: 7, sched.TRESFactor: 40,
		sched.NiceFactor: -100,
	}
	if err != nil || len(got) != 1 || got[sched.PriorityKey{Raw: 26, Partition: "cpu"}] != want {
		t.Errorf("%v: %v", err, got)
	}
}

func TestLimitsOfAReleaseWithoutLimitFactor(t *testing.T) {
	old := slurm.Client{Runner: controller(func(command slurm.Command) (string, string, error) {
		if strings.Contains(command.Line(), "LimitFactor") {
			return "", "Unknown field 'limitfactor'\n", errors.New("exit status 1")
		}
		return "normal|NoDecay|2.000000||||||\n", "", nil
	})}
	records := &limits.Records{QOS: []*limits.QOS{{Name: "normal"}}}
	details, err := old.LimitDetails(t.Context(), "lab", nil)
	if details.Complete(records); err != nil || records.QOS[0].UsageFactor.Or(0) != 2 {
		t.Errorf("%+v, %v", records.QOS[0], err)
	}
}

func TestADeadMungedIsNotBlamedOnSlurm(t *testing.T) {
	client := slurm.Client{Runner: controller(func(slurm.Command) (string, string, error) {
		return "",
			"sacctmgr: error: Munge encode failed: Connection refused\nsacctmgr: error: Problem talking to the database\n",
			errors.New("exit status 1")
	})}
	if err := client.PingAccounting(t.Context()); !errors.Is(err, slurm.ErrDown) ||
		!strings.HasPrefix(err.Error(), "munged") {
		t.Error(err)
	}
}
