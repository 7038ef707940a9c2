// Package field lets one table of fields drive a command's columns, sorting, CSV, JSON and help,
// so that they cannot disagree.
package field

import (
	"cmp"
	"iter"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
)

type kind uint8

const (
	unknown kind = iota
	text
	boolean
	moment
	list
	object
	// The kinds from here on are numbers.
	count
	number
	size
	duration
	span
	hours
	ratio
)

// Value is one datum, which knows how it is shown, sorted and exported. The zero Value is unknown: "-", or null.
type Value struct {
	kind    kind
	number  float64
	text    string
	shown   string
	style   doc.Tone
	items   iter.Seq[Value]
	members []Member
}

// Member is one named value of an object.
type Member struct {
	Name  string
	Value Value
}

// Named makes a Member.
func Named(name string, value Value) Member { return Member{name, value} }

func numeric[T units.Number](k kind, value units.Maybe[T], scale float64) Value {
	amount := float64(value.Or(0)) * scale
	if !value.IsKnown() || math.IsNaN(amount) || math.IsInf(amount, 0) {
		return Value{}
	}
	return Value{kind: k, number: amount}
}

// Text is unknown where it is empty.
func Text[T ~string](value T) Value {
	if value == "" {
		return Value{}
	}
	return Value{kind: text, text: string(value)}
}

// Int is a count that is always known.
func Int(value int) Value { return Count(units.Known(value)) }

// Count is a whole number.
func Count(value units.Maybe[int]) Value { return numeric(count, value, 1) }

// Number is any other number.
func Number[T ~float64](value units.Maybe[T]) Value { return numeric(number, value, 1) }

// Size is exported in bytes.
func Size(value units.Maybe[units.Bytes]) Value { return numeric(size, value, 1) }

// Duration is wall time, exported in seconds.
func Duration(value units.Maybe[time.Duration]) Value {
	return numeric(duration, units.KnownIf(value.Or(0).Seconds(), value.IsKnown()), 1)
}

// Span is resource-time that is shown as hours and minutes ("30h 10m"), and exported in seconds.
func Span(value units.Maybe[units.Seconds]) Value { return numeric(span, value, 1) }

// Hours is resource-time that is shown in hours, and exported in seconds.
func Hours(value units.Maybe[units.Seconds]) Value { return numeric(hours, value, 1) }

// Ratio is shown as a percentage, and exported with 1 for 100%.
func Ratio(value units.Maybe[units.Ratio]) Value { return numeric(ratio, value, 1) }

// Time is shown in local time, and exported as RFC 3339. The zero time is unknown.
func Time(value time.Time) Value {
	return numeric(moment, units.KnownIf(value.Unix(), !value.IsZero()), 1)
}

// Bool is shown as yes or no.
func Bool(value bool) Value { return Value{kind: boolean, text: strconv.FormatBool(value)} }

// List makes each item's value only as it is written, so a long list is never held twice.
func List[T any](items []T, value func(T) Value) Value {
	return Value{kind: list, number: float64(len(items)), items: func(yield func(Value) bool) {
		for _, item := range items {
			if !yield(value(item)) {
				return
			}
		}
	}}
}

// Object keeps its members in order.
func Object(members ...Member) Value { return Value{kind: object, members: members} }

// ShownAs changes what a table, and a CSV cell that stands for a list or object, shows.
func (v Value) ShownAs(shown string) Value {
	v.shown = shown
	return v
}

// Styled colours the value in a table.
func (v Value) Styled(style doc.Tone) Value {
	v.style = style
	return v
}

// SortedAs gives a text, such as a job id, a place in the order.
func (v Value) SortedAs(place float64) Value {
	v.number = place
	return v
}

// IsKnown reports whether there is a value.
func (v Value) IsKnown() bool { return v.kind != unknown }

// IsNumber reports whether the value is aligned on the right.
func (v Value) IsNumber() bool { return v.kind >= count }

// String writes the value for people. Users' text in it is not yet escaped.
func (v Value) String() string {
	if v.shown != "" {
		return v.shown
	}
	switch v.kind {
	case unknown:
		return "-"
	case boolean:
		return map[string]string{"true": "yes", "false": "no"}[v.text]
	case moment:
		return units.FormatTime(time.Unix(int64(v.number), 0))
	case count:
		return units.FormatCount(int64(v.number))
	case number:
		return units.FormatNumber(v.number)
	case size:
		return units.Bytes(v.number).String()
	case duration:
		return units.Seconds(v.number).String()
	case span:
		return units.Seconds(v.number).InHours()
	case hours:
		return units.FormatNumber(units.Seconds(v.number).Hours())
	case ratio:
		return units.Ratio(v.number).String()
	default:
		return v.exported()
	}
}

// exported writes the value for programs, on one line.
func (v Value) exported() string {
	var parts []string
	switch {
	case v.kind == moment:
		return time.Unix(int64(v.number), 0).Format(time.RFC3339)
	case v.IsNumber():
		// Six decimals keep Slurm's microseconds, and drop the noise of adding floats.
		if text := strings.TrimSuffix(strings.TrimRight(strconv.FormatFloat(v.number, 'f', 6, 64), "0"), "."); text != "-0" {
			return text
		}
		return "0"
	case v.kind != list && v.kind != object:
		return v.text
	case v.shown != "":
		return v.shown
	case v.kind == list:
		for item := range v.items {
			parts = append(parts, item.exported())
		}
	}
	for _, member := range v.members {
		parts = append(parts, member.Name+"="+member.Value.exported())
	}
	return strings.Join(parts, " ")
}

// compare orders known values.
func (v Value) compare(other Value) int {
	return cmp.Or(cmp.Compare(v.number, other.number), strings.Compare(v.text, other.text))
}

// Float returns a number in the unit that its name ends in, or a time in seconds since 1970.
func (v Value) Float() float64 { return v.number }

// Exported writes the value for programs, as CSV does but with nothing escaped.
func (v Value) Exported() string { return strings.ToValidUTF8(v.exported(), "\uFFFD") }

// AppendJSONLine appends one object on a line of its own. A list or an object in it is written as CSV would have it.
func AppendJSONLine(out []byte, members []Member) []byte {
	out = append(out, '{')
	for i, member := range members {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(appendString(out, member.Name), ':')
		switch v := member.Value; {
		case v.kind == unknown:
			out = append(out, "null"...)
		case v.kind == boolean || v.IsNumber():
			out = append(out, v.exported()...)
		default:
			out = appendString(out, v.exported())
		}
	}
	return append(out, "}\n"...)
}
