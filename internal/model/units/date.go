package units

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Window is the time from Since up to, but not including, Until. A zero end is open.
type Window struct{ Since, Until time.Time }

// Contains reports whether a moment lies in the window.
func (w Window) Contains(t time.Time) bool {
	return !t.Before(w.Since) && (w.Until.IsZero() || t.Before(w.Until))
}

// String names the window in local time.
func (w Window) String() string {
	switch {
	case w.Since.IsZero() && w.Until.IsZero():
		return "at any time"
	case w.Since.IsZero():
		return "until " + FormatTime(w.Until)
	case w.Until.IsZero():
		return "since " + FormatTime(w.Since)
	}
	return "from " + FormatTime(w.Since) + " to " + FormatTime(w.Until)
}

// FormatTime writes a moment in local time to the minute, year first, which reads the same in every country.
func FormatTime(t time.Time) string { return t.Local().Format("2006-01-02 15:04") }

// FormatDay writes a date in local time.
func FormatDay(t time.Time) string { return t.Local().Format(time.DateOnly) }

// Midnight returns the start of the day of t, in t's zone.
func Midnight(t time.Time) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, t.Location())
}

// ParseDate reads a moment in a query: every spelling that Slurm documents, plus "yesterday", a month ("2026-03")
// and an age ("7d", "12h"). Any other spelling with two meanings is refused. Dates are in the zone of now.
func ParseDate(text string, now time.Time) (time.Time, error) {
	spelling := strings.ToLower(strings.TrimSpace(text))
	if choices := ambiguity(spelling, now); choices != "" {
		return time.Time{}, fmt.Errorf("%q has two meanings: write %s", text, choices)
	}
	type parser func(string, time.Time) (time.Time, bool)
	for _, parse := range []parser{namedDate, relativeDate, calendarDate, dayFirstDate, timeOfDay} {
		if t, ok := parse(spelling, now); ok {
			return t, nil
		}
	}
	return time.Time{}, fmt.Errorf("%q is not a date: write 2026-03-01, 2026-03-01T14:30, 7d, 12h or yesterday", text)
}

var (
	dayAndMonth = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(\d\d?)([/.-])(\d\d?)([/.]\d+|-\d{4})?(.*)$`)
	})
	// slurmsOwnDay is MM/DD[/YY] or MM.DD[.YY].
	slurmsOwnDay = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\d\d[/.]\d\d([/.]\d\d)?(\D|$)`) })
)

// ambiguity returns a plain spelling for each meaning of a text that has two, and otherwise nothing.
func ambiguity(text string, now time.Time) string {
	if match := relativePattern().FindStringSubmatch(text); match != nil && match[3] == "m" {
		return fmt.Sprintf("%[1]smin for minutes, or %[1]smo for months", match[1]+match[2])
	}
	match := dayAndMonth().FindStringSubmatch(text)
	if match == nil || len(match[4]) != len("/2006") && slurmsOwnDay().MatchString(text) {
		return ""
	}
	monthFirst, isMonthFirst := calendarDate(text, now)
	dayFirst, isDayFirst := calendarDate(swapped(match), now)
	if !isMonthFirst || !isDayFirst || monthFirst.Equal(dayFirst) {
		return ""
	}
	return monthFirst.Format("2006-01-02 for 2 January") + ", or " + dayFirst.Format("2006-01-02 for 2 January")
}

func swapped(match []string) string { return match[3] + match[2] + match[1] + match[4] + match[5] }

// dayFirstDate reads 26/12/2025, which has no other meaning. With a year of two digits, the year could be first.
func dayFirstDate(text string, now time.Time) (time.Time, bool) {
	match := dayAndMonth().FindStringSubmatch(text)
	if match == nil || match[4] != "" && len(match[4]) != len("/2006") {
		return time.Time{}, false
	}
	return calendarDate(swapped(match), now)
}

func namedDate(text string, now time.Time) (time.Time, bool) {
	if epoch, isEpoch := strings.CutPrefix(text, "uts"); isEpoch {
		seconds, ok := parseDigits(epoch)
		return time.Unix(seconds, 0), ok && len(epoch) <= 11
	}
	days, isDay := map[string]int{"yesterday": -1, "tomorrow": 1}[text]
	hour, isHour := map[string]int{"today": 0, "midnight": 0, "elevenses": 11, "noon": 12, "fika": 15, "teatime": 16}[text]
	return time.Date(now.Year(), now.Month(), now.Day()+days, hour, 0, 0, 0, now.Location()), isDay || isHour
}

var relativePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(now[+-])?(\d{1,9}) ?([a-z]*)$`)
})

func relativeDate(text string, now time.Time) (time.Time, bool) {
	match := relativePattern().FindStringSubmatch(text)
	if match == nil || match[1] == "" && match[3] == "" {
		return now, text == "now"
	}
	count, err := strconv.Atoi(match[2])
	if err != nil {
		return now, false
	}
	if match[1] != "now+" {
		count = -count
	}
	word := match[3]
	if len(word) > 1 {
		word = strings.TrimSuffix(word, "s")
	}
	seconds := map[string]int{
		"": 1, "s": 1, "sec": 1, "second": 1, "min": 60, "minute": 60, "h": 3600, "hour": 3600,
		"d": 86400, "day": 86400, "w": 7 * 86400, "week": 7 * 86400,
	}[word]
	t := time.Unix(now.Unix()+int64(count*seconds), 0).In(now.Location())
	switch word {
	case "mo", "month":
		t, seconds = now.AddDate(0, count, 0), 1
	case "y", "year":
		t, seconds = now.AddDate(count, 0, 0), 1
	}
	return t, seconds != 0 && t.Year() >= 1970 && t.Year() <= 9999
}

func calendarDate(text string, now time.Time) (time.Time, bool) {
	text = strings.ToUpper(text)
	if t, err := time.Parse(time.RFC3339, text); err == nil {
		return t, true
	}
	for _, day := range []string{
		"2006-1-2", "2006/1/2", "2006.1.2", "2006-01", "1/2/06", "1/2/2006", "1/2", "1.2.06", "1.2.2006", "1.2",
		"1-2-2006", "010206", "0102",
	} {
		for _, clock := range []string{"", "T15:04:05", "T15:04", " 15:04:05", " 15:04", "-15:04:05", "-15:04"} {
			t, err := time.ParseInLocation(day+clock, text, now.Location())
			if err != nil {
				continue
			}
			if t.Year() != 0 {
				return t, true
			}
			year := now.Year()
			if t.Month() > now.Month() {
				year-- // Slurm's rule for a date without a year
			}
			dated := time.Date(year, t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, now.Location())
			return dated, dated.Day() == t.Day()
		}
	}
	return time.Time{}, false
}

func timeOfDay(text string, now time.Time) (time.Time, bool) {
	for _, layout := range []string{"15:04:05", "15:04", "3:04:05pm", "3:04pm"} {
		if t, err := time.Parse(layout, strings.ReplaceAll(text, " ", "")); err == nil {
			return time.Date(now.Year(), now.Month(), now.Day(), t.Hour(), t.Minute(), t.Second(), 0, now.Location()), true
		}
	}
	return time.Time{}, false
}

// ParseEpoch reads a time that Slurm printed under SLURM_TIME_FORMAT=%s. Its words for no time
// (Unknown, None, N/A) give the zero time, as does anything else.
func ParseEpoch(text string) time.Time {
	if seconds, ok := parseDigits(text); ok && seconds > 0 && len(text) <= 11 {
		return time.Unix(seconds, 0)
	}
	return time.Time{}
}
