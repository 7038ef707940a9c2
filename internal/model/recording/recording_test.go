package recording_test

import (
	"math"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/sfit-hpc/sfit/internal/model/recording"
	"github.com/sfit-hpc/sfit/internal/model/units"
)

func drawSamples(t *rapid.T) (samples []recording.Sample) {
	at := time.Unix(rapid.Int64Range(1000, 1100).Draw(t, "start"), 0)
	for range rapid.IntRange(1, 200).Draw(t, "count") {
		span := time.Duration(rapid.IntRange(100, 9000).Draw(t, "span")) * time.Millisecond
		at = at.Add(span)
		busy := rapid.Float64Range(0, 64).Draw(t, "busy")
		samples = append(samples, recording.Sample{
			At: at, Span: span, CPU: units.Seconds(busy * span.Seconds()), PeakCPUs: busy,
			Memory: units.NonZero(units.Bytes(rapid.IntRange(0, 1000).Draw(t, "memory"))),
		})
	}
	return samples
}

func TestThinningKeepsTotalsAndPeaks(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		samples, most := drawSamples(t), rapid.IntRange(1, 50).Draw(t, "most")
		thinned := recording.Thin(samples, most)
		got, want := recording.Merge(thinned), recording.Merge(samples)
		if len(thinned) > most || got.Span != want.Span || got.At != want.At || got.Memory != want.Memory ||
			got.PeakCPUs != want.PeakCPUs || math.Abs(float64(got.CPU-want.CPU)) > 1e-6 {
			t.Fatalf("%d samples: got %+v, want %+v", len(thinned), got, want)
		}
	})
}

func TestNodesAddUp(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := recording.Of([]recording.Node{{Samples: drawSamples(t)}, {Samples: drawSamples(t)}})
		a, b, peak := r.Wholes[0], r.Wholes[1], r.Whole.Memory.Or(0)
		if math.Abs(float64(r.Whole.CPU-a.CPU-b.CPU)) > 1e-3 ||
			peak < r.FullestNode().Or(0) || peak > a.Memory.Or(0)+b.Memory.Or(0) {
			t.Fatalf("%+v and %+v give %+v", a, b, r.Whole)
		}
	})
}

func TestPeaksAtDifferentTimesDoNotAddUp(t *testing.T) {
	node := func(sizes ...units.Bytes) (n recording.Node) {
		for i, size := range sizes {
			n.Samples = append(n.Samples,
				recording.Sample{At: time.Unix(int64(i), 0), Span: time.Second, Memory: units.Known(size)})
		}
		return n
	}
	got := recording.Of([]recording.Node{node(9, 1, 1, 1), node(1, 1, 1, 7)}).Whole.Memory
	if got != units.Known[units.Bytes](10) {
		t.Errorf("got %v", got)
	}
}
