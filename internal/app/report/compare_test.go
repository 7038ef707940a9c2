package report

import (
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/sfit-hpc/sfit/internal/model/units"
)

func TestPeriodBefore(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	local := time.Local
	time.Local = berlin
	t.Cleanup(func() { time.Local = local })
	// Each case is the period's start and end, the present, and the start and end of the period before.
	for name, times := range map[string]string{
		"a month":                   "2026-03-01 2026-04-01 2026-06-01 2026-02-01 2026-03-01",
		"a quarter":                 "2026-01-01 2026-04-01 2026-06-01 2025-10-01 2026-01-01",
		"a year after a leap year":  "2025-01-01 2026-01-01 2026-06-01 2024-01-01 2025-01-01",
		"a month that runs":         "2026-03-01 2026-04-01 2026-03-18T14:00 2026-02-01 2026-02-18T14:00",
		"past the month before":     "2026-03-01 2026-04-01 2026-03-31 2026-02-01 2026-03-01",
		"a year that runs":          "2026-01-01 2027-01-01 2026-03-18 2025-01-01 2025-03-18",
		"a week after a short day":  "2026-03-30 2026-04-06 2026-06-01 2026-03-23 2026-03-30",
		"a week with a long day":    "2025-10-20 2025-10-27 2026-06-01 2025-10-13 2025-10-20",
		"a week that runs":          "2026-03-09 2026-03-16 2026-03-11T12:00 2026-03-02 2026-03-04T12:00",
		"hours":                     "2026-03-09T10:00 2026-03-09T13:30 2026-06-01 2026-03-09T06:30 2026-03-09T10:00",
		"no end, up to the present": "2026-03-10 - 2026-03-12T06:00 2026-03-07T18:00 2026-03-10",
	} {
		var at []time.Time
		for text := range strings.FieldsSeq(times) {
			moment, err := units.ParseDate(text, time.Now())
			if err != nil && text != "-" {
				t.Fatal(err)
			}
			at = append(at, moment)
		}
		_, before := periodBefore(units.Window{Since: at[0], Until: at[1]}, at[2])
		if !before.Since.Equal(at[3]) || !before.Until.Equal(at[4]) {
			t.Errorf("%s: got %s, want %s", name, before, units.Window{Since: at[3], Until: at[4]})
		}
	}
}
