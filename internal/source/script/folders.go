package script

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/sfit-hpc/sfit/internal/model/sbatch"
)

// FolderMistakes looks on this host for the folders that the job starts in and writes its output to.
func (d *Draft) FolderMistakes(user string) (mistakes []sbatch.Mistake) {
	work, _ := sbatch.Last(d.Options, "chdir")
	if _, err := os.Stat(cmp.Or(work.Value, ".")); errors.Is(err, fs.ErrNotExist) {
		return []sbatch.Mistake{{Code: sbatch.NoWorkingFolder, Line: work.Line, Written: work.Value}}
	}
	known := strings.NewReplacer("%%", "%", "%x", d.Request.Name, "%u", cmp.Or(user, "%u"))
	for _, name := range []string{"output", "error"} {
		given, isGiven := sbatch.Last(d.Options, name)
		if !isGiven || strings.ContainsAny(given.Value, `\$`) || strings.EqualFold(given.Value, "none") {
			continue
		}
		path := known.Replace(given.Value)
		if !filepath.IsAbs(path) && work.Value != "" {
			path = work.Value + "/" + path
		}
		code, written := outputMistake(path)
		if code != "" && (len(mistakes) == 0 || mistakes[0].Written != written) {
			mistakes = append(mistakes, sbatch.Mistake{Code: code, Line: given.Line, Written: written})
		}
	}
	return mistakes
}

func outputMistake(path string) (code sbatch.Code, written string) {
	folder := filepath.Dir(path)
	// A folder for each task or node may have been made beforehand. One named for the job's id cannot have been.
	if regexp.MustCompile(`%\d*[abNntsu]`).MatchString(folder) {
		return "", ""
	}
	file, fileErr := os.Stat(path)
	folderErr := unix.Access(folder, unix.W_OK)
	switch {
	case fileErr == nil && file.IsDir():
		return sbatch.OutputIsAFolder, path
	case fileErr == nil:
		return "", ""
	case errors.Is(folderErr, fs.ErrNotExist):
		return sbatch.NoOutputFolder, folder
	case errors.Is(folderErr, fs.ErrPermission):
		return sbatch.OutputUnwritable, folder
	}
	return "", ""
}
