package recordings

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Scripts is the folder, among the recordings, for the copies that `sfit submit --record` submits. Each has a folder
// of its own there, named after its text and its original.
const Scripts = "scripts"

// linkSuffix names the link, beside a copy, to the script that it was made from.
const linkSuffix = ".original"

// Latest returns a copy's original if that has been edited since, and otherwise the path as it is.
func Latest(path string) string {
	original, err := os.Readlink(path + linkSuffix)
	if err != nil || filepath.Base(filepath.Dir(filepath.Dir(path))) != Scripts {
		return path
	}
	edited, err := os.Stat(original)
	submitted, folderErr := os.Stat(filepath.Dir(path))
	if err == nil && folderErr == nil && edited.ModTime().After(submitted.ModTime()) {
		return original
	}
	return path
}

// SaveScript writes a copy in one step, since another sbatch may be reading the same one. It removes those that have
// not been submitted for a month.
func SaveScript(path, text, original string) error {
	own := filepath.Dir(path)
	if err := os.MkdirAll(own, 0o700); err != nil {
		return err
	}
	if saved, err := os.ReadFile(path); err != nil || string(saved) != text {
		file, err := os.CreateTemp(own, "")
		if err != nil {
			return err
		}
		if err := errors.Join(write(file, []byte(text)), file.Close()); err != nil {
			return errors.Join(err, os.Remove(file.Name()))
		}
		if err := os.Rename(file.Name(), path); err != nil {
			return err
		}
	}
	if err := os.Symlink(original, path+linkSuffix); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	if err := os.Chtimes(own, time.Time{}, time.Now()); err != nil {
		return err
	}
	entries, err := os.ReadDir(filepath.Dir(own))
	for _, entry := range entries {
		if info, infoErr := entry.Info(); infoErr == nil && time.Since(info.ModTime()) > 30*units.Day {
			err = errors.Join(err, os.RemoveAll(filepath.Join(filepath.Dir(own), entry.Name())))
		}
	}
	return err
}
