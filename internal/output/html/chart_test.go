package html

import (
	"slices"
	"testing"

	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
)

func TestAnAxisReachesItsValuesInRoundSteps(t *testing.T) {
	for highest, want := range map[float64][]string{
		0: {"0", "1"}, 0.25: {"0", "0.05", "0.1", "0.15", "0.2", "0.25"}, 7: {"0", "2", "4", "6", "8"}, 10_001: {"0", "5k", "10k", "15k"},
		1400: {"0", "500", "1k", "1.5k"}, 2e6: {"0", "500k", "1M", "1.5M", "2M"},
	} {
		var got []string
		step, steps := axis(highest, false)
		for i := range steps + 1 {
			got = append(got, short(step*float64(i)))
		}
		if !slices.Equal(got, want) {
			t.Errorf("up to %v: %v, want %v", highest, got, want)
		}
	}
}

func TestBarsStackAndAnUnknownIsAGap(t *testing.T) {
	values := []units.Maybe[float64]{units.Known(1.0), {}, units.Known(2.0), units.Known(4.0)}
	base := []float64{1, 0, 0, 0}
	const bars = "M80.0 750.0V500.0h90.0V750.0zM580.0 1000.0V500.0h90.0V1000.0zM830.0 1000.0V0.0h90.0V1000.0z"
	if got := pathOf(doc.Series{Shape: doc.Bars, Values: values}, base, 4); got != bars {
		t.Errorf("bars: %s", got)
	}
	if got := pathOf(doc.Series{Shape: doc.Line, Values: values}, base, 4); got != "M125.0 750.0M625.0 500.0L875.0 0.0" {
		t.Errorf("line: %s", got)
	}
	chart := &doc.Chart{Unit: "hours", Slots: []doc.Slot{{Label: "a"}, {Label: "b"}}, Series: []doc.Series{{Name: "Used", Values: values}}}
	if known, unknown := describe(chart, 0), describe(chart, 1); known != "a\nUsed: 1.0 hours" || unknown != "b" {
		t.Errorf("on hover: %q and %q", known, unknown)
	}
}
