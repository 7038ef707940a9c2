package script

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"github.com/sfit-hpc/sfit/internal/model/units"
)

// maxSize is Slurm's default limit on a script (max_script_size).
const maxSize = 4 * units.MiB

// Read reads and parses a script, as sbatch would in this environment.
func Read(path string) (*Script, error) {
	text, _, err := readFile(path)
	if err != nil {
		return nil, err
	}
	s, err := Parse(path, text)
	if err == nil {
		s.readEnvironment()
	}
	return s, err
}

func readFile(path string) (string, fs.FileInfo, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", nil, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	case err != nil:
		return "", nil, err
	case !info.Mode().IsRegular() || units.Bytes(info.Size()) > maxSize:
		return "", nil, fmt.Errorf("%s is %w, in a file of at most %s", path, ErrNotScript, maxSize)
	}
	text, err := os.ReadFile(path)
	return string(text), info, err
}

// Save replaces the script in one step, keeping its mode, and returns the path of a copy of the old one.
// A symbolic link is followed, and an earlier backup is never overwritten.
func (e *Edit) Save() (backup string, err error) {
	path, err := filepath.EvalSymlinks(e.script.Path)
	if err != nil {
		return "", err
	}
	old, info, err := readFile(path)
	switch {
	case err != nil:
		return "", err
	case old != strings.Join(e.script.lines, ""):
		return "", fmt.Errorf("%s changed while sfit was working: run the command again", path)
	case info.Mode()&0o200 == 0:
		return "", fmt.Errorf("%s is read-only: allow writing with chmod u+w, or edit a copy", path)
	}
	temporary, err := os.CreateTemp(filepath.Dir(path), ".sfit-*")
	if err != nil {
		return "", fmt.Errorf("cannot write beside %s, which is unchanged: %w", path, err)
	}
	err = fill(temporary, e.Text(), info)
	if err == nil {
		backup, err = backUp(path, old, info)
	}
	if err == nil {
		err = os.Rename(temporary.Name(), path)
	}
	if err != nil {
		return "", errors.Join(fmt.Errorf("%s is unchanged: %w", path, err), os.Remove(temporary.Name()))
	}
	return backup, nil
}

func backUp(path, text string, like fs.FileInfo) (string, error) {
	name := path + ".bak"
	for number := 2; ; number++ {
		file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		switch {
		case errors.Is(err, fs.ErrExist):
			name = path + ".bak" + strconv.Itoa(number)
		case err != nil:
			return "", err
		default:
			if err := fill(file, text, like); err != nil {
				return "", errors.Join(err, os.Remove(name))
			}
			return name, nil
		}
	}
}

// fill writes a new file to disk with another's owner and mode, and closes it.
func fill(file *os.File, text string, like fs.FileInfo) error {
	_, err := io.WriteString(file, text)
	return errors.Join(err, copyOwner(file, like), file.Chmod(like.Mode()), file.Sync(), file.Close())
}

// copyOwner keeps the owner and group as far as the caller may: only root can give a file away.
func copyOwner(file *os.File, like fs.FileInfo) error {
	owner, known := like.Sys().(*syscall.Stat_t)
	if !known || file.Chown(int(owner.Uid), int(owner.Gid)) == nil {
		return nil
	}
	err := file.Chown(-1, int(owner.Gid))
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.EINVAL) {
		return nil
	}
	return err
}
