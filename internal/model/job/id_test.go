package job_test

import (
	"errors"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/sfit-hpc/sfit/internal/model/job"
)

func TestParseRef(t *testing.T) {
	for text, want := range map[string]string{
		"123": "123", "123_4": "123_4", "123+1": "123+1", "123_[1-5]": "123_[1-5]", "123_1-5": "123_[1-5]", "123_*": "123",
		"123.batch": "123", "123_4.0": "123_4", "123;alpha": "123", "slurm-123.out": "123",
		"logs/run2/slurm-123_4.out": "123_4",
		"align_v2-123.err":          "123", "align.o123": "123", "123_4.out": "123_4",
	} {
		if got, err := job.ParseRef(text); got.String() != want || err != nil {
			t.Errorf("%s: %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "0", "abc", "12_", "12_[5-1]", "12_[1-9:0]", "99999999999", "job.sh", "-5"} {
		if got, err := job.ParseRef(text); err == nil {
			t.Errorf("%q was read as %v", text, got)
		}
	}
	if _, err := job.ParseRef("1_[0-2000000000]"); !errors.Is(err, job.ErrTooManyTasks) {
		t.Errorf("a huge range gave %v", err)
	}
}

func TestTasksCount(t *testing.T) {
	for text, want := range map[string]int{"3-40%2": 38, "0-98:2": 50, "1,3,5,7,9,20-30%4": 16, "5,1-5": 5, "1-10:4": 3} {
		if tasks, err := job.ParseTasks(text); tasks.Count() != want || err != nil {
			t.Errorf("%s: %d, %v", text, tasks.Count(), err)
		}
	}
}

func TestARerunListNamesExactlyItsTasks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		indexes := rapid.SliceOfNDistinct(rapid.Uint32Range(0, 60), 1, 50, rapid.ID).Draw(t, "indexes")
		text := job.TasksOf(indexes).String()
		tasks, err := job.ParseTasks(text)
		if err != nil || !slices.Equal(slices.Collect(tasks.All()), indexes) {
			t.Fatalf("%v became %q: %v", indexes, text, err)
		}
		for index := range uint32(62) {
			if tasks.Contains(index) != slices.Contains(indexes, index) {
				t.Fatalf("%q and task %d", text, index)
			}
		}
	})
}

func FuzzParseRef(f *testing.F) {
	for _, seed := range []string{"123_[5-9,12%2]", "slurm-1_2.out", "5+1.0", "1_0-98:2"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if ref, err := job.ParseRef(text); err == nil && ref.SLUID == 0 {
			if again, err := job.ParseID(ref.String()); again != ref.ID || err != nil || ref.Count() < 1 ||
				ref.Count() > job.MaxTasks {
				t.Errorf("%q gave %v, then %v, %v", text, ref, again, err)
			}
		}
	})
}
