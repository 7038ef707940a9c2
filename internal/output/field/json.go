package field

import (
	"fmt"
	"io"
	"unicode"
	"unicode/utf8"
)

// Schema is the version of every JSON document. Fields are only ever added, so it has not changed.
const Schema = 1

// WriteJSON writes one indented object that starts with "schema".
func WriteJSON(out io.Writer, members ...Member) error {
	writer := jsonWriter{out: out}
	writer.value(Object(append([]Member{{"schema", Int(Schema)}}, members...)...), 0)
	writer.pending = append(writer.pending, '\n')
	writer.flush()
	return writer.err
}

// jsonWriter streams, and keeps members in order, which encoding/json does only for structs.
type jsonWriter struct {
	out     io.Writer
	pending []byte
	err     error
}

func (w *jsonWriter) flush() {
	if w.err == nil {
		_, w.err = w.out.Write(w.pending)
	}
	w.pending = w.pending[:0]
}

func (w *jsonWriter) value(v Value, depth int) {
	written := 0
	switch v.kind {
	case unknown:
		w.pending = append(w.pending, "null"...)
	case text, moment:
		w.pending = appendString(w.pending, v.exported())
	case list:
		w.pending = append(w.pending, '[')
		for item := range v.items {
			w.next(&written, depth+1)
			w.value(item, depth+1)
		}
		w.close(']', written, depth)
	case object:
		w.pending = append(w.pending, '{')
		for _, member := range v.members {
			w.next(&written, depth+1)
			w.pending = append(appendString(w.pending, member.Name), ": "...)
			w.value(member.Value, depth+1)
		}
		w.close('}', written, depth)
	default:
		w.pending = append(w.pending, v.exported()...)
	}
}

func (w *jsonWriter) next(written *int, depth int) {
	const flushAt = 32 << 10
	if len(w.pending) > flushAt {
		w.flush()
	}
	if *written++; *written > 1 {
		w.pending = append(w.pending, ',')
	}
	w.newLine(depth)
}

func (w *jsonWriter) close(bracket byte, written, depth int) {
	if written > 0 {
		w.newLine(depth)
	}
	w.pending = append(w.pending, bracket)
}

func (w *jsonWriter) newLine(depth int) {
	w.pending = append(w.pending, '\n')
	for range depth {
		w.pending = append(w.pending, "  "...)
	}
}

// appendString escapes more than JSON requires: the 8-bit controls and direction overrides that a terminal obeys.
// Invalid UTF-8 becomes U+FFFD.
func appendString(out []byte, value string) []byte {
	out = append(out, '"')
	for _, r := range value {
		switch {
		case r == '"' || r == '\\':
			out = append(out, '\\', byte(r))
		case r == '\n':
			out = append(out, `\n`...)
		case r < ' ' || r > '~' && (unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)):
			out = fmt.Appendf(out, `\u%04x`, r)
		default:
			out = utf8.AppendRune(out, r)
		}
	}
	return append(out, '"')
}

// Stream is a list for JSON whose items are made as it is written, by a function that is called once.
func Stream(produce func(add func(Value))) Value {
	return Value{kind: list, items: func(yield func(Value) bool) {
		wanted := true
		produce(func(item Value) { wanted = wanted && yield(item) })
	}}
}
