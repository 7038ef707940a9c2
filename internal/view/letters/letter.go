// Package letters writes what sfit's messages say, from the same documents as the terminal and the pages.
// Package notify sends them.
package letters

import (
	"github.com/sfit-hpc/sfit/internal/app/notify"
	"github.com/sfit-hpc/sfit/internal/output/doc"
)

// Site is what a site puts around every message.
type Site struct {
	Cluster string
	// Footer is the site's own last line, such as where to ask for help.
	Footer string
	// Label marks a made-up message.
	Label string
	// Draw makes the subject safe, and gives the document its two forms.
	Draw func(subject string, d *doc.Document) (safeSubject, text, html string)
}

// letter is a message before it takes its two forms. The document's remarks are its footer.
type letter struct {
	subject string
	*doc.Document
}

func newLetter(subject, title string, tone doc.Tone, footer string, byline ...string) letter {
	heading := doc.Heading{Title: title, Badge: doc.Span{Tone: tone}, Byline: byline}
	return letter{subject, &doc.Document{Heading: heading, Remarks: doc.Notes{{Text: footer}}}}
}

func (s Site) content(l letter) notify.Content {
	if s.Cluster != "" {
		l.subject = "[" + s.Cluster + "] " + l.subject
	}
	for _, line := range []string{s.Footer, s.Label} {
		if line != "" {
			l.Remarks = append(l.Remarks, doc.Note{Text: line})
		}
	}
	subject, text, html := s.Draw(l.subject, l.Document)
	return notify.Content{Subject: subject, Text: text, HTML: html}
}

// notice says what is missing.
func (l letter) notice(text string) { l.Say(doc.Notes{{Tone: doc.Warning, Text: text}}) }

// shortName keeps a job's name from filling a subject.
func shortName(name string) string {
	const longest = 60
	if letters := []rune(name); len(letters) > longest {
		return string(letters[:longest-1]) + "…"
	}
	return name
}
