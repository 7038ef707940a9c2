package field

import "strings"

// Float returns a number in the unit that its name ends in, or a time in seconds since 1970.
func (v Value) Float() float64 { return v.number }

// IsRatio reports whether the value is a share, which a page may draw as a bar.
func (v Value) IsRatio() bool { return v.kind == ratio }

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
