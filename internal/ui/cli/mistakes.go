package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/source/config"
)

// checkFirstWord answers a first argument that is neither a command nor a job id with what was probably meant.
func checkFirstWord(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	word := args[0]
	if _, err := job.ParseRef(word); err == nil || word != "" && word[0] >= '0' && word[0] <= '9' {
		return nil // the report says what is wrong with an id
	}
	meant := "`sfit --help` lists the commands, and `sfit advise NAME` takes a job's name or script"
	if similar := root.SuggestionsFor(word); len(similar) > 0 && !strings.ContainsAny(word, "./") {
		meant = "did you mean `sfit " + strings.Join(similar, "` or `sfit ") + "`?"
	} else if word == "version" {
		meant = "write `sfit --version`"
	} else if word == "config" || word == "settings" {
		meant = "settings go into ~/.config/sfit/config.toml, or for the whole site into " + config.SitePath
	}
	return app.Invalidf("%q is neither a command nor a job id: %s", word, meant)
}

// explainFlag knows the flags that people bring along from Slurm's commands.
func explainFlag(cmd *cobra.Command, err error) error {
	unknown, isUnknown := errors.AsType[*pflag.NotExistError](err)
	if !isUnknown {
		return err
	}
	name, hint := unknown.GetSpecifiedName(), "see `"+cmd.CommandPath()+" --help`"
	typed := "--" + name
	if unknown.GetSpecifiedShortnames() != "" {
		typed = "-" + name
	}
	jobs, _, findErr := cmd.Root().Find([]string{"jobs"})
	switch {
	case typed == "-j" || typed == "--job" || typed == "--jobs":
		hint = "a job id needs no flag, as in `sfit 123`"
	case typed == "--me":
		hint = "leave it out, or name yourself with -u"
	case !cmd.HasParent() && findErr == nil &&
		(jobs.Flags().Lookup(name) != nil || len(name) == 1 && jobs.Flags().ShorthandLookup(name) != nil):
		hint = "write `sfit jobs " + typed + " ...`"
	}
	return fmt.Errorf("unknown flag %s: %s", typed, hint)
}

// acceptSynonyms lets --by and --group-by stand for each other.
func acceptSynonyms(cmd *cobra.Command) {
	for name, synonym := range map[string]string{"by": "group-by", "group-by": "by"} {
		if cmd.Flags().Lookup(name) != nil {
			cmd.Flags().SetNormalizeFunc(func(_ *pflag.FlagSet, typed string) pflag.NormalizedName {
				if typed == synonym {
					return pflag.NormalizedName(name)
				}
				return pflag.NormalizedName(typed)
			})
			break
		}
	}
	for _, sub := range cmd.Commands() {
		acceptSynonyms(sub)
	}
}
