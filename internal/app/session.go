// Package app is what every question shares: the source of the answers, who asks, and which jobs are meant.
// Each package under it takes a typed request and a Session, and gives a typed answer. Defaults, validation and access
// are decided in this layer, so the command line and the web view cannot differ in them.
package app

import (
	"context"
	"fmt"
	"math/big"
	"sync"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/access"
	"github.com/sfit-hpc/sfit/internal/app/history"
	"github.com/sfit-hpc/sfit/internal/model/cluster"
	"github.com/sfit-hpc/sfit/internal/source/config"
)

// Session is one command, or one request to the web view.
type Session struct {
	*Source
	Settings *config.Settings
	// Viewer is who asks. On the command line that is anyone, since Slurm itself hides what it must.
	Viewer access.Viewer
	Bounds Bounds
	// Notes are told beside the answer.
	Notes *history.Notes
	// Progress shows that slow work goes on, until the function that it returns is called. Tell says a note at once.
	// Either may be nil.
	Progress func(what string) (done func())
	Tell     func(note string)

	asides     sync.WaitGroup
	asideNotes history.Notes
	factors    struct {
		sync.Mutex
		ofQOS map[string]*big.Rat
	}
}

// Bounds keep one request from taking a shared server for itself. The zero Bounds allow everything.
type Bounds struct {
	// A list has at most so many Jobs, found among so many Records. If MayCut it stops there, and else it is refused.
	Jobs, Records int
	MayCut        bool
	// Period is the longest window, and PeriodByDay the longest that is divided into days or weeks.
	Period, PeriodByDay time.Duration
	// Keys is how many ways one report may be divided, and Advised how many workloads it may advise on.
	Keys, Advised int
}

// AreSet reports whether there are any.
func (b Bounds) AreSet() bool { return b != Bounds{} }

// Me returns the login of whoever asks.
func (s *Session) Me() (string, error) {
	if s.Viewer.Login != "" {
		return s.Viewer.Login, nil
	}
	return s.Caller()
}

// SeesAsCaller reports whether the viewer may see all that Slurm tells the caller.
func (s *Session) SeesAsCaller() bool {
	return s.Viewer.IsOperator || s.Viewer.IsCaller
}

// Facts returns what is known of the cluster that the jobs ran on, which may be nothing.
func (s *Session) Facts(ctx context.Context) *cluster.Facts { return new(s.Jobs().Facts(ctx)) }

// Working shows that slow work goes on, until the returned function is called.
func (s *Session) Working(what string) (done func()) {
	if s.Progress == nil {
		return func() {}
	}
	return s.Progress(what)
}

// aside asks a small question beside the main one, so that a hung daemon is waited for only once.
func (s *Session) aside(ask func(*history.Notes)) { s.asides.Go(func() { ask(&s.asideNotes) }) }

// TakeNotes returns the notes so far, and whether they say that a part of the answer is missing.
// Those about what an answer may have left out are dropped where there is no answer.
func (s *Session) TakeNotes(hasAnswer bool) (notes []string, isPartial bool) {
	s.asides.Wait()
	notes, isPartial = s.Notes.Take()
	if asides, lack := s.asideNotes.Take(); hasAnswer {
		notes, isPartial = append(notes, asides...), isPartial || lack
	}
	return notes, isPartial
}

// NotFound is the same for what does not exist and for what the viewer may not see.
type NotFound struct{ error }

// NotFoundf says what was not found, and where to look.
func NotFoundf(format string, args ...any) error { return NotFound{fmt.Errorf(format, args...)} }

// Invalid is a request or a setting that is wrong, and that whoever asked can correct.
type Invalid struct {
	// Option names the wrong part of the request, if it is one part.
	Option string
	Err    error
}

func (e *Invalid) Error() string {
	if e.Option == "" {
		return e.Err.Error()
	}
	return e.Option + ": " + e.Err.Error()
}

func (e *Invalid) Unwrap() error { return e.Err }

// Invalidf says what is wrong with a request as a whole.
func Invalidf(format string, args ...any) error { return &Invalid{Err: fmt.Errorf(format, args...)} }

// BadOptionf says what is wrong with one option.
func BadOptionf(option, format string, args ...any) error {
	return &Invalid{option, fmt.Errorf(format, args...)}
}

// AsInvalid marks an error, if there is one, as the asker's to correct.
func AsInvalid(err error) error {
	if err == nil {
		return nil
	}
	return &Invalid{Err: err}
}
