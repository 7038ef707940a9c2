// Package catalog registers each question once. From that, package cli makes its command with --json, --csv and --html,
// and package web its page and its route in the API.
package catalog

import (
	"context"
	"net/url"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/view"
)

// Question is one registration.
type Question struct {
	// Command is what follows "sfit", and Arguments what follows that in help. A question with no command is only a page.
	Command, Arguments   string
	Aliases              []string
	Group                Group
	Short, Long, Example string
	// ReadsFiles offers --from, and NoCSV is for an answer that is no table. One that is OnlyHTML shows help otherwise.
	ReadsFiles, NoCSV, OnlyHTML bool
	// MostGarbage is for a command that keeps something of every job: the garbage that it may leave, as a share of that.
	MostGarbage units.Ratio
	// TakesSbatchOptions lets sbatch's options stand among the command's own flags.
	TakesSbatchOptions bool

	// Pages and API are routes of the web view. In them {id} is the argument, and any other wildcard the option of its
	// name.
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
	return []*Question{
		overviewPage, accountsReport, usersReport, jobList, wasteReport, waitsReport, sizesReport, utilizationReport, quotas,
		costReport, nodesReport,
		Job, workloadPage, searchPage, wholeReport, advice, scalingStudy, queueList, why, fairshare, checkup, nodeStates,
		processes, scriptCheck, jobLogs, freeNow,
	}
}

func seesOthers(s *app.Session) bool { return s.Viewer.SeesOthers() }

// shown passes an answer to its view, unless there is none: shown(view.Why)(scheduler.Why(ctx, s, request)).
func shown[Answer any](show func(Answer) view.Forms) func(Answer, error) (view.Forms, error) {
	return laidOut(func(answer Answer, _ struct{}) (view.Forms, error) { return show(answer), nil }, struct{}{})
}

// laidOut is shown for a view that takes options, and may refuse them.
func laidOut[Answer, Options any](
	show func(Answer, Options) (view.Forms, error), options Options,
) func(Answer, error) (view.Forms, error) {
	return func(answer Answer, err error) (view.Forms, error) {
		if err != nil {
			return view.Forms{}, err
		}
		return show(answer, options)
	}
}
