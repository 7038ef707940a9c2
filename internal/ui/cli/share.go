package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sfit-hpc/sfit/internal/analysis/share"
	"github.com/sfit-hpc/sfit/internal/app/scheduler"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/ui/catalog"
	"github.com/sfit-hpc/sfit/internal/view"
)

func init() { register(newShareCommand) }

type shareOptions struct {
	users, accounts []string
	reverse, tree   bool
	layout          layout
	format          format
}

func newShareCommand(a *program) *cobra.Command {
	var options shareOptions
	cmd := &cobra.Command{
		Use:     "share [USER]",
		GroupID: groupQueue,
		Short:   "Who is served first, and why",
		Long: `Users by fairshare, the one served last first. For one user: why the fairshare
is what it is, and how it recovers.

Columns, for --columns and --sort (the longer name is the one in JSON and CSV):
` + view.FairshareFields.Help(),
		Example: `  sfit share --demo
  sfit share --tree -A life --demo
  sfit share -u ana --demo`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			options.users = append(options.users, args...)
			return options.run(cmd.Context(), a)
		},
	}
	flags := cmd.Flags()
	flags.StringSliceVarP(&options.users, "user", "u", nil, "only these `users`; one is explained")
	flags.BoolP("all", "a", false, "everyone that you may see, which is the default")
	flags.StringSliceVarP(&options.accounts, "account", "A", nil, "only these `accounts`, and those below them")
	flags.BoolVarP(&options.reverse, "reverse", "r", false, "put those served first at the top")
	flags.BoolVar(&options.tree, "tree", false, "show the accounts too, as a tree")
	options.layout.add(cmd)
	options.format.add(cmd)
	catalog.Exclusive(cmd.Flags(), "user", "all")
	catalog.Exclusive(cmd.Flags(), "sort", "tree")
	catalog.Exclusive(cmd.Flags(), "sort", "reverse")
	return cmd
}

func (o *shareOptions) run(ctx context.Context, a *program) error {
	if _, err := arrange(o.layout, view.FairshareFields, nil, nil); err != nil {
		return err
	}
	done := a.Working("Reading fairshare")
	shares, err := a.schedulerWithoutBudgets(ctx).Shares(ctx)
	if done(); err != nil {
		return err
	}
	rows, err := o.choose(shares)
	if err != nil {
		return err
	}
	var explanations []share.Explanation
	for _, row := range rows {
		if len(o.users) == 1 && row.User != "" {
			explanations = append(explanations, share.Explain(row, shares.Ranked, &shares.Facts, a.Now()))
		}
	}
	columns := view.FairshareFields
	if !o.format.json && !o.format.csv {
		columns = view.FairshareColumns(rows, o.tree)
	}
	switch columns, err = arrange(o.layout, view.FairshareFields, columns, rows); {
	case err != nil:
		return err
	case o.format.csv:
		return columns.WriteCSV(a.out, rows)
	case o.format.json:
		return a.writeJSON(field.Named("rows", columns.List(rows)), field.Named("explanations", field.List(explanations, view.FairshareExplanationJSON)))
	case len(explanations) == 0 || len(o.layout.columns) > 0:
		view.Fairshare(a.out, o.title(a), columns, rows, share.IsFairTree(&shares.Facts))
		return nil
	}
	for i, explanation := range explanations {
		if i > 0 {
			a.out.Line()
			a.out.Line()
		}
		view.FairshareOfUser(a.out, explanation)
	}
	return nil
}

// choose refuses a name that selects nobody, since a misspelt one would otherwise go unnoticed.
func (o *shareOptions) choose(shares scheduler.Shares) ([]*sched.Shareholder, error) {
	hint := "`sfit share --tree` lists those that you may see"
	for i, account := range o.accounts {
		if o.accounts[i] = strings.ToLower(account); !slices.ContainsFunc(shares.Tree, func(r *sched.Shareholder) bool { return r.Account == o.accounts[i] }) {
			return nil, fmt.Errorf("there is no account %q: %s", account, hint)
		}
	}
	isWanted := func(r *sched.Shareholder) bool {
		return (len(o.users) == 0 || slices.Contains(o.users, r.User)) && (len(o.accounts) == 0 || r.IsUnder(o.accounts))
	}
	rows := slices.DeleteFunc(share.Users(shares.Tree), func(r *sched.Shareholder) bool { return !isWanted(r) })
	for _, user := range o.users {
		if !slices.ContainsFunc(rows, func(r *sched.Shareholder) bool { return r.User == user }) {
			return nil, fmt.Errorf("no share of user %q was found: %s", user, hint)
		}
	}
	switch {
	case len(shares.Tree) == 0:
		return nil, errors.New("sshare lists nobody: this cluster may keep no accounts, so ask your administrator")
	case o.tree:
		return share.Walk(shares.Tree, isWanted, o.reverse), nil
	case o.reverse:
		ranked := slices.IndexFunc(append(slices.Clip(rows), &sched.Shareholder{}), func(r *sched.Shareholder) bool { return !r.Factor.IsKnown() })
		slices.Reverse(rows[:ranked])
	}
	return rows, nil
}

func (o *shareOptions) title(a *program) string {
	title := "Fairshare of all users"
	if len(o.users) > 0 {
		title = "Fairshare of " + strings.Join(o.users, ", ")
	}
	if len(o.accounts) > 0 {
		title += ", in account " + strings.Join(o.accounts, " or ")
	}
	title += a.onCluster() + ", at " + units.FormatTime(a.Now())
	switch {
	case len(o.layout.sort) > 0:
		return title
	case o.reverse:
		return title + ", best first"
	}
	return title + ", worst first"
}
