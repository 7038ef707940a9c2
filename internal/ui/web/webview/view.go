// Package webview fills pages with the values that the terminal shows, in the same words, and computes none.
// Saved files and served pages share it.
package webview

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/output/page"
)

// Links makes the addresses of a served site. A saved file has nil Links, which give "" for every address.
type Links struct {
	// Root leads from this page to the site's top. Addresses are relative, so a proxy may put the site under any path.
	Root string
	// Period has the parameters that every link keeps.
	Period url.Values
}

// To returns the address of a path, with pairs of parameters and values. Empty values are left out.
func (l *Links) To(path string, pairs ...string) string {
	if l == nil {
		return ""
	}
	query := url.Values{}
	for name, values := range l.Period {
		query[name] = values
	}
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			query.Set(pairs[i], pairs[i+1])
		}
	}
	return strings.TrimSuffix(l.Root+path+"?"+query.Encode(), "?")
}

func (l *Links) named(kind, name string) string {
	if name == "" {
		return ""
	}
	return l.To(kind + "/" + url.PathEscape(name))
}

// Job returns the address of a job, a task or an array.
func (l *Links) Job(id job.ID) string { return l.named("jobs", id.String()) }

// User returns the address of a user's page.
func (l *Links) User(login string) string { return l.named("users", login) }

// Account returns the address of an account's page.
func (l *Links) Account(name string) string { return l.named("accounts", name) }

// Workload returns the address of one of a user's workloads.
func (l *Links) Workload(user, name string) string {
	if user == "" || name == "" {
		return ""
	}
	return l.To("workload", "user", user, "workload", name)
}

// More returns a card's link, or none in a saved file.
func (l *Links) More(text, path string, pairs ...string) []page.Link {
	if l == nil {
		return nil
	}
	return []page.Link{{Text: text, URL: l.To(path, pairs...)}}
}

// headers spell out what a terminal must abbreviate.
var headers = map[string]string{
	"ID": "Job", "CPUS": "CPUs", "GPUS": "GPUs", "QOS": "QOS", "ON": "Nodes", "CPU TIME": "CPU time", "PEAK": "Peak memory",
	"CPU%": "CPU used", "MEM%": "Memory used", "TIME%": "Time used", "GPU%": "GPU peak", "P90": "90% within",
	"CORE-H": "Core-hours", "USED-H": "Used core-hours", "UNUSED-H": "Unused core-hours",
	"UNUSED CORE-H": "Unused core-hours", "UNUSED GiB-H": "Unused GiB-hours", "UNUSED GPU-H": "Unused GPU-hours", "kWh": "kWh", "LONGEST": "Longest so far",
	"GPU-H": "GPU-hours", "BILLING-H": "Billing-hours",
	"TASK MAX": "Largest task", "TASK AVG": "Mean task", "MAX": "Longest",
}

// notOnPhones are the columns, beyond a terminal's spare ones, that would push a table's main figure off the screen.
var notOnPhones = []string{"USED-H", "EXIT", "TASKS", "TASK MAX", "TASK AVG", "PRIORITY", "WAITING", "LONGEST", "LEFT"}

// withSpare returns a table of which a phone drops some more columns.
func withSpare[T any](fields field.Table[T], headers ...string) field.Table[T] {
	fields = slices.Clone(fields)
	for i := range fields {
		if slices.Contains(headers, cmp.Or(fields[i].Header, strings.ToUpper(fields[i].Title))) {
			fields[i].Spare = 1
		}
	}
	return fields
}

// Table shows rows under headers fit for a page.
func Table[T any](label string, fields field.Table[T], rows []T, link func(row T, field string) string) *page.Table {
	table := page.TableOf(label, fields, rows, link)
	for i := range table.Columns {
		header := &table.Columns[i].Header
		table.Columns[i].IsSpare = table.Columns[i].IsSpare || slices.Contains(notOnPhones, *header)
		if spelt, found := headers[*header]; found {
			*header = spelt
		} else {
			*header = Capital(strings.NewReplacer("cpu", "CPU", "gpu", "GPU", "gib", "GiB", "kwh", "kWh").Replace(strings.ToLower(*header)))
		}
	}
	return table
}

// Capital starts one of sfit's own phrases with a capital.
func Capital(text string) string {
	if text == "" || text[0] < 'a' || text[0] > 'z' {
		return text
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

// WithoutMidnight shortens the times in a title to dates, where they are the start of a day.
func WithoutMidnight(title string) string { return strings.ReplaceAll(title, " 00:00", "") }

// known makes a chart's value of a count.
func known[T units.Number](value T) units.Maybe[float64] { return units.Known(float64(value)) }

// hours makes a chart's value of resource-time.
func hours(time units.Maybe[units.Seconds]) units.Maybe[float64] {
	return units.KnownIf(time.Or(0).Hours(), time.IsKnown())
}
