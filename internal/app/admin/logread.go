package admin

import (
	"context"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/ctldlog"
)

// Read passes on the chosen lines. It calls flush before whatever may block, and stops if nobody listens any more.
func (l *Log) Read(ctx context.Context, emit func(*ctldlog.Line), flush func() error) error {
	notes, scanner := l.site.Notes, ctldlog.NewScanner(l.query, l.site.Now())
	// Only the last of the lines that are there at first are wanted, and then all that follow.
	take, caughtUp := emit, func() {}
	if last := l.request.last(); last > 0 {
		tail := ctldlog.NewTail(last)
		take, caughtUp = tail.Add, sync.OnceFunc(func() {
			tail.Emit(emit)
			take = emit
			if tail.Dropped > 0 && !l.request.Last.IsKnown() && !l.request.Follow {
				notes.Add(units.Plural(tail.Dropped, "line") + " came before these: `--lines 0` shows all.")
			}
		})
	}
	defer l.noteUnread(scanner)
	defer caughtUp()
	isEmpty := true
	scan := func(input io.Reader) error {
		return scanner.Scan(ctx, flushingReader{input, flush}, func(line *ctldlog.Line) {
			isEmpty = false
			take(line)
		})
	}
	for i, path := range l.paths {
		var wait func() error
		if l.request.Follow && i == len(l.paths)-1 {
			wait = func() error {
				const betweenLooks = 250 * time.Millisecond
				caughtUp()
				if err := flush(); err != nil {
					return err
				}
				return pause(ctx, betweenLooks)
			}
		}
		err := l.readFile(path, wait, scan)
		if flushErr := flush(); flushErr != nil {
			return flushErr
		}
		if err != nil && (!l.copies[path] || ctx.Err() != nil) {
			return l.explain(err, path, wait != nil)
		} else if err != nil {
			notes.AddMissing(l.explain(err, path, false).Error())
		}
	}
	if isEmpty {
		l.noteNoMatch()
	}
	return nil
}

func (l *Log) readFile(path string, wait func() error, scan func(io.Reader) error) (err error) {
	file := io.NopCloser(l.request.Stdin)
	switch {
	case path == "-":
	case wait != nil:
		file, err = ctldlog.Follow(path, wait)
	default:
		file, err = os.Open(path)
	}
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // it was only read
	input, err := ctldlog.Unpack(file)
	if err != nil {
		return err
	}
	return scan(input)
}

type flushingReader struct {
	input io.Reader
	flush func() error
}

func (f flushingReader) Read(buffer []byte) (int, error) {
	if err := f.flush(); err != nil {
		return 0, err
	}
	return f.input.Read(buffer)
}

// Summarize groups the chosen lines, the most frequent first.
func (l *Log) Summarize(ctx context.Context) ([]*ctldlog.Group, error) {
	var summary ctldlog.Summary
	err := l.Read(ctx, summary.Add, ctx.Err)
	if summary.Ungrouped > 0 {
		const full = "The summary holds %s of message, so it leaves out %s: narrow it with --since or --level."
		kinds, lines := units.Plural(ctldlog.MostGroups, "kind"), units.Plural(summary.Ungrouped, "line")
		l.site.Notes.AddMissing(fmt.Sprintf(full, kinds, lines))
	}
	return summary.Groups(), err
}

func (l *Log) noteNoMatch() {
	name := l.paths[len(l.paths)-1]
	if name == "-" {
		name = "the log"
	}
	if l.request.Summary {
		l.site.Notes.Add(fmt.Sprintf("No line of %s at level %s or above matches.", name, l.query.Level))
	} else {
		l.site.Notes.Add(fmt.Sprintf("No line of %s matches.", name))
	}
}

func (l *Log) noteUnread(scanner *ctldlog.Scanner) {
	const undated = "The window leaves out %s with no date. With LogTimeFormat=clock, none has one. " +
		"If the journal has its months in another language, save it with `journalctl -o short-iso`."
	if scanner.Undated > 0 {
		l.site.Notes.AddMissing(fmt.Sprintf(undated, units.Plural(scanner.Undated, "line")))
	}
	if scanner.Cut > 0 {
		longest := units.Bytes(ctldlog.LongestLine)
		l.site.Notes.AddMissing(fmt.Sprintf("%s had to be cut at %s.", units.Plural(scanner.Cut, "line"), longest))
	}
}
