package admin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"syscall"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/ctldlog"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// LogRequest chooses lines of the controller's log.
type LogRequest struct {
	// Files replace the controller's own. Among them, "-" is Stdin.
	Files, Jobs, Nodes []string
	Stdin              io.Reader
	Level              string
	When               app.When
	// Last keeps only so many lines, or all if it is 0. It and Rotated have defaults that suit the rest of the request.
	Last            units.Maybe[int]
	Rotated         units.Maybe[bool]
	Follow, Summary bool
	// OnTerminal is for a reader whom a whole log would flood.
	OnTerminal bool
	// Again is the command that reads the same from standard input.
	Again string
}

// Log is the files that a request names, oldest first, before they are read.
type Log struct {
	site    *site
	request LogRequest
	query   ctldlog.Query
	paths   []string
	// copies holds the paths that were found, and not asked for. One that cannot be read only makes the answer partial.
	copies map[string]bool
}

// OpenLog finds the files, and makes sure of them before anything is printed.
func OpenLog(ctx context.Context, s *app.Session, request LogRequest) (_ *Log, err error) {
	l := &Log{site: &site{Session: s}, request: request, copies: map[string]bool{}}
	if l.query, err = request.query(ctx, s); err != nil {
		return nil, err
	}
	files, rotated := request.Files, request.Rotated.Or(false)
	if len(files) == 0 && s.ControllerLog != nil {
		files, l.request.Stdin = []string{"-"}, strings.NewReader(s.ControllerLog())
	} else if len(files) == 0 {
		if l.site, err = open(ctx, s); err != nil {
			return nil, fmt.Errorf("%w\n  The log itself needs no controller: "+
				"name it with --file, such as /var/log/slurm/slurmctld.log", err)
		}
		files = []string{l.site.facts.Setting("SlurmctldLogFile")}
		if files[0] == "" {
			return nil, fmt.Errorf("slurmctld has no log file (SlurmctldLogFile), so it logs to the system: on %s, run"+
				"\n  sudo journalctl -u slurmctld -o short-iso | %s", l.controller(), request.Again)
		}
		rotated = request.Rotated.Or(len(request.Jobs) > 0 || !l.query.Window.Since.IsZero())
	}
	for _, path := range files {
		const readable = 4
		if err := syscall.Access(path, readable); err != nil && path != "-" {
			return nil, l.explain(err, path, request.Follow)
		}
		if rotated && path != "-" {
			l.addCopies(path)
		}
		l.paths = append(l.paths, path)
	}
	return l, nil
}

func (r *LogRequest) query(ctx context.Context, s *app.Session) (query ctldlog.Query, err error) {
	if r.Last.Or(0) < 0 {
		return query, app.BadOptionf("lines", "it cannot be negative: give a count, or 0 for all")
	}
	if query.Jobs, err = s.Refs(ctx, r.Jobs); err != nil {
		return query, err
	}
	if query.Nodes, err = parseNodeNames(r.Nodes); err != nil {
		return query, err
	}
	if r.Summary {
		query.Level = ctldlog.Warning
	}
	if r.Level != "" {
		if query.Level, err = ctldlog.ParseLevel(r.Level); err != nil {
			return query, app.BadOptionf("level", "%w", err)
		}
	}
	query.Window, err = s.Window(r.When, app.Defaults{})
	return query, err
}

// last keeps a whole log from flooding a terminal, or from coming before the lines that are followed.
func (r *LogRequest) last() int {
	const beforeFollowing, onATerminal = 10, 40
	switch {
	case r.Last.IsKnown(), r.Summary, r.When != app.When{}, len(r.Jobs) > 0:
		return r.Last.Or(0)
	case r.Follow && (len(r.Files) == 0 || r.Files[len(r.Files)-1] != "-"):
		return beforeFollowing
	case r.OnTerminal && len(r.Files) == 0:
		return onATerminal
	}
	return 0
}

func (l *Log) addCopies(path string) {
	copies, err := ctldlog.Rotated(path, l.query.Window.Since)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		l.site.Notes.AddMissing("The rotated copies cannot be listed: " + err.Error())
	}
	for _, name := range copies {
		l.paths, l.copies[name] = append(l.paths, name), true
	}
}

// explain turns a failure to read a file into the command that would read it. The site may know no facts.
func (l *Log) explain(err error, path string, follows bool) error {
	read := "cat"
	if follows {
		read = "tail -F"
	}
	owner := cmp.Or(SlurmUser(&l.site.facts), "slurm")
	asOwner := fmt.Sprintf("sudo -u %s %s %s | %s", owner, read, slurm.ShellWord(path), l.request.Again)
	switch {
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("you may not read %s: if you are allowed sudo, run\n  %s", path, asOwner)
	case errors.Is(err, fs.ErrNotExist) && l.site.facts.IsKnown():
		return fmt.Errorf("%s is not on this host: the controller, %s, has it, so run\n  ssh %[2]s %s",
			path, l.controller(), asOwner)
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("there is no file %s: check the name, or leave out --file", path)
	}
	return fmt.Errorf("%s cannot be read: %w", path, err)
}

func (l *Log) controller() string {
	host, _, _ := strings.Cut(l.site.facts.Setting("SlurmctldHost[0]"), "(")
	return cmp.Or(host, "CONTROLLER")
}
