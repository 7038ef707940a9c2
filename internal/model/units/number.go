package units

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Ratio is a share, where 1 is 100%. It is never capped.
type Ratio float64

// Divide is unknown unless both sides are known and the whole is positive.
func Divide[T Number](part, whole Maybe[T]) Maybe[Ratio] {
	if !part.known || !whole.known || whole.value <= 0 {
		return Maybe[Ratio]{}
	}
	return Known(Ratio(float64(part.value) / float64(whole.value)))
}

// String writes a whole percentage. A little is "<1%", which must not read as nothing.
func (r Ratio) String() string {
	if r > 0 && r < 0.005 {
		return "<1%"
	}
	return fmt.Sprintf("%.0f%%", float64(r)*100)
}

// ParseRatio reads "80%" or "0.8". A bare number above 1 is refused, since it could mean either.
func ParseRatio(text string) (Ratio, error) {
	number, isPercent := strings.CutSuffix(strings.TrimSpace(text), "%")
	value, ok := parseDecimal(strings.TrimSpace(number))
	switch {
	case ok && isPercent:
		return Ratio(value / 100), nil
	case ok && value <= 1:
		return Ratio(value), nil
	}
	return 0, fmt.Errorf("%q is not a share: write it like 80%% or 0.8", text)
}

// Joules is an amount of energy.
type Joules float64

var errCount = errors.New("not a count")

// ParseCount reads a whole number. Without --noconvert, sacct writes 1024 nodes as "1K".
func ParseCount(text string) (int, error) {
	if value, ok := parseDigits(text); ok {
		return int(value), nil
	}
	if text != "" && unitOf(text[len(text)-1]) != 0 {
		if value, err := ParseBytes(text, Byte); err == nil {
			return int(value), nil
		}
	}
	return 0, errCount
}

// parseDigits reads up to 18 digits, which always fit. It is the hot path of every reader.
func parseDigits(text string) (int64, bool) {
	if text == "" || len(text) > 18 {
		return 0, false
	}
	var value int64
	for i := range len(text) {
		digit := text[i] - '0'
		if digit > 9 {
			return 0, false
		}
		value = value*10 + int64(digit)
	}
	return value, true
}

// parseDecimal reads digits with an optional fraction: no sign, exponent, NaN or infinity.
func parseDecimal(text string) (float64, bool) {
	if value, ok := parseDigits(text); ok {
		return float64(value), true
	}
	whole, fraction, _ := strings.Cut(text, ".")
	units, wholeOK := parseDigits(whole)
	part, fractionOK := parseDigits(fraction)
	return float64(units) + float64(part)/math.Pow10(len(fraction)), wholeOK && fractionOK
}

// FormatCount groups thousands: 100,000.
func FormatCount[T ~int | ~int64](count T) string {
	text := strconv.FormatInt(int64(count), 10)
	for at := len(text) - 3; at > 0 && text[at-1] != '-'; at -= 3 {
		text = text[:at] + "," + text[at:]
	}
	return text
}

// FormatNumber keeps the digits that matter: 0.25, 6.5, 87, 12,400.
func FormatNumber(value float64) string {
	size := math.Abs(value)
	switch {
	case size == 0:
		return "0"
	case size < 0.005:
		return "<0.01"
	case size < 0.995:
		return strconv.FormatFloat(value, 'f', 2, 64)
	case size < 9.95:
		return strconv.FormatFloat(value, 'f', 1, 64)
	}
	return FormatCount(int64(math.Round(value)))
}

// Plural writes a count with its noun: "1 task", "1,200 tasks".
func Plural[T ~int | ~int64](count T, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return FormatCount(count) + " " + noun
}
