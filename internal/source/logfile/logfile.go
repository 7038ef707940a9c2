// Package logfile reads parts of a job's files on behalf of the job's owner. The owner chooses the paths, and the
// reader may be root, so a path is never trusted: it may lead to another person's file, a device or a pipe.
package logfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sfit-hpc/sfit/internal/model/units"
)

// ErrNotAFile is a folder, a device or a pipe.
var ErrNotAFile = errors.New("it is not a plain file")

// Part is some bytes of a file.
type Part struct {
	Data         []byte
	Offset, Size units.Bytes
	Modified     time.Time
}

// Files are one person's.
type Files interface {
	// Read returns at most so many bytes from an offset. FromEnd gives the last ones.
	Read(path string, offset, most units.Bytes) (Part, error)
	// Names lists a folder, or gives nothing.
	Names(folder string) []string
}

// FromEnd is the offset of a file's tail.
const FromEnd units.Bytes = -1

// OwnedBy is the real files of the user with this uid.
type OwnedBy int

// Read implements Files. Where sfit runs as somebody else, a file that is not the owner's own does not exist.
func (owner OwnedBy) Read(path string, offset, most units.Bytes) (Part, error) {
	file, info, err := owner.open(path)
	if err != nil && int(owner) != os.Geteuid() {
		return Part{}, fs.ErrNotExist // any other answer would tell something of another person's files
	} else if err != nil {
		return Part{}, err
	}
	part, err := readPart(file, units.Bytes(info.Size()), offset, most)
	part.Modified = info.ModTime()
	return part, errors.Join(err, file.Close())
}

// open judges what the path leads to before it opens that for reading, since opening a device or a pipe has effects.
// Both steps use one descriptor, so a link that changes in between changes nothing.
func (owner OwnedBy) open(path string) (*os.File, fs.FileInfo, error) {
	place, err := os.OpenFile(path, unix.O_PATH, 0)
	if err != nil {
		return nil, nil, errors.Unwrap(err)
	}
	defer place.Close() //nolint:errcheck // nothing was read or written through it
	info, err := place.Stat()
	if err != nil {
		return nil, nil, err
	}
	status, hasOwner := info.Sys().(*syscall.Stat_t)
	switch {
	case !info.Mode().IsRegular():
		return nil, nil, ErrNotAFile
	case int(owner) != os.Geteuid() && (!hasOwner || int(status.Uid) != int(owner)):
		return nil, nil, fs.ErrPermission
	}
	file, err := os.OpenFile(fmt.Sprintf("/proc/self/fd/%d", place.Fd()), os.O_RDONLY|unix.O_NONBLOCK, 0)
	return file, info, errors.Unwrap(err)
}

// Names implements Files.
func (OwnedBy) Names(folder string) []string {
	const most = 200_000
	opened, err := os.OpenFile(folder, os.O_RDONLY|unix.O_DIRECTORY, 0)
	if err != nil {
		return nil
	}
	defer opened.Close()                  //nolint:errcheck // it was only read
	names, _ := opened.Readdirnames(most) //nolint:errcheck // those read so far will do
	return names
}

func readPart(file io.ReaderAt, size, offset, most units.Bytes) (Part, error) {
	if offset == FromEnd {
		offset = max(size-most, 0)
	}
	part := Part{Data: make([]byte, max(min(most, size-offset), 0)), Offset: offset, Size: size}
	count, err := file.ReadAt(part.Data, int64(offset))
	if errors.Is(err, io.EOF) {
		err = nil
	}
	part.Data = part.Data[:count]
	return part, err
}

// MadeUp gives the text of files that are not on any disk.
type MadeUp func(path string) (text string, exists bool)

// Read implements Files.
func (m MadeUp) Read(path string, offset, most units.Bytes) (Part, error) {
	text, exists := m(path)
	if !exists {
		return Part{}, fs.ErrNotExist
	}
	return readPart(strings.NewReader(text), units.Bytes(len(text)), offset, most)
}

// Names implements Files.
func (MadeUp) Names(string) []string { return nil }
