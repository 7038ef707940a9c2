package recordings

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/sfit-hpc/sfit/internal/model/units"
)

// Scripts is the folder, among the recordings, for the copies that `sfit submit --record` submits. Each has a folder
// of its own there, named after its text.
const Scripts = "scripts"

// SaveScript writes a copy in one step, since another sbatch may be reading the same one. It removes those that have
// not been submitted for a month.
func SaveScript(path, text string) error {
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
