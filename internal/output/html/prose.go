package html

import (
	"regexp"
	"strings"
	"sync"

	"github.com/sfit-hpc/sfit/internal/output/screen"
)

// span is a part of a sentence. One that IsWhole stays on one line.
type span struct {
	Text            string
	IsCode, IsWhole bool
}

// spans finds the commands that sfit's sentences put between backquotes.
func spans(text string) []span {
	var parts []span
	for rest := string(screen.Plain(text)); rest != ""; {
		before, quoted, _ := strings.Cut(rest, "`sfit ")
		command, after, isClosed := strings.Cut(quoted, "`")
		if !isClosed {
			return appendWords(parts, rest)
		}
		parts, rest = append(appendWords(parts, before), span{Text: "sfit " + command, IsCode: true}), after
	}
	return parts
}

// unbroken matches flags, dates and sizes, which a browser would break at a hyphen or before the unit.
var unbroken = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`--[a-z][a-z-]{0,20}|\d{4}-\d\d-\d\d|[\d.]{1,8} [KMGTP]iB`)
})

func appendWords(parts []span, text string) []span {
	done := 0
	for _, at := range unbroken().FindAllStringIndex(text, -1) {
		parts, done = append(parts, span{Text: text[done:at[0]]}, span{Text: text[at[0]:at[1]], IsWhole: true}), at[1]
	}
	return append(parts, span{Text: text[done:]})
}
