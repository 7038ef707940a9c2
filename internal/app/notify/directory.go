package notify

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// directory is where mail keeps its state. What root writes there is given to the directory's owner, so that a flush
// by root leaves nothing that SlurmUser cannot read. No link leads out of it.
type directory struct {
	*os.Root
	uid, gid int
}

func openDirectory(path string, folders ...string) (*directory, error) {
	if err := os.MkdirAll(path, 0o700); err != nil {
		return nil, err
	}
	if err := unix.Access(path, unix.W_OK); err != nil {
		return nil, &fs.PathError{Op: "write to", Path: path, Err: err}
	}
	var status syscall.Stat_t
	if err := syscall.Stat(path, &status); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(path)
	if err != nil {
		return nil, err
	}
	d := &directory{root, int(status.Uid), int(status.Gid)}
	for _, folder := range folders {
		if err = root.Mkdir(folder, 0o700); err == nil && os.Geteuid() == 0 {
			err = root.Lchown(folder, d.uid, d.gid)
		}
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return nil, errors.Join(err, root.Close())
		}
	}
	return d, nil
}

// lock opens and locks a file, or returns errTaken.
func (d *directory) lock(name string) (*os.File, error) {
	file, err := d.OpenFile(name, os.O_RDWR, 0) // NFS locks only what is open for writing
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errTaken
	} else if err != nil {
		return nil, err
	}
	if err = syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err == nil {
		// Its holder may have removed or replaced it between the open and the lock.
		opened, openedErr := file.Stat()
		current, currentErr := d.Stat(name)
		if openedErr == nil && currentErr == nil && os.SameFile(opened, current) {
			return file, nil
		}
	}
	if err == nil || errors.Is(err, syscall.EWOULDBLOCK) {
		err = errTaken
	}
	return nil, errors.Join(err, file.Close())
}

// replace writes a value as JSON, whole or not at all, and returns the file, locked since before it had its name.
func (d *directory) replace(name string, value any) (*os.File, error) {
	draft := name + ".new"
	if err := d.Remove(draft); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	file, err := d.create(draft)
	if err != nil {
		return nil, err
	}
	encoder := json.NewEncoder(file)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err = errors.Join(syscall.Flock(int(file.Fd()), syscall.LOCK_EX), encoder.Encode(value), file.Sync()); err == nil {
		err = d.Rename(draft, name)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close(), d.Remove(draft))
	}
	return file, nil
}

func (d *directory) create(name string) (*os.File, error) {
	file, err := d.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil && os.Geteuid() == 0 {
		if err = file.Chown(d.uid, d.gid); err != nil {
			return nil, errors.Join(err, file.Close())
		}
	}
	return file, err
}
