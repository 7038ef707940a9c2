package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sfit-hpc/sfit/internal/app/admin"
	"github.com/sfit-hpc/sfit/internal/model/units"
	"github.com/sfit-hpc/sfit/internal/source/ctldlog"
	"github.com/sfit-hpc/sfit/internal/source/demo"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// logReader reads the files that `admin log` was pointed at, oldest first.
type logReader struct {
	*program
	site    *admin.Admin
	scanner *ctldlog.Scanner
	paths   []string
	// copies holds the paths that were found, and not asked for. One that cannot be read only makes the answer partial.
	copies map[string]bool
	follow bool
	// again is the command that reads the same from standard input.
	again   string
	dropped int
}

func (o *logOptions) open(cmd *cobra.Command, a *program, query ctldlog.Query) (*logReader, error) {
	r := &logReader{
		program: a, site: &admin.Admin{}, scanner: ctldlog.NewScanner(query, a.Now()), copies: map[string]bool{}, follow: o.follow, again: fromStdin(cmd),
	}
	files, rotated := o.files, o.rotated
	switch {
	case len(files) > 0:
	case a.choice.Demo:
		files, a.process.Stdin = []string{"-"}, strings.NewReader(demo.ControllerLog())
	default:
		var err error
		if r.site, err = admin.Open(cmd.Context(), a.Slurm); err != nil {
			return nil, fmt.Errorf("%w\n  The log itself needs no controller: name it with --file, such as /var/log/slurm/slurmctld.log", err)
		}
		path, err := r.site.LogPath(r.again)
		if err != nil {
			return nil, err
		}
		files, rotated = []string{path}, rotated || !cmd.Flags().Changed("rotated") && (len(o.jobs) > 0 || !query.Window.Since.IsZero())
	}
	for _, path := range files {
		if path != "-" {
			if err := r.addCopies(path, rotated, query.Window.Since); err != nil {
				return nil, err
			}
		}
		r.paths = append(r.paths, path)
	}
	return r, nil
}

// addCopies also makes sure of the file itself, before anything is printed.
func (r *logReader) addCopies(path string, rotated bool, since time.Time) error {
	const readable = 4
	if err := syscall.Access(path, readable); err != nil || !rotated {
		return r.site.ExplainLog(err, path, r.follow, r.again)
	}
	copies, err := ctldlog.Rotated(path, since)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		r.Notes.AddMissing("The rotated copies cannot be listed: " + err.Error())
	}
	for _, name := range copies {
		r.paths, r.copies[name] = append(r.paths, name), true
	}
	return nil
}

func fromStdin(cmd *cobra.Command) string {
	again := slurm.Command{Name: "sfit", Args: []string{"admin", "log", "--file", "-"}}
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		value := flag.Value.String()
		if list, isList := flag.Value.(pflag.SliceValue); isList {
			value = strings.Join(list.GetSlice(), ",")
		}
		switch {
		case flag.Name == "file" || flag.Name == "rotated" || cmd.InheritedFlags().Lookup(flag.Name) != nil:
		case value == "true":
			again.Args = append(again.Args, "--"+flag.Name)
		default:
			again.Args = append(again.Args, "--"+flag.Name+"="+value)
		}
	})
	return again.Line()
}

func (r *logReader) name() string {
	if last := r.paths[len(r.paths)-1]; last != "-" {
		return last
	}
	return "the log"
}

// read passes on the selected lines, or only the last of those that are there at first.
func (r *logReader) read(ctx context.Context, last int, emit func(*ctldlog.Line)) error {
	take, caughtUp := emit, func() {}
	if last > 0 {
		tail := ctldlog.NewTail(last)
		take, caughtUp = tail.Add, sync.OnceFunc(func() {
			tail.Emit(emit)
			take, r.dropped = emit, tail.Dropped
		})
	}
	defer caughtUp()
	for i, path := range r.paths {
		var wait func() error
		if r.follow && i == len(r.paths)-1 {
			wait = func() error {
				const betweenLooks = 250 * time.Millisecond
				caughtUp()
				return r.flushAndPause(ctx, betweenLooks)
			}
		}
		err := r.readFile(ctx, path, wait, func(line *ctldlog.Line) { take(line) })
		if flushErr := r.out.Flush(); flushErr != nil {
			return flushErr
		}
		if err = r.site.ExplainLog(err, path, wait != nil, r.again); err != nil && (!r.copies[path] || ctx.Err() != nil) {
			return err
		} else if err != nil {
			r.Notes.AddMissing(err.Error())
		}
	}
	return nil
}

func (r *logReader) readFile(ctx context.Context, path string, wait func() error, emit func(*ctldlog.Line)) (err error) {
	file := io.NopCloser(r.process.Stdin)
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
	return r.scanner.Scan(ctx, flushingReader{input, r.out}, emit)
}

// flushingReader shows the lines so far before each read, which may block. It also ends the reading when nobody listens.
type flushingReader struct {
	input  io.Reader
	output interface{ Flush() error }
}

func (f flushingReader) Read(buffer []byte) (int, error) {
	if err := f.output.Flush(); err != nil {
		return 0, err
	}
	return f.input.Read(buffer)
}

func (r *logReader) addNotes(knowsOfLimit bool) {
	if r.dropped > 0 && !knowsOfLimit {
		r.Notes.Add(fmt.Sprintf("%s came before these: `--lines 0` shows all.", units.Plural(r.dropped, "line")))
	}
	if count := r.scanner.Undated; count > 0 {
		r.Notes.AddMissing(fmt.Sprintf("The window leaves out %s with no date. With LogTimeFormat=clock, none has one.", units.Plural(count, "line")))
	}
	if count := r.scanner.Cut; count > 0 {
		r.Notes.AddMissing(fmt.Sprintf("%s had to be cut at %s.", units.Plural(count, "line"), units.Bytes(ctldlog.LongestLine)))
	}
}
