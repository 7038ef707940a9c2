package sbatch

import (
	"errors"
	"path"
	"slices"
	"strings"
	"unicode"
)

// Line is what follows "sbatch" on a command line. Script is empty with --wrap, and for one on standard input.
type Line struct {
	Options   []Option
	Script    string
	Arguments []string
}

// Word writes an option as one word of a command line.
func (o Option) Word() string {
	spec, isKnown := Lookup(o.Name)
	switch {
	case len(o.Name) == 1:
		return "-" + o.Name + o.Value
	case o.Value == "" && (!isKnown || spec.Argument != NeedsValue):
		return "--" + o.Name
	}
	return o.String()
}

// Plain returns options without their places.
func Plain(given []Given) []Option {
	options := make([]Option, len(given))
	for i := range given {
		options[i] = given[i].Option
	}
	return options
}

// Words returns sbatch's arguments.
func (l Line) Words() []string {
	var words []string
	for _, option := range l.Options {
		words = append(words, option.Word())
	}
	switch {
	case strings.HasPrefix(l.Script, "-"):
		words = append(words, "./"+l.Script)
	case l.Script != "":
		words = append(words, l.Script)
	}
	return append(words, l.Arguments...)
}

// Has reports whether the line gives any of some options.
func (l Line) Has(names ...string) bool {
	return slices.ContainsFunc(l.Options, func(o Option) bool { return slices.Contains(names, o.Name) })
}

// Value returns the value that the line gives an option, or "".
func (l Line) Value(name string) (value string) {
	for _, option := range l.Options {
		if option.Name == name {
			value = option.Value
		}
	}
	return value
}

// Without returns the line less some options.
func (l Line) Without(names ...string) Line {
	l.Options = slices.DeleteFunc(slices.Clone(l.Options), func(o Option) bool { return slices.Contains(names, o.Name) })
	return l
}

// With returns the line with more options, each in the place of any that it would override or clash with.
func (l Line) With(options ...Option) Line {
	for _, option := range options {
		l = l.Without(Rivals(option.Name)...)
		l.Options = append(l.Options, option)
	}
	return l
}

// Rivals returns the options that set the same thing as one, and that one too.
func Rivals(name string) []string {
	if memory := []string{Mem, MemPerCPU, MemPerGPU}; slices.Contains(memory, name) {
		return memory
	}
	return []string{name}
}

// The ways in which a recorded line cannot be run again.
var (
	ErrNotSbatch = errors.New("it was not submitted with sbatch")
	ErrUnquoted  = errors.New("its command line was recorded without quotes, and can be read in two ways")
)

// RecordedWords splits a job's SubmitLine, from which Slurm has dropped the quotes. A name or a comment is one word
// again if it is among the values that the job's record has whole.
func RecordedWords(recorded string, wholeValues ...string) []string {
	words := strings.Fields(recorded)
	if !slices.ContainsFunc(wholeValues, func(value string) bool { return strings.ContainsFunc(value, unicode.IsSpace) }) {
		return words
	}
	for at := 1; at < len(words) && isOption(words[at]) && words[at] != "--"; at++ {
		given, _ := parse(specsOf(words[0]), words[at:min(at+2, len(words))])
		given = slices.DeleteFunc(given, func(g Given) bool { return g.FirstWord > 0 })
		last := given[len(given)-1]
		at += last.Word
		switch last.Name {
		case Wrap:
			return words
		case JobName, Comment:
			text, count := restOfValue(last.Value, words[at+1:], wholeValues)
			words = slices.Replace(words, at, at+1+count, words[at]+text)
		}
	}
	return words
}

// restOfValue returns what the words after a value's first one add to it, and how many they are.
func restOfValue(first string, after, wholeValues []string) (text string, count int) {
	for _, whole := range wholeValues {
		parts := strings.Fields(whole)
		if more := len(parts) - 1; more > 0 && more <= len(after) && parts[0] == first &&
			slices.Equal(parts[1:], after[:more]) {
			_, text, _ = strings.Cut(whole, first)
			return text, more
		}
	}
	return "", 0
}

func specsOf(command string) []Spec {
	if path.Base(command) == "sbatch" {
		return Specs
	}
	return launcherSpecs
}

// RestoreLine reads a job's SubmitLine as RecordedWords does. The script's arguments are taken to have no spaces.
func RestoreLine(recorded string, wholeValues ...string) (Line, error) {
	words := RecordedWords(recorded, wholeValues...)
	if len(words) == 0 || path.Base(words[0]) != "sbatch" {
		return Line{}, ErrNotSbatch
	}
	given, rest := Parse(words[1:])
	if at := slices.IndexFunc(given, func(g Given) bool { return g.Name == Wrap }); at >= 0 {
		command, err := restoreWrap(recorded, given[at].Value, words[given[at].Word+2:])
		return Line{Options: append(Plain(given[:at]), Option{Wrap, command})}, err
	}
	line := Line{Options: Plain(given)}
	if len(rest) > 0 {
		line.Script, line.Arguments = rest[0], rest[1:]
	}
	return line, nil
}

// restoreWrap takes the rest of the line for the command, with its own spaces and line ends, unless that may end
// in options of sbatch.
func restoreWrap(recorded, first string, after []string) (string, error) {
	for at := range after {
		tail, rest := Parse(after[at:])
		if len(rest) == 0 && len(tail) > 0 && !slices.ContainsFunc(tail, func(g Given) bool { return g.IsUnknown }) {
			return "", ErrUnquoted
		}
	}
	end := len(recorded)
	for _, word := range slices.Backward(append([]string{first}, after...)) {
		end = strings.LastIndex(recorded[:end], word)
	}
	return recorded[end:], nil
}
