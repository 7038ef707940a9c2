package screen

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// Text is safe to print: the only escape codes in it are sfit's own colours. A string variable becomes Text
// only through Plain, Textf or Paint, so that a job's name can never drive the terminal.
type Text string

// Plain shows control characters, direction overrides and invalid UTF-8 as escapes such as \n and \x1b.
func Plain(text string) Text {
	if isPrintableASCII(text) {
		return Text(text)
	}
	var safe strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if r == utf8.RuneError && size == 1 || unicode.IsControl(r) ||
			unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			quoted := strconv.QuoteToASCII(text[:size])
			safe.WriteString(quoted[1 : len(quoted)-1])
		} else {
			safe.WriteString(text[:size])
		}
		text = text[size:]
	}
	return Text(safe.String())
}

func isPrintableASCII[T string | []byte](text T) bool {
	const ones, highBits = 0x0101010101010101, 0x8080808080808080
	for ; len(text) >= 8; text = text[8:] { // eight at a time, for whole logs
		word := uint64(text[0]) | uint64(text[1])<<8 | uint64(text[2])<<16 | uint64(text[3])<<24 |
			uint64(text[4])<<32 | uint64(text[5])<<40 | uint64(text[6])<<48 | uint64(text[7])<<56
		if (word|(word+ones)|(word-ones*' '))&highBits != 0 {
			return false
		}
	}
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return false
		}
	}
	return true
}

// Textf is fmt.Sprintf that makes every argument Plain, unless it is Text already.
func Textf(format string, args ...any) Text {
	safe := make([]any, len(args))
	for i, arg := range args {
		if _, isText := arg.(Text); !isText {
			arg = plainArgument{arg}
		}
		safe[i] = arg
	}
	return Text(fmt.Sprintf(format, safe...))
}

type plainArgument struct{ value any }

func (a plainArgument) Format(state fmt.State, verb rune) {
	text := Plain(fmt.Sprintf(fmt.FormatString(state, verb), a.value))
	state.Write([]byte(text)) //nolint:errcheck // fmt's buffer takes everything
}

// Join puts a separator between the parts that are not empty.
func Join(separator Text, parts ...Text) Text {
	var joined strings.Builder
	for _, part := range parts {
		if part != "" && joined.Len() > 0 {
			joined.WriteString(string(separator))
		}
		joined.WriteString(string(part))
	}
	return Text(joined.String())
}

// Width counts the terminal cells that the text takes.
func (t Text) Width() int {
	if isPrintableASCII(string(t)) {
		return len(t)
	}
	return ansi.StringWidth(string(t))
}

// Spaces returns so many spaces, or none.
func Spaces(count int) Text { return Text(strings.Repeat(" ", max(count, 0))) }

// Left pads the text on the right to a width.
func (t Text) Left(width int) Text { return t + Spaces(width-t.Width()) }

// Right pads the text on the left to a width.
func (t Text) Right(width int) Text { return Spaces(width-t.Width()) + t }
