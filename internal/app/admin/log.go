package admin

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/sfit-hpc/sfit/internal/source/slurm"
)

// LogPath returns where the controller writes its log. again is the caller's command, reading standard input.
func (a *Admin) LogPath(again string) (string, error) {
	path := a.Facts.Setting("SlurmctldLogFile")
	if path == "" {
		return "", fmt.Errorf("slurmctld has no log file (SlurmctldLogFile), so it logs to the system: on %s, run\n  sudo journalctl -u slurmctld -o short-iso | %s",
			a.controller(), again)
	}
	return path, nil
}

// ExplainLog turns a failure to read a log into the command that would read it. The Admin may know no facts.
func (a *Admin) ExplainLog(err error, path string, follows bool, again string) error {
	read := "cat "
	if follows {
		read = "tail -F "
	}
	asOwner := "sudo -u " + cmp.Or(SlurmUser(&a.Facts), "slurm") + " " + read + slurm.ShellWord(path)
	switch {
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("you may not read %s: if you are allowed sudo, run\n  %s | %s", path, asOwner, again)
	case errors.Is(err, fs.ErrNotExist) && a.Facts.IsKnown():
		return fmt.Errorf("%s is not on this host: the controller, %s, has it, so run\n  ssh %s %s | %s",
			path, a.controller(), a.controller(), asOwner, again)
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("there is no file %s: check the name, or leave out --file", path)
	case err != nil:
		return fmt.Errorf("%s cannot be read: %w", path, err)
	}
	return nil
}

func (a *Admin) controller() string {
	host, _, _ := strings.Cut(a.Facts.Setting("SlurmctldHost[0]"), "(")
	return cmp.Or(host, "CONTROLLER")
}
