package catalog

import (
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/view"
)

// Form is a question's options. Each is declared once, and is both a flag and a query parameter.
type Form struct {
	*pflag.FlagSet
	// Local has the options that only the command line offers, such as those that name a file or wait.
	Local *pflag.FlagSet
	// Controls are the options that a page shows.
	Controls []Control
	// Help is added to the question's own.
	Help func() string

	// Args, Sbatch and Layout are filled in with the options.
	Args   []string
	Sbatch SbatchLine
	Layout view.Layout

	checks   []func() error
	compares bool
}

// Control is an option on a page. With Choices it is a menu, whose first entry stands for none.
type Control struct {
	Option, Label, Hint string
	Choices             []string
	// IsSwitch is for an option that is on or off.
	IsSwitch bool
}

// NewForm returns a form with no options.
func NewForm() *Form {
	newSet := func() *pflag.FlagSet { return pflag.NewFlagSet("", pflag.ContinueOnError) }
	return &Form{FlagSet: newSet(), Local: newSet()}
}

// Check refuses a wrong layout, before any slow work.
func (f *Form) Check() error {
	for _, check := range f.checks {
		if err := check(); err != nil {
			return err
		}
	}
	return nil
}

// Menu shows an option on the page, as a choice.
func (f *Form) Menu(option, label string, choices ...string) {
	f.Controls = append(f.Controls, Control{Option: option, Label: label, Choices: choices})
}

// Owners declares the options that choose whose jobs are meant.
func (f *Form) Owners(s *app.Selection) {
	f.StringSliceVarP(&s.Users, "user", "u", nil, "only these `users`")
	f.BoolVarP(&s.All, "all", "a", false, "everyone's jobs, as far as you may see them")
	f.StringSliceVarP(&s.Accounts, "account", "A", nil, "only these `accounts`, with all their users")
	f.StringSliceVarP(&s.Partitions, "partition", "p", nil, "only these `partitions`")
	f.StringSliceVarP(&s.QOSs, "qos", "q", nil, "only these QOS `names`")
	f.StringVar(&s.Name, "name", "", "only jobs whose name fits this `pattern`, such as 'align*'")
	f.StringVarP(&s.Nodes, "nodelist", "w", "", "only jobs on any of these `nodes`, such as 'cn[01-04]'")
	Exclusive(f.FlagSet, "user", "all")
	f.Controls = append(f.Controls, Control{Option: "user", Label: "User"},
		Control{Option: "account", Label: "Account"}, Control{Option: "partition", Label: "Partition"})
}

// States declares --state.
func (f *Form) States(s *app.Selection) {
	f.StringSliceVarP(&s.States, "state", "s", nil, "only these `states`, such as failed,timeout")
}

// Dates declares the options that choose a time by its ends.
func (f *Form) Dates(when *app.When) {
	f.StringVarP(&when.Since, "since", "S", "", "from this `date`: 2026-03-01, 7d, 12h, yesterday")
	f.StringVarP(&when.Until, "until", "E", "", "up to this `date` (a day means its start)")
	f.StringVar(&when.Month, "month", "", "only this `month`, such as 2026-03")
	f.StringVar(&when.Quarter, "quarter", "", "only this `quarter`, such as 2026-Q1")
	f.StringVar(&when.Year, "year", "", "only this `year`, such as 2026")
	Exclusive(f.FlagSet, "month", "quarter", "year")
	for _, whole := range []string{"month", "quarter", "year"} {
		Exclusive(f.FlagSet, whole, "since")
		Exclusive(f.FlagSet, whole, "until")
	}
}

// Period is Dates, and also a time by its name.
func (f *Form) Period(when *app.When) {
	f.Dates(when)
	f.StringVar(&when.Period, "period", "", "a `period` of whole days: 7d, 30d, 90d, last-month or 12m")
	for _, date := range []string{"since", "until", "month", "quarter", "year"} {
		Exclusive(f.FlagSet, "period", date)
	}
}

// Selection declares every option that chooses past jobs.
func (f *Form) Selection(s *app.Selection) {
	f.Owners(s)
	f.States(s)
	f.Period(&s.When)
}

// Columns declares --columns and --sort over the fields of the answer's main table. Where other options decide some of
// those, widen adds all that it may have.
func Columns[T any](f *Form, fields field.Table[T], widen ...func(field.Table[T]) field.Table[T]) {
	f.StringSliceVarP(&f.Layout.Columns, "columns", "o", nil, "the `columns` to show, in order")
	f.StringSliceVar(&f.Layout.Sort, "sort", nil, "sort by `columns`; -name puts the highest first")
	f.Help = func() string {
		return "Columns, for --columns and --sort (the longer name is the one in JSON and CSV):\n" + fields.Help()
	}
	f.checks = append(f.checks, func() error {
		all := fields
		for _, more := range widen {
			all = more(all)
		}
		if f.compares {
			all = view.WithPrevious(all)
		}
		_, _, err := view.Arrange(f.Layout, all, nil, nil)
		return err
	})
}

// NoArguments refuses any. The hint says what was probably meant, with %[1]s for them.
func (f *Form) NoArguments(hint string) {
	f.checks = append(f.checks, func() error {
		if len(f.Args) > 0 {
			return app.Invalidf(hint, strings.Join(f.Args, " "))
		}
		return nil
	})
}

const excludes = "excludes"

// Exclusive marks options of which only one may be given. Only the first of each pair need be in the set.
func Exclusive(flags *pflag.FlagSet, names ...string) {
	for i, name := range names {
		if flag := flags.Lookup(name); flag != nil {
			if flag.Annotations == nil {
				flag.Annotations = map[string][]string{}
			}
			flag.Annotations[excludes] = slices.Concat(flag.Annotations[excludes], names[:i], names[i+1:])
		}
	}
}

// Rival returns an option that was given, and that excludes the named one, or "".
func Rival(flags *pflag.FlagSet, name string) string {
	rivals := flags.Lookup(name).Annotations[excludes]
	if at := slices.IndexFunc(rivals, flags.Changed); at >= 0 {
		return rivals[at]
	}
	return ""
}

// CheckExclusive refuses options that exclude each other. The prefix is how the asker writes one.
func CheckExclusive(flags *pflag.FlagSet, prefix string) (err error) {
	flags.VisitAll(func(flag *pflag.Flag) {
		if rival := Rival(flags, flag.Name); flag.Changed && rival != "" && err == nil {
			err = app.Invalidf("%s and %s cannot be used together: give one", prefix+flag.Name, prefix+rival)
		}
	})
	return err
}
