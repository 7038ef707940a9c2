package cli

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/model/sbatch"
	"github.com/sfit-hpc/sfit/internal/ui/catalog"
)

// sbatchWord is the hidden flag that carries each word of sbatch's options past cobra.
const sbatchWord = "sbatch-word"

// takeSbatchOptions lets a command take sbatch's options beside its own flags, which win where a name is both's.
// Its RunE gets them from sbatchLineOf.
func takeSbatchOptions(cmd *cobra.Command) {
	cmd.Flags().StringArray(sbatchWord, nil, "")
	cmd.Flags().Lookup(sbatchWord).Hidden = true
	cmd.FParseErrWhitelist.UnknownFlags = true // completion sees the words as they were typed
}

// sbatchLineOf reads `SCRIPT [sbatch options] [-- script arguments]`.
func sbatchLineOf(cmd *cobra.Command, args []string) (line catalog.SbatchLine, err error) {
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		args, line.Arguments = args[:dash], args[dash:]
	}
	switch {
	case len(args) == 0:
		return line, app.Invalidf("name a batch script: write `%s job.sh`", cmd.CommandPath())
	case len(args) > 1:
		return line, app.Invalidf("%q is no option of sbatch: a script's own arguments go after --, as in `%s %s -- %[1]s`",
			args[1], cmd.CommandPath(), args[0])
	}
	line.Script = args[0]
	if words, isList := cmd.Flags().Lookup(sbatchWord).Value.(pflag.SliceValue); isList {
		line.Options = words.GetSlice()
	}
	return line, nil
}

// wrapSbatchOptions puts each word that is sbatch's into the hidden flag, for a command that takes them.
func wrapSbatchOptions(root *cobra.Command, args []string) []string {
	cmd, _, err := root.Find(args)
	if err != nil || cmd.Flags().Lookup(sbatchWord) == nil {
		return args
	}
	cmd.InitDefaultHelpFlag()
	var wrapped []string
	for plainWords := 0; len(args) > 0 && args[0] != "--"; {
		count, isSbatch := 1, false
		switch word, own := args[0], ownFlag(cmd, args[0]); {
		case len(word) < 2 || word[0] != '-':
			plainWords++
		case own == nil:
			count, isSbatch = sbatchWords(args, plainWords > 1), true
		case own.NoOptDefVal == "" && (word == "--"+own.Name || word == "-"+own.Shorthand):
			count = min(2, len(args))
		}
		for _, word := range args[:count] {
			if isSbatch {
				word = "--" + sbatchWord + "=" + word
			}
			wrapped = append(wrapped, word)
		}
		args = args[count:]
	}
	return append(wrapped, args...)
}

func ownFlag(cmd *cobra.Command, word string) *pflag.Flag {
	if long, isLong := strings.CutPrefix(word, "--"); isLong {
		name, _, _ := strings.Cut(long, "=")
		return cmd.Flags().Lookup(name)
	}
	if len(word) == 2 && word[0] == '-' || strings.HasPrefix(word, "-M") {
		return cmd.Flags().ShorthandLookup(word[1:2])
	}
	return nil
}

// sbatchWords counts the words of the first option. A plugin's option may be a switch, so it cannot take the script.
func sbatchWords(args []string, isAfterScript bool) int {
	options, _ := sbatch.Parse(args[:min(2, len(args))])
	for _, given := range options {
		if given.FirstWord == 0 && given.Word == 1 && (isAfterScript || !given.IsUnknown) {
			return 2
		}
	}
	return 1
}
