package view

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/sfit-hpc/sfit/internal/analysis/share"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/scheduler"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/sched"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/view/why"
)

// FairshareFields is the one table behind the columns, sorting, CSV, JSON and help of `sfit share`.
var FairshareFields = field.Table[*sched.Shareholder]{
	{Name: "rank", Title: "Rank", Help: "1 is served first",
		Value: func(r *sched.Shareholder) field.Value { return field.Count(r.Rank) }},
	{Name: "user", Title: "User", Help: "empty in an account's row",
		Value: func(r *sched.Shareholder) field.Value { return field.Text(r.User) }},
	{Name: "account", Title: "Account", Help: "the account", Shrinks: true,
		Value: func(r *sched.Shareholder) field.Value { return field.Text(r.Account) }},
	{Name: "partition", Title: "Partition", Help: "where the user's share is for one partition",
		Value: func(r *sched.Shareholder) field.Value { return field.Text(r.Partition) }},
	{Name: "parent", Title: "Parent", Help: "the account above the row", Value: func(r *sched.Shareholder) field.Value {
		if r.Parent == nil {
			return field.Value{}
		}
		return field.Text(r.Parent.Account)
	}},
	{Name: "fairshare", Title: "Fairshare", Help: "the factor, from 0 to 1 (FairShare)", Value: fairshareValue},
	{Name: "shares", Title: "Shares", Help: "as the administrator set them (RawShares)", Spare: 2,
		Value: func(r *sched.Shareholder) field.Value { return field.Count(r.Shares) }},
	{Name: "entitled_share", Short: "entitled", Title: "Entitled", Help: "its part of the shares beside it (NormShares)",
		Value: func(r *sched.Shareholder) field.Value { return field.Ratio(r.Entitled) }},
	{Name: "used_share", Short: "used", Title: "Used", Help: "its part of the use beside it (EffectvUsage)",
		Value: usedShareValue},
	{Name: "level_fairshare", Short: "level", Title: "Level", Help: "entitled / used (LevelFS); null with no use",
		Value: levelValue},
	{Name: "cluster_share", Short: "cluster", Title: "Of cluster", Help: "its part of all use (NormUsage)", Spare: 1,
		Value: func(r *sched.Shareholder) field.Value { return field.Ratio(r.OfCluster) }},
	{Name: "usage_seconds", Short: "hours", Title: "Recent hours", Help: "billing time, after decay (RawUsage)",
		Value: func(r *sched.Shareholder) field.Value { return field.Hours(r.Usage) }},
}

func fairshareValue(r *sched.Shareholder) field.Value {
	if factor, known := r.Factor.Get(); known {
		return field.Number(r.Factor).ShownAs(strconv.FormatFloat(factor, 'f', 3, 64))
	}
	return field.Value{}
}

func usedShareValue(r *sched.Shareholder) field.Value {
	if r.IsOverServed() {
		return field.Ratio(r.Effective).Styled(doc.Warning)
	}
	return field.Ratio(r.Effective)
}

func levelValue(r *sched.Shareholder) field.Value {
	if math.IsInf(r.Level.Or(0), 1) {
		return field.Value{}.ShownAs("no use")
	}
	return field.Number(r.Level)
}

// FairshareColumns is what `sfit share` shows unless it is told otherwise.
func FairshareColumns(rows []*sched.Shareholder, asTree bool) field.Table[*sched.Shareholder] {
	columns := FairshareFields.Only("rank", "user", "account", "fairshare", "entitled", "used", "cluster", "hours")
	columns[2].Value = func(r *sched.Shareholder) field.Value { return field.Text(r.Account + inPartition(r)) }
	if !asTree {
		return columns
	}
	top := math.MaxInt
	for _, r := range rows {
		top = min(top, len(r.Lineage()))
	}
	name := field.Field[*sched.Shareholder]{Title: "Account, user", Adorn: func(r *sched.Shareholder, cell *doc.Cell) {
		cell.Text, cell.Depth = r.Name()+inPartition(r), len(r.Lineage())-top
		if r.User == "" {
			cell.Tone = doc.Strong
		}
	}}
	return append(field.Table[*sched.Shareholder]{name},
		FairshareFields.Only("shares", "entitled", "used", "hours", "fairshare", "rank")...)
}

func inPartition(r *sched.Shareholder) string {
	if r.Partition == "" {
		return ""
	}
	return " (" + r.Partition + ")"
}

// FairshareExplanationJSON returns one user's explanation for programs.
func FairshareExplanationJSON(e share.Explanation) field.Value {
	verdict, reasons, outlook := why.Fairshare(e)
	var cause field.Value
	if e.Cause != nil {
		cause = FairshareFields.Only("user", "account").Object(e.Cause)
	}
	return field.Object(append(FairshareFields.Only("user", "account", "partition").Members(e.User),
		field.Named("explanation", field.Text(strings.TrimSpace(verdict+" "+reasons+" "+outlook))),
		field.Named("priority_points", field.Count(e.Points)), field.Named("cause", cause),
		field.Named("recovery_seconds", field.Duration(e.Recovery)), field.Named("levels", FairshareFields.List(e.Levels)),
	)...)
}

// Fairshare lists who is served first, or says why one user's fairshare is what it is.
func Fairshare(answer *scheduler.Shares, layout Layout) (Forms, error) {
	columns, rows, err := Arrange(layout, FairshareFields, FairshareColumns(answer.Holders, answer.AsTree), answer.Holders)
	return Forms{
		CSV: CSVOf(columns, rows),
		JSON: func() []field.Member {
			explanations := field.List(answer.Explanations, FairshareExplanationJSON)
			return []field.Member{field.Named("rows", columns.List(rows)), field.Named("explanations", explanations)}
		},
		Document: func() *doc.Document {
			if len(answer.Explanations) > 0 && len(layout.Columns) == 0 {
				return fairshareOfUser(answer.Explanations)
			}
			d := Titled("Fairshare", fairshareScope(answer, layout))
			legend := "ENTITLED and USED are parts of the whole cluster."
			if answer.IsFairTree {
				legend = "ENTITLED and USED are parts of the account that a row belongs to."
			}
			d.Say(columns.Of(rows),
				doc.Text("A higher fairshare is served sooner.", legend),
				doc.Aside("`sfit share USER` explains one, and how it recovers."))
			return d
		},
	}, err
}

func fairshareScope(answer *scheduler.Shares, layout Layout) string {
	whose := app.Scope{Filter: job.Filter{Users: answer.Users}, NamedAccounts: answer.Accounts, Origin: answer.Origin}
	scope := Scope(whose) + ", at " + units.FormatTime(answer.At)
	switch {
	case len(layout.Sort) > 0:
		return scope
	case answer.Reverse:
		return scope + ", best first"
	}
	return scope + ", worst first"
}

func fairshareOfUser(explanations []share.Explanation) *doc.Document {
	parts := make([]*doc.Document, len(explanations))
	for i, e := range explanations {
		verdict, reasons, outlook := why.Fairshare(e)
		parts[i] = Titled("Fairshare", fmt.Sprintf("of %s in account %s%s", e.User.User, e.User.Account, inPartition(e.User)))
		parts[i].Say(doc.Text(verdict), FairshareColumns(e.Levels, true)[:5].Of(e.Levels), doc.Text(reasons),
			doc.Text(outlook))
	}
	return doc.Join("Fairshare", parts...)
}
