package cli

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/sfit-hpc/sfit/internal/app"
)

// checkOutput refuses, before any slow work, a file that cannot be written or that is the input.
func (a *program) checkOutput(path string) error {
	if path == "" || path == "-" {
		return nil
	}
	existing, err := os.Stat(path)
	if err != nil {
		if _, err := os.Stat(filepath.Dir(path)); err != nil {
			return cannotWrite(path, err)
		}
		return nil
	}
	if existing.IsDir() {
		return app.Invalidf("%s is a directory: name a file in it", path)
	}
	if a.Dump == nil {
		return nil
	}
	if input, err := os.Stat(a.Dump.Path); err == nil && os.SameFile(input, existing) {
		return app.Invalidf("%s is also the input: name another file to write", path)
	}
	return nil
}

// writeFile writes a file, or standard output for "-". An old file is replaced only once the new one is whole.
func (a *program) writeFile(path string, write func(io.Writer) error) error {
	if path == "-" {
		return write(a.out)
	}
	target := path
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		target = resolved
	}
	existing, err := os.Stat(path)
	if err == nil && !existing.Mode().IsRegular() {
		device, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return cannotWrite(path, err)
		}
		return errors.Join(write(device), device.Close())
	}
	draft := filepath.Join(filepath.Dir(target), ".sfit-"+rand.Text())
	file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return cannotWrite(path, err)
	}
	if existing != nil {
		err = file.Chmod(existing.Mode().Perm())
	}
	if err == nil {
		err = write(file)
	}
	if err = errors.Join(err, file.Close()); err == nil {
		err = os.Rename(file.Name(), target)
	}
	if err == nil {
		return nil
	}
	if failed, isPathErr := errors.AsType[*fs.PathError](err); isPathErr && failed.Path == file.Name() {
		err = cannotWrite(path, failed)
	}
	return errors.Join(err, os.Remove(file.Name()))
}

func cannotWrite(path string, err error) error {
	if failed, isPathErr := errors.AsType[*fs.PathError](err); isPathErr {
		err = failed.Err
	}
	return fmt.Errorf("cannot write %s: %w; name a file in a directory of yours that has room", path, err)
}
