package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// host is this machine, with its mounts as /proc lists them. Where file locks do not reach other hosts, two login
// nodes would damage one file: so each has its own, and a file belongs to the first host that opens it.
type host struct{ name, mounts string }

// thisHost has no mounts where it cannot tell, and then takes every lock to hold.
func thisHost() host {
	mounts, mountsErr := os.ReadFile("/proc/self/mounts")
	name, nameErr := os.Hostname()
	if mountsErr != nil || nameErr != nil {
		return host{}
	}
	return host{name, string(mounts)}
}

// FileName names the default store in a directory.
func FileName(dir string) string { return thisHost().fileName(dir) }

func (h host) fileName(dir string) string {
	const usual = "history.db"
	mount := h.mountOf(dir)
	if !mount.hasLocalLocks() {
		return usual
	}
	// The first release used the usual name on BeeGFS, and one host goes on with that history.
	path := filepath.Join(dir, usual)
	if _, err := os.Stat(path); err == nil && mount.kind == "beegfs" && h.claim(path) == nil {
		return usual
	}
	return "history-" + h.name + ".db"
}

// claim fails if a file belongs to another host. Even a reader there could undo a write that it takes for abandoned.
func (h host) claim(path string) error {
	if mount := h.mountOf(path); !mount.hasLocalLocks() {
		return nil
	}
	// Of two hosts that make the link at once, one fails.
	link := resolved(path) + "-host"
	err := os.Symlink(h.name, link)
	if !errors.Is(err, fs.ErrExist) {
		return nil // it is ours, or nobody can write here
	}
	owner, err := os.Readlink(link)
	if err == nil && owner != h.name {
		return fmt.Errorf("%w, and %s uses it (%s says so)", ErrOtherHost, owner, link)
	}
	return err
}

// resolved follows the links in a path whose end may not exist yet.
func resolved(path string) string {
	target, err := filepath.EvalSymlinks(path)
	switch {
	case err == nil:
		return target
	case path == filepath.Dir(path):
		return path
	}
	return filepath.Join(resolved(filepath.Dir(path)), filepath.Base(path))
}

type mount struct {
	kind    string
	options []string
}

func (h host) mountOf(path string) (found mount) {
	path = resolved(path)
	longest := -1
	for line := range strings.Lines(h.mounts) {
		cells := strings.Fields(line)
		if len(cells) < 4 {
			continue
		}
		point := strings.TrimSuffix(strings.ReplaceAll(cells[1], `\040`, " "), "/")
		if len(point) >= longest && strings.HasPrefix(path+"/", point+"/") {
			longest, found = len(point), mount{cells[2], strings.Split(cells[3], ",")}
		}
	}
	return found
}

// hasLocalLocks reads NFS's and Lustre's options. BeeGFS's locks are local unless its client's settings say otherwise.
func (m *mount) hasLocalLocks() bool {
	if m.kind == "beegfs" {
		return !slices.ContainsFunc(m.options, namesGlobalLocks)
	}
	return slices.ContainsFunc(m.options, func(option string) bool {
		return slices.Contains([]string{"nolock", "local_lock=all", "local_lock=posix", "localflock"}, option)
	})
}

func namesGlobalLocks(option string) bool {
	path, isSettings := strings.CutPrefix(option, "cfgFile=")
	if !isSettings {
		return false
	}
	settings, err := os.ReadFile(path)
	return err == nil && regexp.MustCompile(`(?m)^\s*tuneUseGlobalFileLocks\s*=\s*true\b`).Match(settings)
}
