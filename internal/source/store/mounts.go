package store

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// FileName names the default store in a directory. Where file locks do not reach other hosts, two login nodes
// could damage one file, so each has its own.
func FileName(dir string) string {
	mounts, mountsErr := os.ReadFile("/proc/self/mounts")
	host, hostErr := os.Hostname()
	if mountsErr == nil && hostErr == nil && locksAreLocal(string(mounts), resolved(dir)) {
		return "history-" + host + ".db"
	}
	return "history.db"
}

// resolved follows the links in a path whose end may not exist yet.
func resolved(path string) string {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if target, err := filepath.EvalSymlinks(path); err == nil {
			return target
		}
	}
	return path
}

// locksAreLocal reads NFS's and Lustre's options of the mount on which a path lies.
func locksAreLocal(mounts, path string) bool {
	longest, local := -1, false
	for line := range strings.Lines(mounts) {
		cells := strings.Fields(line)
		if len(cells) < 4 {
			continue
		}
		point := strings.TrimSuffix(strings.ReplaceAll(cells[1], `\040`, " "), "/")
		if len(point) >= longest && strings.HasPrefix(path+"/", point+"/") {
			longest, local = len(point), slices.ContainsFunc(strings.Split(cells[3], ","), func(option string) bool {
				return option == "nolock" || option == "local_lock=all" || option == "local_lock=posix" || option == "localflock"
			})
		}
	}
	return local
}
