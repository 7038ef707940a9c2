package cli

import (
	"bufio"
	"cmp"
	"context"
	"slices"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/screen"
	"github.com/sfit-hpc/sfit/internal/output/term"
	"github.com/sfit-hpc/sfit/internal/source/config"
	"github.com/sfit-hpc/sfit/internal/view"
)

// program is one run of sfit. Its Session is there once a command's RunE is called.
type program struct {
	*app.Session
	process Process
	// out is standard output. It is flushed when the command returns.
	out *screen.Screen

	// choice and color are the flags that every command has.
	choice app.Choice
	color  config.Color
	ascii  bool

	hasStarted, hasToldOrigin bool
	// notes are printed on standard error after the answer.
	notes     []string
	isPartial bool
}

func newProgram(process Process) *program {
	stdout := bufio.NewWriterSize(process.Stdout, 64<<10) // a whole log may pass through it
	return &program{process: process, out: screen.New(stdout, screen.Look{})}
}

// start reads the settings and opens the source, after the command line has been parsed.
// Settings that are wrong still give a session, with none, since Slurm's mail must then be spooled.
func (a *program) start(ctx context.Context) error {
	settings, settingsErr := config.Load()
	world := app.World{Stdin: a.process.Stdin, Runner: a.process.Runner, Now: a.process.Now, UID: a.process.UID}
	session, err := app.Open(ctx, world, a.choice, &settings)
	if err != nil {
		return err
	}
	a.Session, a.color, a.ascii = session, cmp.Or(a.color, settings.Color), settings.ASCII
	a.Progress, a.Tell = a.showProgress, func(note string) { a.printMessage("note: ", doc.Faint, note) }
	a.out.Look, a.hasStarted = a.lookOf(a.process.Stdout), true
	return app.AsInvalid(settingsErr)
}

// beside returns what is told beside the answer, so far.
func (a *program) beside() view.Beside {
	a.collectNotes(true)
	return view.Beside{Origin: a.Origin, Notes: a.notes, IsPartial: a.isPartial}
}

func (a *program) collectNotes(hasAnswer bool) {
	notes, isPartial := a.TakeNotes(hasAnswer)
	notes = slices.DeleteFunc(notes, func(note string) bool { return slices.Contains(a.notes, note) })
	a.notes, a.isPartial = append(a.notes, notes...), a.isPartial || isPartial
}

// printNotes prints those that have not been printed yet.
func (a *program) printNotes(hasAnswer bool) {
	if a.Session == nil {
		return
	}
	if a.Origin.Label != "" && !a.hasToldOrigin {
		a.Tell(a.Origin.Label)
	}
	a.collectNotes(hasAnswer)
	for _, note := range a.notes {
		a.Tell(note)
	}
	a.notes, a.hasToldOrigin = nil, true
}

// printMessage writes to standard error.
func (a *program) printMessage(label string, tone doc.Tone, message string) {
	s := screen.New(a.process.Stderr, a.lookOf(a.process.Stderr))
	term.Note(s, s.Paint(tone, label), doc.NoteOf(message))
	_ = s.Flush() //nolint:errcheck // there is nowhere left to report it
}
