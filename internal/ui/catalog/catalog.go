// Package catalog registers each question once. From that, package cli makes its command with --json, --csv and --html,
// and package web its page and its route in the API.
package catalog

import (
	"context"
	"net/url"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/view"
)

// Question is one registration.
type Question struct {
	// Command is what follows "sfit", and Arguments what follows that in help. A question with no command is only a page.
	Command, Arguments   string
	Aliases              []string
	Group                Group
	Short, Long, Example string
	// ReadsFiles offers --from, and NoCSV is for an answer that is no table.
	ReadsFiles, NoCSV bool

	// Pages and API are routes of the web view. In them {id} is the argument, and any other wildcard the option of its name.
	Pages []string
	API   string
	// Menu names the first page in the web view's menu, for the viewers whom ShowsTo allows, if it is set.
	Menu    string
	ShowsTo func(*app.Session) bool
	// Routed has options that the routes assume, and Paged those that only the pages do, unless they are told otherwise.
	Routed, Paged url.Values

	// Define declares the options on an empty form, and returns what answers once they are filled in.
	Define func(*Form) Ask
}

// Ask takes the request to package app, and the answer to package view.
type Ask func(context.Context, *app.Session) (view.Forms, error)

// Group is a heading under which help lists commands.
type Group string

// The groups.
const (
	Jobs    Group = "jobs"
	Queue   Group = "queue"
	Reports Group = "reports"
	Site    Group = "site"
)

// All returns the questions, in the order of the web view's menu.
func All() []*Question {
	return []*Question{checkup, nodeStates}
}

func seesOthers(s *app.Session) bool { return s.Viewer.SeesOthers() }
