package recordings

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"testing/fstest"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/recording"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

const formatOne = "sfit-recording 1 cgroup_v2 5000 2\n" +
	"1000005000 5000 7500 1500 5000 2048 0 1 2 250 4096 1 my+prog%0A=7000 sh=500\n" +
	"1000010000 5000 0 0 0 - 5000 - - - - 0\n"

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestFormatOneStaysAsItIs(t *testing.T) {
	want := recording.Node{Method: recording.CgroupV2, Interval: 5 * time.Second, GPUs: 2, Samples: []recording.Sample{{
		At: time.Unix(1000005, 0), Span: 5 * time.Second, CPU: 7.5, PeakCPUs: 1.5, Blocked: 5,
		Memory: units.Known(2 * units.MiB), Read: units.Known(units.KiB), Written: units.Known(2 * units.KiB),
		GPUUse: units.Known[units.Ratio](0.25), GPUMemory: units.Known(4 * units.MiB), GPUsAtWork: 1,
		Programs: []recording.Program{{Name: "my prog\n", CPU: 7}, {Name: "sh", CPU: 0.5}},
	}, {At: time.Unix(1000010, 0), Span: 5 * time.Second, Guessed: 5 * time.Second}}}
	if got, err := decode(formatOne); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%v\n got %+v\nwant %+v", err, got, want)
	}
	if got := string(Encode(&want)); got != formatOne {
		t.Errorf("got %q", got)
	}
}

func TestWhatComesBeforeDamageIsKept(t *testing.T) {
	for text, want := range map[string]struct {
		samples int
		err     error
	}{
		"":                              {},
		formatOne + "1000015000 5000 7": {2, nil},
		formatOne + "\x00\x00\x00\n":    {2, errDamaged},
		formatOne + "1000009000 5000 0 0 0 - 0 - - - - 0\n": {2, errDamaged},
		"sfit-recording 2 anything\n":                       {0, errNewer},
		"hello\n":                                           {0, errDamaged},
	} {
		if got, err := decode(text); len(got.Samples) != want.samples || !errors.Is(err, want.err) {
			t.Errorf("%q: %d samples, %v", text, len(got.Samples), err)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(formatOne)
	f.Fuzz(func(t *testing.T, text string) {
		node, _ := decode(text) //nolint:errcheck // what it returns with an error is used too
		if len(node.Samples) > 0 && recording.Of([]recording.Node{node, node}).Whole.CPU < 0 {
			t.Error("negative CPU time")
		}
	})
}

func TestOnlyTheLastAttemptsFilesAreAJobs(t *testing.T) {
	start := time.Unix(1000000, 0)
	j := &job.Job{Raw: 7, Cluster: "a", State: job.Completed, Start: start, End: start.Add(time.Hour)}
	files := fstest.MapFS{"pruned": {}}
	for _, name := range []Name{
		{7, start, "a", "n10"}, {7, start, "a", "n9"}, {7, start, "b", "other-cluster"}, {8, start, "a", "other-job"},
		{7, start.Add(-3 * time.Minute), "a", "before-a-requeue"}, {7, start.Add(units.Day), "a", "id-used-again"},
	} {
		files[name.String()] = &fstest.MapFile{Data: []byte(formatOne)}
	}
	folder, err := List(files)
	check(t, err)
	r, err := folder.Read(j)
	if err != nil || len(r.Nodes) != 2 || r.Nodes[0].Name != "n9" || r.Nodes[1].Name != "n10" {
		t.Errorf("%v, %+v", err, r)
	}
}

func TestALongFileIsThinnedAndKeepsItsPeak(t *testing.T) {
	dir, start := filepath.Join(t.TempDir(), "new"), time.Unix(1000000, 0)
	node := recording.Node{Method: recording.Proc}
	for i := range mostSamples {
		node.Samples = append(node.Samples,
			recording.Sample{At: start.Add(time.Duration(i) * time.Second), Span: time.Second})
	}
	node.Samples[701].Memory = units.Known(units.GiB)
	w, err := Create(dir, Name{Raw: 7, Began: start}, node)
	check(t, err)
	for i := range 2 {
		check(t, w.Add(recording.Sample{At: start.Add(time.Duration(mostSamples+i) * time.Second), Span: time.Second}))
	}
	check(t, w.Close())
	folder, err := List(os.DirFS(dir))
	check(t, err)
	r, err := folder.Read(&job.Job{Raw: 7, Start: start})
	check(t, err)
	if len(r.Timeline) > mostSamples/2+1 || r.Whole.Span != (mostSamples+2)*time.Second ||
		r.Whole.Memory.Or(0) != units.GiB {
		t.Errorf("%d samples: %+v", len(r.Timeline), r.Whole)
	}
	if info, err := os.Stat(w.path); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("%v, %v", info, err)
	}
}

func TestPruningRemovesOnlyTheOldestRecordings(t *testing.T) {
	dir, now := t.TempDir(), time.Now()
	add := func(name string, age time.Duration) string {
		path := filepath.Join(dir, name)
		check(t, os.WriteFile(path, nil, 0o600))
		check(t, os.Truncate(path, int64(mostBytes*2/5)))
		check(t, os.Chtimes(path, now, now.Add(-age)))
		return path
	}
	stays := map[string]bool{
		add("1,1,a,n.rec", 3*time.Hour): false, add("2,1,a,n.rec", 2*time.Hour): true, add("3,1,a,n.rec", 0): true,
		add("notes.txt", 9*time.Hour): true,
	}
	check(t, Prune(dir, now))
	stays[add("4,1,a,n.rec", 5*time.Hour)] = true // until the next look
	check(t, Prune(dir, now.Add(time.Minute)))
	for path, want := range stays {
		if _, err := os.Stat(path); (err == nil) != want {
			t.Errorf("%s: %v", path, err)
		}
	}
}
