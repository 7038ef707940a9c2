package units_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/sfit-hpc/sfit/internal/model/units"
)

func TestParseBytes(t *testing.T) {
	for text, want := range map[string]units.Bytes{
		"8G": 8 << 30, "1.50G": 3 << 29, "84608K": 84608 << 10, "0": 0, "512": 512 << 20, "2t": 2 << 40, "4GB": 4 << 30,
	} {
		if got, err := units.ParseBytes(text, units.MiB); got != want || err != nil {
			t.Errorf("%s: %d, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "G", "-1G", "1e3", "NaN", "1.G", "8X", "99999999P"} {
		if got, err := units.ParseBytes(text, units.MiB); err == nil {
			t.Errorf("%q was read as %d", text, got)
		}
	}
}

func TestParseClock(t *testing.T) {
	for text, want := range map[string]units.Seconds{
		"00:12.500": 12.5, "01:02:03": 3723, "100-16:40:10": 8700010, "1:06": 66, "51:04:05": 183845, "1-00:00:00": 86400,
	} {
		if got, err := units.ParseClock(text); got != want || err != nil {
			t.Errorf("%s: %v, %v", text, float64(got), err)
		}
	}
	for _, text := range []string{"", "12", "1-2", "1-02:03", "1:60", "1:61:00", "1:2:3:4", "1:02.", "-1:00", "1::2"} {
		if got, err := units.ParseClock(text); err == nil {
			t.Errorf("%q was read as %v", text, got)
		}
	}
}

func TestParseTimeLimitFollowsSbatch(t *testing.T) {
	for text, minutes := range map[string]time.Duration{
		"90": 90, "1:30": 2, "2:00:00": 120, "1-2": 26 * 60, "1-2:30": 26*60 + 30, "0-0:0:1": 1, "UNLIMITED": 0, "-1": 0,
		"0": 0,
	} {
		if got, err := units.ParseTimeLimit(text); got != units.NonZero(minutes*time.Minute) || err != nil {
			t.Errorf("%s: %v, %v", text, got, err)
		}
	}
	if _, err := units.ParseTimeLimit("2h"); err == nil {
		t.Error("2h was read")
	}
}

func TestParseDate(t *testing.T) {
	now := time.Date(2026, 3, 18, 14, 30, 0, 0, time.UTC)
	for text, want := range map[string]string{
		"2026-01-05": "2026-01-05 00:00", "2026-01-05T08:15": "2026-01-05 08:15", "2026-01-05 08:15:00": "2026-01-05 08:15",
		"2026-02": "2026-02-01 00:00", "02/03": "2026-02-03 00:00", "11/03-09:00": "2025-11-03 09:00",
		"02.03.25": "2025-02-03 00:00",
		"0203":     "2026-02-03 00:00", "020325": "2025-02-03 00:00",
		"9:05": "2026-03-18 09:05", "1:05 PM": "2026-03-18 13:05",
		"yesterday": "2026-03-17 00:00", "today": "2026-03-18 00:00", "fika": "2026-03-18 15:00", "now": "2026-03-18 14:30",
		"7d": "2026-03-11 14:30", "12h": "2026-03-18 02:30", "now-1week": "2026-03-11 14:30", "now+120": "2026-03-18 14:32",
		"now-2days": "2026-03-16 14:30", "1y": "2025-03-18 14:30", "uts1773842400": "2026-03-18 14:00",
		"01/03/26": "2026-01-03 00:00", "01/13/2026": "2026-01-13 00:00", "2/2/2026": "2026-02-02 00:00",
		"1/13": "2026-01-13 00:00",
		"3min": "2026-03-18 14:27", "3mo": "2025-12-18 14:30",
	} {
		if got, err := units.ParseDate(text, now); got.UTC().Format("2006-01-02 15:04") != want || err != nil {
			t.Errorf("%s: %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "7", "2026-02-30", "02/29", "7x", "999999999w"} {
		if got, err := units.ParseDate(text, now); err == nil {
			t.Errorf("%q was read as %v", text, got)
		}
	}
}

func TestWritingForPeople(t *testing.T) {
	for _, c := range [][2]string{
		{(2250 * units.MiB).String(), "2.2 GiB"}, {(32 * units.GiB).String(), "32 GiB"}, {(units.GiB - 1).String(), "1 GiB"},
		{(1500 * units.MiB).Slurm(), "1500M"}, {(8 * units.GiB).Slurm(), "8G"}, {(units.MiB + 1).Slurm(), "2M"},
		{units.Seconds(7800).String(), "2h 10m"}, {units.Seconds(0.2).String(), "<1s"},
		{units.Seconds(90000).InHours(), "25h"},
		{units.Ratio(0.001).String(), "<1%"}, {units.Ratio(1.43).String(), "143%"},
		{units.FormatCount(-1234567), "-1,234,567"},
		{units.Seconds(31320).Of("core"), "8.7 core-hours"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestUnknownStaysOutOfRatios(t *testing.T) {
	var unknown units.Maybe[int]
	if units.Divide(unknown, units.Known(2)).IsKnown() || units.Divide(units.Known(2), units.Known(0)).IsKnown() ||
		units.Sum(unknown, unknown).IsKnown() {
		t.Error("an unknown became known")
	}
}

func TestWhatIsWrittenForSlurmReadsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		seconds := units.Seconds(rapid.Int64Range(0, 1e12).Draw(t, "seconds"))
		if got, err := units.ParseClock(seconds.Clock()); got != seconds || err != nil {
			t.Fatalf("%s: %v, %v", seconds.Clock(), got, err)
		}
		size := units.Bytes(rapid.Int64Range(0, 1<<50).Draw(t, "size"))
		if got, err := units.ParseBytes(size.Slurm(), units.MiB); got < size || got >= size+units.MiB || err != nil {
			t.Fatalf("%s: %v, %v", size.Slurm(), got, err)
		}
	})
}

func FuzzQuantities(f *testing.F) {
	for _, seed := range []string{"1.50G", "1-02:03:04", "00:12.500", "now-7days", "80%"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		size, sizeErr := units.ParseBytes(text, units.MiB)
		clock, clockErr := units.ParseClock(text)
		limit, limitErr := units.ParseTimeLimit(text)
		date, dateErr := units.ParseDate(text, time.Unix(1773842400, 0))
		if sizeErr == nil && size < 0 || clockErr == nil && clock < 0 || limitErr == nil && limit.Or(0) < 0 ||
			dateErr == nil && date.Year() > 9999 {
			t.Errorf("%q gave %v, %v, %v, %v", text, size, clock, limit, date)
		}
	})
}

func TestADateWithTwoMeaningsIsRefused(t *testing.T) {
	const days = "2026-01-03 for 3 January, or 2026-03-01 for 1 March"
	for text, want := range map[string]string{
		"3m": "3min for minutes, or 3mo for months", "3M": "3min for", "now-3m": "now-3mo for months",
		"01/03/2026": days, "01/03/2026 10:00": days, "1/3/26": days, "1/3": days, "1.3": days, "01/3-10:00": days,
	} {
		if got, err := units.ParseDate(text, time.Date(2026, 3, 18, 14, 30, 0, 0, time.UTC)); err == nil ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, %v", text, got, err)
		}
	}
}

func TestADayFirstDateIsReadWhereItHasNoOtherMeaning(t *testing.T) {
	now := time.Date(2026, 3, 18, 14, 30, 0, 0, time.UTC)
	for text, want := range map[string]string{
		"26/12/2025": "2025-12-26 00:00", "26.12.2025 14:30": "2025-12-26 14:30", "26-12-2025": "2025-12-26 00:00",
		"26/12": "2025-12-26 00:00", "2025/12/26": "2025-12-26 00:00", "12.26.2025": "2025-12-26 00:00",
		"03.04.2025": "two meanings", "03-04-2025": "two meanings", "26/12/25": "not a date", "31/02/2025": "not a date",
	} {
		date, err := units.ParseDate(text, now)
		if got := fmt.Sprint(date, err); !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}
