// Package page draws one self-contained HTML page from cards of meters, tables and charts. The style and the script
// are inside the page and allowed by their hashes, so a saved file and a served page are the same thing, and load nothing.
// It knows nothing of jobs: package view fills the cards.
package page

import (
	"bytes"
	"crypto/sha256"
	_ "embed" // for the template, the style and the script
	"encoding/base64"
	"html/template"
	"io"
	"strings"
	"sync"

	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/screen"
)

// Page is a whole document.
type Page struct {
	Title, Subtitle string
	Badge           Badge
	// Trail leads back to the pages above this one.
	Trail []Link
	// Notes tell how to read the figures, and what is missing from them.
	Notes  []string
	Cards  []Card
	Footer string
	// Banner is shown above everything.
	Banner string
	// Site is nil in a saved file, which has nowhere to go.
	Site *Site
}

// Site is what surrounds a served page.
type Site struct {
	Cluster, Home string
	Sections      []Link
	Search        Form
	// Periods and Dates choose the time, on the pages that have one.
	Periods []Link
	Dates   *Form
	// Viewer says who is looking, and Freshness how old the figures are.
	Viewer, Freshness string
	IsStale           bool
}

// Link is text that leads somewhere, unless its URL is empty.
type Link struct {
	Text, URL string
	IsCurrent bool
}

// Badge is a coloured word, such as a state.
type Badge struct {
	Text  string
	Style doc.Tone
}

// Card is a titled part of a page. On a wide screen, two that are Half stand side by side.
type Card struct {
	Title, Lead string
	Half        bool
	// Bare cards have no frame.
	Bare   bool
	Links  []Link
	Blocks []Block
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
	return "default-src 'none'; style-src " + hash(style) + "; script-src " + hash(script) + "; img-src data:; form-action 'self'; base-uri 'none'"
})

// templates are parsed at first use, so that other commands start no slower.
var templates = sync.OnceValue(func() *template.Template {
	set := template.New("page")
	return template.Must(set.Funcs(template.FuncMap{
		"css":    func() template.CSS { return template.CSS(style) },
		"js":     func() template.JS { return template.JS(script) },
		"policy": Policy,
		// Escaping keeps markup out; this also shows the control characters and direction overrides in a user's text.
		"plain": screen.Plain,
		"tone":  tone,
		"words": func(text screen.Text) []string { return strings.Split(string(text), " ") },
		"spans": spans,
		"draw": func(block Block) (template.HTML, error) {
			var drawn bytes.Buffer
			name, data := block.drawing()
			err := set.ExecuteTemplate(&drawn, name, data)
			return template.HTML(drawn.String()), err
		},
	}).Parse(markup))
})

// Write writes the document.
func (p *Page) Write(out io.Writer) error { return templates().Execute(out, p) }

// Add appends cards, leaving out those with nothing in them.
func (p *Page) Add(cards ...Card) {
	for _, card := range cards {
		if len(card.Blocks) > 0 {
			p.Cards = append(p.Cards, card)
		}
	}
}

// tone is the class that gives a page the terminal's colours.
func tone(style doc.Tone) string {
	switch style {
	case doc.Good:
		return "good"
	case doc.Warning:
		return "warn"
	case doc.Bad:
		return "bad"
	case doc.Command:
		return "info"
	case doc.Faint:
		return "faint"
	}
	return "plain"
}
