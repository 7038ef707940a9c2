package config

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Duration is a setting or flag such as "30s", "5m" or "7d".
type Duration time.Duration

// UnmarshalText reads the setting.
func (d *Duration) UnmarshalText(text []byte) error { return d.Set(string(text)) }

// Set reads the flag.
func (d *Duration) Set(text string) error {
	short := strings.NewReplacer(
		"minutes", "m", "minute", "m", "mins", "m", "min", "m", "hours", "h", "hour", "h", "days", "d", "day", "d",
	).Replace(text)
	value, err := time.ParseDuration(short)
	if number, inDays := strings.CutSuffix(short, "d"); inDays {
		var days uint64
		days, err = strconv.ParseUint(number, 10, 16)
		value = time.Duration(days) * units.Day
	}
	if err != nil || value <= 0 {
		return fmt.Errorf("%q is not a duration: write it like 30s, 5m, 2h or 7d", text)
	}
	*d = Duration(value)
	return nil
}

func (d *Duration) String() string {
	if *d == 0 {
		return ""
	}
	return units.FormatDuration(time.Duration(*d))
}

// Type names the flag's value in help.
func (*Duration) Type() string { return "duration" }

// Ratio is a setting or flag such as "80%" or 0.8.
type Ratio units.Ratio

// UnmarshalText reads the setting.
func (r *Ratio) UnmarshalText(text []byte) error { return r.Set(string(text)) }

// Set reads the flag.
func (r *Ratio) Set(text string) error {
	value, err := units.ParseRatio(text)
	*r = Ratio(value)
	return err
}

func (r *Ratio) String() string {
	if *r == 0 {
		return ""
	}
	return units.Ratio(*r).String()
}

// Type names the flag's value in help.
func (*Ratio) Type() string { return "share" }

// Color says when output is coloured. The default is on a terminal, unless NO_COLOR is set.
type Color string

// The choices of Color, besides the default "auto".
const (
	ColorAlways Color = "always"
	ColorNever  Color = "never"
)

// UnmarshalText reads the setting.
func (c *Color) UnmarshalText(text []byte) error { return c.Set(string(text)) }

// Set reads the flag.
func (c *Color) Set(text string) error {
	*c = Color(text)
	if *c != "auto" && *c != ColorAlways && *c != ColorNever {
		return fmt.Errorf("%q is not a choice of colour: write auto, always or never", text)
	}
	return nil
}

func (c *Color) String() string { return string(*c) }

// Type names the flag's value in help.
func (*Color) Type() string { return "when" }
