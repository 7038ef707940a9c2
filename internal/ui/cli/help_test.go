package cli_test

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sfit-hpc/sfit/internal/output/screen"
	"github.com/sfit-hpc/sfit/internal/ui/cli"
	"github.com/sfit-hpc/sfit/internal/ui/cli/clitest"
)

func everyCommand(cmd *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{cmd}
	for _, sub := range cmd.Commands() {
		if !sub.Hidden {
			all = append(all, everyCommand(sub)...)
		}
	}
	return all
}

func TestEveryHelpHasAnExampleAndFitsATerminal(t *testing.T) {
	for _, cmd := range everyCommand(cli.Commands()) {
		help := clitest.Run(append(strings.Fields(cmd.CommandPath())[1:], "--help")...).Stdout
		if !strings.Contains(help, "Examples:") {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
		for line := range strings.SplitSeq(help, "\n") {
			if screen.Plain(line).Width() > 80 {
				t.Errorf("%s: too wide: %s", cmd.CommandPath(), line)
			}
		}
	}
}

// seff and mail keep the flags of the programs that they replace.
func TestALetterMeansOneFlagEverywhere(t *testing.T) {
	nameOf, letterOf := map[string]string{}, map[string]string{}
	for _, cmd := range everyCommand(cli.Commands()) {
		if cmd.Name() == "seff" || cmd.Name() == "mail" {
			continue
		}
		cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
			if f.Name == "node" { // released for ps and the log, where it selects no jobs, and means --nodelist
				return
			}
			name, letterTaken := nameOf[f.Shorthand]
			letter, nameTaken := letterOf[f.Name]
			if f.Shorthand != "" && letterTaken && name != f.Name || nameTaken && letter != f.Shorthand {
				t.Errorf("%s has -%s, --%s; elsewhere it is -%[2]s, --%[4]s and -%[5]s, --%[3]s", cmd.CommandPath(), f.Shorthand, f.Name, name, letter)
			}
			nameOf[f.Shorthand], letterOf[f.Name] = f.Name, f.Shorthand
		})
	}
}
