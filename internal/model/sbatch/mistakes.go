package sbatch

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/agext/levenshtein"

	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Code names a kind of mistake. It appears in JSON.
type Code string

// The mistakes that show without a cluster.
const (
	NoShebang        Code = "no_shebang"
	ByteOrderMark    Code = "byte_order_mark"
	DOSLineEnds      Code = "dos_line_ends"
	AfterCommand     Code = "directive_after_command"
	BadDirective     Code = "malformed_directive"
	OpenQuote        Code = "open_quote"
	StrayWord        Code = "stray_word"
	SpacedEquals     Code = "spaced_equals"
	WrongDash        Code = "wrong_dash"
	SingleDash       Code = "single_dash"
	Misspelt         Code = "misspelt_option"
	UnknownOption    Code = "unknown_option"
	BadValue         Code = "bad_value"
	ShellVariable    Code = "shell_variable"
	MemoryFraction   Code = "memory_fraction"
	MemoryUnit       Code = "memory_without_unit"
	ConflictingPair  Code = "conflicting_options"
	NoOutputFolder   Code = "no_output_folder"
	NoWorkingFolder  Code = "no_working_folder"
	OutputIsAFolder  Code = "output_is_a_folder"
	OutputUnwritable Code = "output_not_writable"
)

// Mistake is something that sbatch will read otherwise than the author meant.
type Mistake struct {
	Code Code
	// Line is 0 for the command line, and for the request as a whole.
	Line int
	// Written is the text at fault, and Fix what to write instead, if that is clear.
	Written, Fix string
	// Other is the option that it clashes with.
	Other Given
}

// Word is one word of a command line or of a script's directives.
type Word struct {
	Text string
	Line int
}

// Review reads options, and reads on after a mistake. It leaves out the options that it cannot understand.
func Review(words []Word) (options []Given, mistakes []Mistake) {
	for len(words) > 0 {
		given, taken, mistake := reviewNext(words)
		if mistake.Code != "" {
			mistake.Line = words[0].Line
			mistakes = append(mistakes, mistake)
		}
		for _, option := range given {
			option.Line = words[0].Line
			options = append(options, option)
		}
		words = words[taken:]
	}
	for _, clash := range Conflicts(options) {
		mistakes = append(mistakes,
			Mistake{Code: ConflictingPair, Line: clash.Later.Line, Written: clash.Later.String(), Other: clash.Earlier})
	}
	return options, mistakes
}

// reviewNext reads the option that starts the words. A mistake takes with it the words up to the line's next option.
func reviewNext(words []Word) (options []Given, taken int, mistake Mistake) {
	phrase := []string{words[0].Text}
	for _, word := range words[1:] {
		if word.Line != words[0].Line || isOption(word.Text) {
			break
		}
		phrase = append(phrase, word.Text)
	}
	mistake = misshapen(phrase)
	if mistake.Code != "" {
		return nil, len(phrase), mistake
	}
	options, wantsValue := parseWord(Specs, phrase[0])
	last := &options[len(options)-1]
	taken = 1
	if wantsValue && len(words) > 1 && (!last.IsUnknown || len(phrase) > 1) {
		last.Value, taken = words[1].Text, 2
	}
	if last.IsUnknown {
		return nil, taken, unknown(phrase[0], last.Name)
	}
	mistake = wrongValue(last.Option)
	if wantsValue && taken == 1 {
		mistake = Mistake{Code: BadValue, Written: phrase[0]}
	}
	return options, taken, mistake
}

func misshapen(phrase []string) Mistake {
	first, written := phrase[0], strings.Join(phrase, " ")
	bare := strings.TrimLeft(first, "-\u2010\u2011\u2012\u2013\u2014\u2212")
	name, _, _ := strings.Cut(bare, "=")
	isLong := slices.ContainsFunc(Specs, func(spec Spec) bool { return spec.Name == name })
	switch dashes := strings.TrimSuffix(first, bare); {
	case strings.Trim(dashes, "-") != "" && isLong:
		return Mistake{Code: WrongDash, Written: first, Fix: "--" + bare}
	case strings.Trim(dashes, "-") != "":
		return Mistake{Code: WrongDash, Written: first, Fix: "-" + bare}
	case dashes == "" || bare == "":
		return Mistake{Code: StrayWord, Written: written}
	case dashes == "-" && isLong:
		return Mistake{Code: SingleDash, Written: first, Fix: "-" + first}
	case len(phrase) > 1 && isLong && (strings.HasPrefix(phrase[1], "=") && name == bare || bare == name+"="):
		return Mistake{Code: SpacedEquals, Written: written, Fix: strings.Join(phrase, "")}
	}
	return Mistake{}
}

// unknown takes a name that is close to one of sbatch's for a misspelling. Any other may be a plugin's.
func unknown(written, name string) Mistake {
	mistake := Mistake{Code: UnknownOption, Written: written}
	tidy := strings.ToLower(strings.ReplaceAll(name, "_", "-"))
	best := min(len(name)/3, 2) + 1
	for _, spec := range Specs {
		distance := levenshtein.Distance(tidy, spec.Name, nil)
		if spec.Name == foreignNames[tidy] {
			distance = 0
		}
		if distance < best {
			best, mistake.Code, mistake.Fix = distance, Misspelt, strings.Replace(written, name, spec.Name, 1)
		}
	}
	return mistake
}

// foreignNames are what people guess, or bring from other schedulers.
var foreignNames = map[string]string{
	"memory": Mem, "walltime": Time, "timelimit": Time, "time-limit": Time, "queue": Partition, "name": JobName,
	"cpus": CPUsPerTask, "ncpus": CPUsPerTask, "tasks": Tasks, "workdir": "chdir", "email": "mail-user", "gpu": GPUs,
}

func wrongValue(option Option) Mistake {
	// Without a unit, so little is surely meant as gigabytes. Small jobs do ask for 100, 200 or 500 megabytes.
	const leastMeant = 100
	var probe Request
	err := probe.Set(option)
	mistake, size := Mistake{Written: option.String()}, probe.Memory.Or(0)
	hasNoUnit := strings.Trim(option.Value, "0123456789") == ""
	switch {
	case hasVariable(option):
		mistake.Code = ShellVariable
	case err != nil:
		mistake.Code, mistake.Fix = BadValue, clockFor(option)
	case size > 0 && strings.Contains(option.Value, "."):
		mistake.Code, mistake.Fix = MemoryFraction, Option{option.Name, size.Slurm()}.String()
	case size > 0 && size < leastMeant*units.MiB && hasNoUnit:
		mistake.Code, mistake.Fix = MemoryUnit, option.String()+"G"
	}
	return mistake
}

func hasVariable(option Option) bool {
	isFreeText := slices.Contains([]string{Wrap, Comment, "export", "extra"}, option.Name)
	return !isFreeText && strings.Contains(option.Value, "$") &&
		regexp.MustCompile(`\$[{(A-Za-z_0-9]`).MatchString(option.Value)
}

// clockFor rewrites a time such as 2h or 90m.
func clockFor(option Option) string {
	length, err := time.ParseDuration(option.Value)
	if err != nil || length <= 0 || option.Name != Time && option.Name != TimeMin {
		return ""
	}
	return Option{option.Name, units.FormatClock(length)}.String()
}

// Last returns the option of a name that counts, which is the last one given.
func Last(options []Given, name string) (Given, bool) {
	for _, given := range slices.Backward(options) {
		if given.Name == name {
			return given, true
		}
	}
	return Given{}, false
}

// ValueOf returns the value that counts for an option, or "".
func ValueOf(options []Given, name string) string {
	given, _ := Last(options, name)
	return given.Value
}

// IsRefused reports whether every sbatch refuses such a mistake.
func (c Code) IsRefused() bool {
	return slices.Contains([]Code{
		NoShebang, ByteOrderMark, DOSLineEnds, OpenQuote, StrayWord, SpacedEquals, WrongDash, SingleDash, Misspelt,
		BadValue, MemoryFraction, ConflictingPair,
	}, c)
}
