package sbatch

import (
	"errors"
	"path"
	"slices"
	"strings"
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

// RestoreLine reads a job's SubmitLine, from which Slurm has dropped the quotes. Values that the job's record has
// whole, such as its name, are put together again. The script's arguments are taken to have no spaces.
func RestoreLine(recorded string, wholeValues ...string) (Line, error) {
	words := strings.Fields(recorded)
	if len(words) == 0 || path.Base(words[0]) != "sbatch" {
		return Line{}, ErrNotSbatch
	}
	var line Line
	for words = words[1:]; len(words) > 0 && isOption(words[0]); {
		if words[0] == "--" {
			words = words[1:]
			break
		}
		given, _ := Parse(words[:min(2, len(words))])
		given = slices.DeleteFunc(given, func(g Given) bool { return g.FirstWord > 0 })
		last := &given[len(given)-1]
		words = words[last.Word+1:]
		switch last.Name {
		case Wrap:
			command, err := restoreWrap(recorded, last.Value, words)
			line.Options = append(append(line.Options, Plain(given[:len(given)-1])...), Option{Wrap, command})
			return line, err
		case JobName, Comment:
			last.Value, words = rejoin(last.Value, words, wholeValues)
		}
		line.Options = append(line.Options, Plain(given)...)
	}
	if len(words) > 0 {
		line.Script, line.Arguments = words[0], words[1:]
	}
	return line, nil
}

func rejoin(first string, after, wholeValues []string) (value string, rest []string) {
	for _, whole := range wholeValues {
		parts := strings.Fields(whole)
		if more := len(parts) - 1; more > 0 && more <= len(after) && parts[0] == first &&
			slices.Equal(parts[1:], after[:more]) {
			return whole, after[more:]
		}
	}
	return first, after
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
