package ctldlog

import (
	"bytes"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/units"
)

// clock reads every LogTimeFormat that has a date. Lines come in order, so it parses each minute only once.
type clock struct {
	now time.Time

	minuteText, zoneText string
	minute               time.Time
}

const (
	isoMinute   = "2006-01-02T15:04"
	shortMinute = "Jan _2 15:04"
)

func (c *clock) read(stamp []byte) time.Time {
	width := len(shortMinute)
	if len(stamp) > 0 && isDigit(stamp[0]) {
		width = len(isoMinute)
	}
	if len(stamp) < width+len(":05") || stamp[width] != ':' || !isDigit(stamp[width+1]) || !isDigit(stamp[width+2]) {
		return time.Time{}
	}
	past, zone := time.Duration((stamp[width+1]-'0')*10+stamp[width+2]-'0')*time.Second, stamp[width+3:]
	if len(zone) > 0 && zone[0] == '.' {
		zone = zone[1:]
		for unit := time.Second / 10; len(zone) > 0 && isDigit(zone[0]); unit /= 10 {
			past, zone = past+time.Duration(zone[0]-'0')*unit, zone[1:]
		}
	}
	if len(zone) > 0 {
		zone, _, _ = bytes.Cut(zone, []byte(" "))
	}
	if string(stamp[:width]) != c.minuteText || string(zone) != c.zoneText {
		c.minuteText, c.zoneText = string(stamp[:width]), string(zone)
		c.minute = c.parseMinute()
	}
	if c.minute.IsZero() {
		return c.minute
	}
	return c.minute.Add(past)
}

func (c *clock) parseMinute() time.Time {
	for _, layout := range []string{isoMinute, isoMinute + "Z07:00", isoMinute + "Z0700"} {
		if t, err := time.ParseInLocation(layout, c.minuteText+c.zoneText, c.now.Location()); err == nil {
			return t
		}
	}
	// With no year, the latest such date that has passed is meant. The 29th of February may be four years back.
	const yearsBack = 4
	for back := 0; back <= yearsBack; back++ {
		text := c.now.Add(units.Day).AddDate(-back, 0, 0).Format("2006 ") + c.minuteText
		t, err := time.ParseInLocation("2006 "+shortMinute, text, c.now.Location())
		if err == nil && t.Sub(c.now) < units.Day {
			return t
		}
	}
	return time.Time{}
}
