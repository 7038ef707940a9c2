// Package html draws any document as one self-contained page. The style and the script are inside the page and allowed
// by their hashes, so a saved file and a served page are the same thing, and load nothing.
package html

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"io"
	"strconv"
	"strings"
	"sync"

	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/screen"
)

// Page is a document with what surrounds it.
type Page struct {
	*doc.Document
	Banner, Footer string
	// Site is nil in a saved file, which has nowhere to go.
	Site *Site
}

// Site is what surrounds a served page.
type Site struct {
	Cluster, Home string
	Sections      []Link
	Search        Form
	// Periods, Dates and Filters choose the jobs, and Downloads has them for programs, on the pages that can.
	Periods, Downloads []Link
	Dates, Filters     *Form
	Freshness          doc.Span

	// URL makes an address into one for this page. A section's link is about the same jobs, so it keeps the filters.
	URL func(to doc.Address, keepsFilters bool) string
	// Order is what the main table is sorted by, and Leaf which of its pages is shown, from 1.
	Order string
	Leaf  int
}

// Link is text that leads somewhere, unless its URL is empty.
type Link struct {
	Text, URL string
	IsCurrent bool
}

// Form changes a page's address. Kept has the parameters that stay as they are.
type Form struct {
	Action, Button string
	Inputs, Kept   []Input
}

// Input is a parameter. With Choices it is a menu, whose first entry stands for none.
type Input struct {
	Name, Value, Label, Type, Hint string
	Choices                        []string
	// A switch has no Value: it is on or off.
	IsSwitch, IsOn bool
}

var (
	//go:embed page.html
	markup string
	//go:embed page.css
	style string
	//go:embed page.js
	script string
)

// Policy is the Content-Security-Policy of every page.
var Policy = sync.OnceValue(func() string {
	hash := func(text string) string {
		sum := sha256.Sum256([]byte(text))
		return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	}
	return "default-src 'none'; style-src " + hash(style) + "; script-src " + hash(script) +
		"; img-src data:; form-action 'self'; base-uri 'none'"
})

// templates are parsed at first use, so that other commands start no slower.
var templates = sync.OnceValue(func() *template.Template {
	set := template.New("page")
	return template.Must(set.Funcs(template.FuncMap{
		"css": func() template.CSS { return template.CSS(style) }, "js": func() template.JS { return template.JS(script) },
		// Escaping keeps markup out; plain also shows the control characters and direction overrides in a user's text.
		"plain": screen.Plain, "policy": Policy, "tone": tone, "spans": spans, "filled": filled, "join": doc.Words,
		"words":  func(text screen.Text) []string { return strings.Split(string(text), " ") },
		"byline": func(h doc.Heading) string { return doc.Words(" · ", append([]string{h.Scope}, h.Byline...)...) },
		"draw": func(p *Page, block doc.Block) (template.HTML, error) {
			var drawn bytes.Buffer
			name, data := p.drawing(block)
			err := set.ExecuteTemplate(&drawn, name, data)
			return template.HTML(drawn.String()), err
		},
	}).Parse(markup))
})

// Write writes the page.
func (p *Page) Write(out io.Writer) error { return templates().Execute(out, p) }

// drawing names a block's template, and gives it its data.
func (p *Page) drawing(block doc.Block) (template string, data any) {
	switch b := block.(type) {
	case doc.Heading:
		return "heading", b
	case doc.Paragraph:
		return "paragraph", b
	case doc.Notes:
		return "notes", b
	case doc.Facts:
		return "facts", b
	case doc.Meters:
		return "meters", b
	case doc.Figures:
		return "figures", b
	case doc.Code:
		return "code", b
	case *doc.Table:
		return "table", p.layOut(b)
	case *doc.Chart:
		return "chart", plotOf(b)
	}
	return "listing", block
}

// IsBare reports whether a section does without a card's frame.
func (p *Page) IsBare(section doc.Section) bool {
	if len(section.Blocks) != 1 {
		return len(section.Blocks) == 0
	}
	switch b := section.Blocks[0].(type) {
	case doc.Heading, doc.Figures:
		return true
	case doc.Paragraph:
		return b.Tone == doc.Faint
	}
	return false
}

// Links leaves out those that lead nowhere.
func (p *Page) Links(links []doc.Link, keepFilters bool) (resolved []Link) {
	for _, link := range links {
		if url := p.url(link.To, keepFilters); url != "" {
			resolved = append(resolved, Link{Text: link.Text, URL: url})
		}
	}
	return resolved
}

func (p *Page) url(to doc.Address, keepsFilters bool) string {
	if p.Site == nil || to == "" {
		return ""
	}
	return p.Site.URL(to, keepsFilters)
}

// tone is the class that gives a page the terminal's colours.
func tone(t doc.Tone) string {
	return [...]string{
		doc.Normal: "plain", doc.Strong: "plain strong", doc.Faint: "faint", doc.Good: "good", doc.Warning: "warn",
		doc.Bad: "bad", doc.Command: "info",
	}[t]
}

func filled(share units.Ratio) string { return percent(float64(min(max(share, 0), 1))) }

func percent(share float64) string { return strconv.FormatFloat(100*share, 'f', 2, 64) + "%" }
