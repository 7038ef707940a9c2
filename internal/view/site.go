package view

import (
	"fmt"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/access"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/site"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
)

// Status tells a program how current a site is, and whom it takes the asker for.
func Status(status site.Status, viewer access.Viewer) Forms {
	return Forms{JSON: func() []field.Member {
		return []field.Member{
			field.Named("cluster", field.Text(status.Cluster)), field.Named("user", field.Text(viewer.Login)),
			field.Named("sees_all", field.Bool(viewer.IsOperator)),
			field.Named("accounts", field.List(viewer.Coordinates, field.Text)),
			field.Named("synced", field.Time(status.Synced)), field.Named("filling", field.Bool(status.IsFilling)),
			field.Named("sync_failed", field.Bool(status.Problem != nil)), field.Named("stale", field.Bool(status.IsStale)),
		}
	}}
}

// Freshness says how old a site's figures are.
func Freshness(status site.Status, now time.Time) doc.Span {
	text, age := "Not synced yet.", now.Sub(status.Synced)
	switch {
	case status.IsFixed:
		return doc.Span{Text: "From saved records, which do not change.", Tone: doc.Good}
	case status.Synced.IsZero():
	case age < time.Minute:
		text = "Synced under a minute ago."
	default:
		text = "Synced " + units.FormatDuration(age.Truncate(time.Minute)) + " ago."
	}
	switch {
	case status.Problem != nil:
		text += " The last sync failed; the output of sfit serve says why."
	case status.IsFilling:
		text += " Jobs are still being read, so the figures are incomplete."
	case !status.IsStale:
		return doc.Span{Text: text, Tone: doc.Good}
	}
	return doc.Span{Text: text, Tone: doc.Warning}
}

// WhoLooks tells a viewer what they see.
func WhoLooks(v access.Viewer) string {
	switch {
	case v.Login == "":
		return ""
	case v.IsOperator:
		return fmt.Sprintf("You are %s.", v.Login)
	case len(v.Coordinates) > 0:
		return fmt.Sprintf("You are %s, and see your own jobs and those of %s.", v.Login, strings.Join(v.Coordinates, ", "))
	}
	return fmt.Sprintf("You are %s, and see your own jobs.", v.Login)
}

// PeriodTitles name each of app.Periods.
var PeriodTitles = map[string]string{
	"7d": "7 days", app.ThirtyDays: "30 days", "90d": "90 days", app.LastMonth: "Last month", "12m": "12 months",
}
