package units

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"
)

// Day is 24 hours, as in Slurm's durations.
const Day = 24 * time.Hour

// Seconds is time multiplied by a resource: CPU-seconds, GPU-seconds or billing-seconds. It is not a
// time.Duration, which ends at 292 years: one large job can use more.
type Seconds float64

// Times returns the resource-time of holding count units for a duration.
func Times(count int, held time.Duration) Seconds { return Seconds(float64(count) * held.Seconds()) }

// Hours converts to resource-hours.
func (s Seconds) Hours() float64 { return float64(s) / 3600 }

// Duration converts to wall time, stopping at the longest that a time.Duration holds.
func (s Seconds) Duration() time.Duration {
	const longest = 9e9
	return time.Duration(math.Round(min(float64(s), longest) * 1e9))
}

// Of writes an amount of the named resource in the unit that suits it: "8.7 core-hours", "12 core-seconds".
func (s Seconds) Of(resource string) string {
	size, name := s.Unit()
	return FormatNumber(float64(s/size)) + " " + resource + "-" + name
}

// Unit returns the size and name of the unit in which an amount reads best.
func (s Seconds) Unit() (Seconds, string) {
	switch {
	case s < 120:
		return 1, "seconds"
	case s < 3600:
		return 60, "minutes"
	}
	return 3600, "hours"
}

// Clock writes [D-]HH:MM:SS, as sacct does and sbatch takes.
func (s Seconds) Clock() string {
	total := int64(math.Round(float64(s)))
	clock := fmt.Sprintf("%02d:%02d:%02d", total/3600%24, total/60%60, total%60)
	if days := total / 86400; days > 0 {
		return fmt.Sprintf("%d-%s", days, clock)
	}
	return clock
}

// String writes the two largest units: "2h 10m", "1d", "45s".
func (s Seconds) String() string {
	total := int64(math.Round(float64(s)))
	pair := func(large int64, largeName string, small int64, smallName string) string {
		if small == 0 {
			return FormatCount(large) + largeName
		}
		return fmt.Sprintf("%s%s %d%s", FormatCount(large), largeName, small, smallName)
	}
	switch {
	case s > 0 && total == 0:
		return "<1s"
	case total < 60:
		return fmt.Sprintf("%ds", total)
	case total < 3600:
		return pair(total/60, "m", total%60, "s")
	case total < 86400:
		return pair(total/3600, "h", total/60%60, "m")
	}
	return pair(total/86400, "d", total/3600%24, "h")
}

// FormatDuration writes wall time for people: "2h 10m".
func FormatDuration(d time.Duration) string { return Seconds(d.Seconds()).String() }

// FormatRoughly is FormatDuration without the seconds of anything longer than a few minutes.
func FormatRoughly(d time.Duration) string {
	if d >= 5*time.Minute {
		d = d.Round(time.Minute)
	}
	return FormatDuration(d)
}

// FormatClock writes wall time as [D-]HH:MM:SS.
func FormatClock(d time.Duration) string { return Seconds(d.Seconds()).Clock() }

// InHours is String with no days, for CPU time, which people count in hours: "100h 4m".
func (s Seconds) InHours() string {
	minutes := int64(math.Round(float64(s))) / 60
	switch {
	case minutes < 24*60:
		return s.String()
	case minutes%60 == 0 || minutes >= 1000*60:
		return FormatCount((minutes+30)/60) + "h"
	}
	return fmt.Sprintf("%dh %dm", minutes/60, minutes%60)
}

var errClock = errors.New("not a duration such as 1-02:03:04")

// ParseClock reads the durations that Slurm prints: [D-]HH:MM:SS, M:SS and MM:SS.mmm.
func ParseClock(text string) (Seconds, error) {
	var days, clock, part int64
	colons, digits, hasDays := 0, 0, false
	for i := range len(text) {
		switch c := text[i]; {
		case c >= '0' && c <= '9' && digits < 13:
			part, digits = part*10+int64(c-'0'), digits+1
		case c == ':' && digits > 0 && colons < 2 && (colons == 0 || part < 60):
			clock, part, digits, colons = (clock+part)*60, 0, 0, colons+1
		case c == '-' && digits > 0 && colons == 0 && !hasDays:
			days, part, digits, hasDays = part, 0, 0, true
		case c == '.' && digits > 0 && colons > 0 && part < 60 && (!hasDays || colons == 2):
			fraction, ok := parseDigits(text[i+1:])
			if !ok {
				return 0, errClock
			}
			return Seconds(float64(days*86400+clock+part) + float64(fraction)/math.Pow10(len(text)-i-1)), nil
		default:
			return 0, errClock
		}
	}
	if digits == 0 || colons == 0 || part >= 60 || hasDays && colons != 2 {
		return 0, errClock
	}
	return Seconds(days*86400 + clock + part), nil
}

// ParseTimeLimit reads what sbatch --time takes: M, M:S, H:M:S, D-H, D-H:M or D-H:M:S, rounded up to
// minutes as Slurm does. No limit (UNLIMITED, INFINITE, -1 or 0) is returned as unknown.
func ParseTimeLimit(text string) (Maybe[time.Duration], error) {
	switch strings.ToUpper(text) {
	case "UNLIMITED", "INFINITE", "-1":
		return Maybe[time.Duration]{}, nil
	}
	invalid := fmt.Errorf("%q is not a time limit: write minutes, HH:MM:SS or D-HH:MM:SS", text)
	days, clock, hasDays := strings.Cut(text, "-")
	parts, scales := strings.Split(text, ":"), []int64{60, 1}
	if hasDays {
		parts, scales = strings.Split(days+":"+cmp.Or(clock, "0"), ":"), []int64{86400, 3600, 60, 1}
	} else if len(parts) == 3 {
		scales = []int64{3600, 60, 1}
	}
	if len(parts) > len(scales) || hasDays && strings.Contains(days, ":") {
		return Maybe[time.Duration]{}, invalid
	}
	const century = 100 * 365 * 86400
	var seconds int64
	for i, part := range parts {
		value, ok := parseDigits(part)
		if !ok || value > century/scales[i] {
			return Maybe[time.Duration]{}, invalid
		}
		seconds += value * scales[i]
	}
	return NonZero(time.Duration((seconds+59)/60) * time.Minute), nil
}
