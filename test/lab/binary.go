package lab

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
)

// Binary builds sfit as it is released, where every user may run it, and returns its path.
func Binary(t T) string {
	t.Helper()
	path, err := build()
	check(t, err)
	return path
}

// build keeps one binary for each source tree. The go command links it again only after a change,
// so the test packages share one link.
var build = sync.OnceValues(func() (string, error) {
	tree := sha256.Sum256([]byte(Root()))
	dir := fmt.Sprintf("/tmp/sfit-build-%d-%x", os.Getuid(), tree[:4])
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	lock, err := os.Open(dir)
	if err != nil {
		return "", err
	}
	defer lock.Close() //nolint:errcheck // it was opened only to be locked
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return "", err
	}
	path := filepath.Join(dir, "sfit")
	command := exec.Command("go", "build", "-buildvcs=false", "-o", path, "./cmd/sfit")
	command.Dir, command.Env = Root(), append(os.Environ(), "CGO_ENABLED=0")
	if output, err := command.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building sfit: %w\n%s", err, output)
	}
	return path, nil
})
