package cli

import (
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/term"
	"github.com/sfit-hpc/sfit/internal/ui/catalog"
	"github.com/sfit-hpc/sfit/internal/view"
)

// addQuestions makes a command of each question, under the one that its first word names.
func addQuestions(a *program, root *cobra.Command) {
	questions := slices.DeleteFunc(catalog.All(), func(q *catalog.Question) bool { return q.Command == "" })
	slices.SortFunc(questions, func(a, b *catalog.Question) int { return strings.Compare(a.Command, b.Command) })
	for _, q := range questions {
		words, parent := strings.Fields(q.Command), root
		for _, cmd := range root.Commands() {
			if len(words) > 1 && cmd.Name() == words[0] {
				parent = cmd
			}
		}
		parent.AddCommand(commandOf(a, q))
	}
}

func commandOf(a *program, q *catalog.Question) *cobra.Command {
	form, words := catalog.NewForm(), strings.Fields(q.Command)
	ask := q.Define(form)
	cmd := &cobra.Command{
		Use: doc.Words(" ", words[len(words)-1], q.Arguments), Aliases: q.Aliases, GroupID: string(q.Group),
		Short: q.Short, Long: q.Long, Example: q.Example, Args: cobra.ArbitraryArgs,
	}
	if form.Help != nil {
		cmd.Long += "\n\n" + form.Help()
	}
	addForm(cmd, form)
	var output outputFlags
	output.add(cmd, !q.NoCSV)
	if q.OnlyHTML {
		cmd.Flags().Lookup("json").Hidden, cmd.Flags().Lookup("csv").Hidden = true, true
	}
	if q.ReadsFiles {
		a.addFrom(cmd)
	}
	if q.TakesSbatchOptions {
		takeSbatchOptions(cmd)
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		form.Args = args
		if q.TakesSbatchOptions {
			if form.Sbatch, err = sbatchLineOf(cmd, args); err != nil {
				return err
			}
		}
		form.Layout.ForPrograms, form.Layout.AsCSV = output.json || output.csv, output.csv
		form.Layout.OnTerminal = a.out.Width > 0 && output == outputFlags{}
		if err := form.Check(); err != nil {
			return err
		}
		if len(args) > 0 && q.Arguments == "" && (output.csv || output.json) {
			return app.Invalidf("`%s` prints its answer: to write a file, put > before %q", cmd.CommandPath(), args[0])
		} else if len(args) > 0 && q.Arguments == "" {
			return app.Invalidf("`%s` takes only flags: leave out %q", cmd.CommandPath(), args[0])
		}
		if q.OnlyHTML && output.html == "" {
			return cmd.Help()
		}
		if err := a.checkOutput(string(output.html)); err != nil {
			return err
		}
		if q.MostGarbage > 0 {
			defer collectEarly(q.MostGarbage)()
		}
		forms, err := ask(cmd.Context(), a.Session)
		if err != nil {
			return err
		}
		if forms.Live != nil {
			return forms.Live(cmd.Context(), a.showAtOnce)
		}
		return a.show(forms, output)
	}
	return cmd
}

func addForm(cmd *cobra.Command, form *catalog.Form) {
	cmd.Flags().AddFlagSet(form.FlagSet)
	cmd.Flags().AddFlagSet(form.Local)
}

// outputFlags choose an answer's form. With none, it is text for people.
type outputFlags struct {
	json, csv bool
	html      htmlFile
}

func (o *outputFlags) add(cmd *cobra.Command, hasCSV bool) {
	cmd.Flags().Var(&o.html, "html", "write one self-contained page to this `file`")
	o.addData(cmd, hasCSV)
}

// addData offers only the forms for programs.
func (o *outputFlags) addData(cmd *cobra.Command, hasCSV bool) {
	flags := cmd.Flags()
	flags.BoolVar(&o.json, "json", false, "print JSON")
	if hasCSV {
		flags.BoolVar(&o.csv, "csv", false, "print CSV, with the same names as the JSON")
	}
	catalog.Exclusive(flags, "json", "csv", "html")
}

func (a *program) showAtOnce(d *doc.Document) error {
	term.Draw(a.out, d)
	return a.out.Flush()
}

// show writes an answer in the form that was chosen, and returns its outcome as an exit code.
func (a *program) show(forms view.Forms, output outputFlags) (err error) {
	if forms.Note != "" {
		a.Notes.Add(forms.Note)
	}
	switch {
	case output.json && forms.JSON == nil, output.csv && forms.CSV == nil:
		return app.Invalidf("this answer has no such form: leave out --json and --csv, or try the other")
	case output.json:
		err = forms.WriteJSON(a.out, a.beside())
	case output.csv:
		for _, remark := range forms.Remarks {
			a.Notes.Add(remark)
		}
		err = forms.CSV(a.out)
	case output.html != "":
		err = a.savePage(output.html, forms)
	default:
		term.Draw(a.out, a.textOf(forms))
	}
	if err != nil || forms.Outcome == view.Done {
		return err
	}
	return exitCode(map[view.Outcome]int{view.Failed: exitFailed, view.ConditionHolds: exitCondition}[forms.Outcome])
}

// textOf returns an answer's document, which has its details only with --verbose.
func (a *program) textOf(forms view.Forms) *doc.Document {
	if a.choice.Verbose {
		return forms.Doc()
	}
	return forms.Brief()
}

// collectEarly spends time to keep a login node's memory for others, until the returned function is called.
func collectEarly(mostGarbage units.Ratio) (restore func()) {
	before := debug.SetGCPercent(int(100 * mostGarbage))
	return func() { debug.SetGCPercent(before) }
}
