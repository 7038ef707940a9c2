package usage

import (
	"reflect"
	"slices"
	"testing"
	"time"
	_ "time/tzdata"

	"pgregory.net/rapid"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

// ran returns a job of 4 CPUs and 8 GiB that used a quarter of each.
func ran(user string, start time.Time, length time.Duration) *job.Job {
	return &job.Job{
		User: user, State: job.Completed, Submit: start.Add(-time.Minute), Start: start, End: start.Add(length),
		Elapsed:   units.Known(length),
		Allocated: job.Resources{CPUs: units.Known(4), Memory: units.Known(8 * units.GiB)},
		Steps: []job.Step{{ID: job.BatchStep, TotalCPU: units.Known(units.Times(1, length)),
			MaxRSS: units.Known(2 * units.GiB)}},
	}
}

func inZone(t *testing.T, name string) {
	zone, err := time.LoadLocation(name)
	if err != nil {
		t.Fatal(err)
	}
	before := time.Local
	time.Local = zone
	t.Cleanup(func() { time.Local = before })
}

func TestWindowsClipJobs(t *testing.T) {
	noon := time.Date(2026, 3, 2, 12, 0, 0, 0, time.Local)
	running := ran("ana", noon.Add(time.Hour), 5*time.Hour)
	running.State, running.End = job.Running, time.Time{}
	s := New(Request{Window: units.Window{Since: noon, Until: noon.Add(2 * time.Hour)}, Waits: true})
	for _, j := range []*job.Job{
		ran("ana", noon.Add(-time.Hour), 10*time.Hour), running, {State: job.Completed},
		// these only touch the window
		ran("ana", noon.Add(-time.Hour), time.Hour), ran("ana", noon.Add(2*time.Hour), time.Hour),
	} {
		s.Add(j)
	}
	sums := s.Rows()[0]
	got := []float64{
		float64(sums.Jobs()), sums.CPUAllocated().Or(-1).Hours(), sums.CPUMeasured().Or(-1).Hours(),
		sums.CPUUsed().Or(-1).Hours(),
		float64(sums.CPUEfficiency().Or(-1)), sums.MemoryUnused().Or(-1).Hours(), float64(sums.Waits().Count),
		float64(s.Untimed),
	}
	if want := []float64{2, 12, 8, 2, 0.25, 12, 1, 1}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if sums.GPUAllocated().IsKnown() || sums.Energy().IsKnown() {
		t.Error("what was not recorded must stay unknown")
	}
}

func TestDaysFollowDaylightSaving(t *testing.T) {
	for zone, c := range map[string]struct {
		month time.Month
		day   int
		hours []float64
	}{
		"Europe/Oslo":      {time.March, 28, []float64{12, 23, 13}},
		"America/New_York": {time.October, 31, []float64{12, 25, 11}},
		"America/Santiago": {time.September, 5, []float64{12, 23, 13}}, // it has no midnight on that day
	} {
		inZone(t, zone)
		s := New(Request{Period: Day})
		s.Add(ran("ana", time.Date(2026, c.month, c.day, 12, 0, 0, 0, time.Local), 48*time.Hour))
		var hours []float64
		for _, row := range s.Rows() {
			hours = append(hours, row.CPUUsed().Or(-1).Hours())
		}
		if !slices.Equal(hours, c.hours) {
			t.Errorf("%s: got %v, want %v", zone, hours, c.hours)
		}
	}
}

func TestMergedDaysEqualOneFold(t *testing.T) {
	inZone(t, "Europe/Oslo")
	first := time.Date(2026, 3, 25, 0, 0, 0, 0, time.Local)
	rapid.Check(t, func(t *rapid.T) {
		seconds := rapid.Map(rapid.Int64Range(0, 5*86400), func(s int64) time.Duration {
			return time.Duration(s) * time.Second
		})
		jobs := rapid.SliceOf(rapid.Custom(func(t *rapid.T) *job.Job {
			j := ran(rapid.SampledFrom([]string{"ana", "bruno"}).Draw(t, "user"), first.Add(2*seconds.Draw(t, "start")),
				seconds.Draw(t, "length"))
			j.Steps[0].TotalCPU = units.Known(units.Seconds(rapid.Float64Range(0, 1e6).Draw(t, "used")))
			return j
		})).Draw(t, "jobs")
		request := Request{
			Window: units.Window{Since: first.AddDate(0, 0, 2), Until: first.AddDate(0, 0, 10)}, Waits: true,
			By:     Dimensions(rapid.IntRange(0, int(Everything)).Draw(t, "by")) &^ Outcome,
			Period: rapid.SampledFrom([]Period{"", Day, Week, Month}).Draw(t, "period"),
		}
		fold := func(request Request) *Summary {
			s := New(request)
			for _, j := range jobs {
				s.Add(j)
			}
			return s
		}
		merged := New(request)
		for day := Day.Around(request.Window.Since); day.Since.Before(request.Window.Until); day = Day.Around(day.Until) {
			if err := merged.Merge(fold(Request{Window: day, By: Everything, Waits: true}).Encode(), day,
				&job.Filter{}); err != nil {
				t.Fatal(err)
			}
		}
		got, want := merged.Rows(), fold(request).Rows()
		for _, row := range slices.Concat(got, want) {
			slices.Sort(row.waits)
		}
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestWaitsAreExact(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		waits := rapid.SliceOfN(rapid.OneOf(rapid.Uint32(), rapid.Uint32Range(0, 70), rapid.Uint32Range(3500, 3700)), 1,
			50).Draw(t, "waits")
		got, n := (&Sums{waits: waits}).Waits(), len(waits)
		waits = slices.Sorted(slices.Values(waits))
		p90 := 0
		for 10*(p90+1) < 9*n {
			p90++
		}
		want := []float64{(float64(waits[(n-1)/2]) + float64(waits[n/2])) / 2, float64(waits[p90]), float64(waits[n-1])}
		if figures := []float64{got.Median.Or(-1).Seconds(), got.P90.Or(-1).Seconds(),
			got.Max.Or(-1).Seconds()}; !slices.Equal(figures, want) {
			t.Fatalf("got %v, want %v", figures, want)
		}
		var histogram [len(WaitBounds) + 1]int
		for _, wait := range waits {
			bucket, _ := slices.BinarySearch(WaitBounds[:], time.Duration(wait)*time.Second+1)
			histogram[bucket]++
		}
		if got.Histogram != histogram {
			t.Fatalf("histogram: got %v, want %v", got.Histogram, histogram)
		}
	})
	if got := (&Sums{waits: []uint32{0, 59, 60, 3600, 1e6}}).Waits().Histogram; got != [...]int{2, 1, 0, 1, 0, 0, 0, 1} {
		t.Errorf("histogram: %v", got)
	}
}

// Stored summaries hold these names. When one changes, raise Format.
func TestWorkloadNames(t *testing.T) {
	for name, want := range map[string]string{"sample12_2026-03-01": "sample*", "nf-ALIGN_(s1)": "ALIGN",
		"snakejob.map.7.sh": "map", "wrap": "wrap: blastn"} {
		if got := WorkloadOf(&job.Job{Name: name, SubmitLine: "sbatch --wrap blastn"}); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestTotalsAreRatiosOfSumsOverWhatIsKnown(t *testing.T) {
	noon := time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)
	busy, unmeasured, bounded := ran("ana", noon, 3*time.Hour), ran("ana", noon, time.Hour), ran("ana", noon, time.Hour)
	busy.Steps[0].TotalCPU, busy.Steps[0].MaxRSS = units.Known(units.Times(4, 3*time.Hour)), units.Known(6*units.GiB)
	unmeasured.Steps = nil
	bounded.Steps[0].ID = "0" // of an unknown number of tasks, so its peak is a lower bound
	jobs := []*job.Job{ran("ana", noon, time.Hour), busy, unmeasured, bounded}
	merged, report := TotalsOf(jobs[:1]), New(Request{})
	merged.Merge(new(TotalsOf(jobs[1:])))
	for _, j := range jobs {
		report.Add(j)
	}
	for _, got := range []Amounts{TotalsOf(jobs).Amounts, merged.Amounts, report.Rows()[0].Amounts} {
		cpu, memory, held := got.CPUEfficiency().Or(0), got.MemoryEfficiency().Or(0), got.CPUAllocated().Or(0)
		if cpu != 0.7 || memory != 0.625 || held.Hours() != 24 {
			t.Errorf("got %v of the CPUs and %v of the memory, in %v", cpu, memory, held)
		}
	}
	if merged.Jobs != 4 || merged.Unmeasured() != 1 || merged.MemoryPeak().Or(0) != 6*units.GiB ||
		merged.MemoryBasis() != job.Measured || merged.Longest().Or(0) != 3*time.Hour {
		t.Errorf("got %+v", merged)
	}
}
