package ctldlog

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
)

// Follower reads a file that grows, and goes on in the new one when it is rotated or emptied.
type Follower struct {
	path string
	wait func() error

	file   *os.File
	offset int64
	// head is the file's first bytes. They change when it has been emptied, even if it has grown as long again.
	head []byte
	// wasIdle says that time has passed since the last read.
	wasIdle bool
}

// Follow opens the file. Each time that there is nothing to read, it calls wait, whose error ends the reading.
func Follow(path string, wait func() error) (*Follower, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	return &Follower{path: path, wait: wait, file: file}, nil
}

// Close closes the file.
func (f *Follower) Close() error { return f.file.Close() }

func (f *Follower) Read(buffer []byte) (int, error) {
	for {
		if f.wasIdle && f.wasEmptied() {
			f.offset, f.head = 0, nil
		}
		// Asked before the read, so that the old file's last lines are not left behind.
		replaced := f.isReplaced()
		count, err := f.file.ReadAt(buffer, f.offset)
		f.offset, f.wasIdle = f.offset+int64(count), false
		switch {
		case count > 0:
			const headLength = 256
			f.head = append(f.head, buffer[:min(count, headLength-len(f.head))]...)
			return count, nil
		case !errors.Is(err, io.EOF):
		case replaced:
			err = f.reopen()
		default:
			f.wasIdle, err = true, f.wait()
		}
		if err != nil {
			return 0, err
		}
	}
}

func (f *Follower) wasEmptied() bool {
	info, err := f.file.Stat()
	if err == nil && info.Size() < f.offset {
		return true
	}
	head := make([]byte, len(f.head))
	_, err = f.file.ReadAt(head, 0)
	return err == nil && !bytes.Equal(head, f.head)
}

// isReplaced waits for a line in the new file: until it is signalled, slurmctld goes on writing to the old one.
func (f *Follower) isReplaced() bool {
	old, oldErr := f.file.Stat()
	current, err := os.Stat(f.path)
	return oldErr == nil && err == nil && !os.SameFile(old, current) && current.Size() > 0
}

func (f *Follower) reopen() error {
	file, err := os.Open(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil // rotated once more
	} else if err != nil {
		return err
	}
	old := f.file
	f.file, f.offset, f.head = file, 0, nil
	return old.Close()
}

// Tail keeps the last lines that it is given.
type Tail struct {
	most, oldest int
	texts        [][]byte
	clock        *clock
	// Dropped counts the earlier lines.
	Dropped int
}

// NewTail keeps so many lines, which must be at least one.
func NewTail(most int) *Tail { return &Tail{most: most} }

// Add keeps a copy of the line.
func (t *Tail) Add(line *Line) {
	t.clock = line.clock
	if len(t.texts) < t.most {
		t.texts = append(t.texts, append([]byte(nil), line.Text...))
		return
	}
	t.texts[t.oldest] = append(t.texts[t.oldest][:0], line.Text...)
	t.oldest, t.Dropped = (t.oldest+1)%t.most, t.Dropped+1
}

// Emit passes on the lines, oldest first.
func (t *Tail) Emit(emit func(*Line)) {
	line := Line{clock: t.clock}
	for i := range t.texts {
		line.split(t.texts[(t.oldest+i)%len(t.texts)])
		emit(&line)
	}
}
