package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestLocksAreLocal(t *testing.T) {
	settings := filepath.Join(t.TempDir(), "global.conf")
	text := "# tuneUseGlobalFileLocks = false\ntuneUseGlobalFileLocks        = true\n"
	if err := os.WriteFile(settings, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	login := host{"login1", `/dev/sda1 / ext4 rw 0 0
nas:/home /home1 nfs rw,vers=3,nolock,local_lock=all 0 0
nas:/home2 /home12 nfs4 rw,local_lock=none 0 0
10.0.0.1@o2ib:/fs /home1/big\040files lustre rw,flock 0 0
10.0.0.1@o2ib:/fs /scratch lustre rw,localflock 0 0
beegfs_nodev /bee beegfs rw,relatime,cfgFile=/etc/beegfs/absent.conf 0 0
beegfs_nodev /global beegfs rw,relatime,cfgFile=` + settings + " 0 0\n"}
	for dir, isLocal := range map[string]bool{
		"/var/lib": false, "/home1/ana": true, "/home12/ana": false, "/home1/big files/x": false, "/scratch": true,
		"/bee/ana": true, "/global/ana": false,
	} {
		if got := login.fileName(dir); (got == "history-login1.db") != isLocal || (got == "history.db") == isLocal {
			t.Errorf("%s: got %s", dir, got)
		}
	}
}

func TestAFileWithLocalLocksBelongsToOneHost(t *testing.T) {
	dir := resolved(t.TempDir())
	mounts, path := fmt.Sprintf("beegfs_nodev %s beegfs rw 0 0\n", dir), filepath.Join(dir, "history.db")
	first, second := host{"login1", mounts}, host{"login2", mounts}
	if err := os.WriteFile(path, nil, 0o600); err != nil { // as the first release left it
		t.Fatal(err)
	}
	for range 2 {
		if a, b := first.fileName(dir), second.fileName(dir); a != "history.db" || b != "history-login2.db" {
			t.Errorf("the hosts use %s and %s", a, b)
		}
	}
	if a, b := first.claim(path), second.claim(path); a != nil || !errors.Is(b, ErrOtherHost) {
		t.Errorf("named with --store: %v, and %v", a, b)
	}
}
