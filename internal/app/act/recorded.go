package act

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/source/config"
	"github.com/sfit-hpc/sfit/internal/source/recordings"
	"github.com/sfit-hpc/sfit/internal/source/script"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// planRecording names a copy of the script that starts the recorder. It has the script's name, which the job takes.
func (p *Submit) planRecording() error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	dir, draft := config.RecordingsDir(), p.Check.Script
	if dir == "" {
		return errors.New("there is no home folder to record in: set XDG_STATE_HOME")
	}
	if p.recordedText, err = script.WithFirstCommand(draft.Text, slurm.ShellWord(program)+" record || true"); err != nil {
		return app.BadOptionf("record", "%w", err)
	}
	if p.original, err = filepath.Abs(draft.Path); err != nil {
		return err
	}
	digest := fmt.Sprintf("%.6x", sha256.Sum256([]byte(p.original+"\n"+p.recordedText)))
	p.RecordedCopy = filepath.Join(dir, recordings.Scripts, digest, filepath.Base(draft.Path))
	return nil
}
