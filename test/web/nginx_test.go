package web_test

import (
	"context"
	"encoding/base64"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/sfit-hpc/sfit/test/lab"
	"github.com/sfit-hpc/sfit/test/manual"
)

func TestTheManualsNginxBlockSignsPeopleIn(t *testing.T) {
	t.Parallel()
	lab.Need(t, "nginx")
	dir := lab.TempDir(t)
	block := strings.NewReplacer("/run/sfit", dir, "/etc/nginx", dir).Replace(manual.BlocksIn(t, "nginx")[0])
	settings := fmt.Sprintf("daemon off; master_process off; pid %[1]s/pid; events {}\n"+
		"http { access_log off; server { listen unix:%[1]s/front.sock;\n%[2]s} }\n", dir, block)
	check(t, os.WriteFile(dir+"/nginx.conf", []byte(settings), 0o600))
	check(t, os.WriteFile(dir+"/cluster.passwd", []byte("ana:{PLAIN}word\nchloe:{PLAIN}word\n"), 0o600))
	serve(t, alone(t, "serve", "--demo", "--proxy", "--listen", "unix:"+dir+"/web.sock"))

	nginx := exec.Command("nginx", "-c", dir+"/nginx.conf", "-e", "stderr")
	nginx.Stderr = t.Output()
	check(t, nginx.Start())
	t.Cleanup(func() {
		check(t, nginx.Process.Signal(syscall.SIGTERM))
		check(t, nginx.Wait())
	})
	dial := func(context.Context, string, string) (net.Conn, error) { return net.Dial("unix", dir+"/front.sock") }
	lab.Eventually(t, "nginx listens", func() bool {
		connection, err := dial(t.Context(), "", "")
		return err == nil && connection.Close() == nil
	})
	client := &http.Client{Transport: &http.Transport{DialContext: dial}}
	for login, want := range map[string]int{
		"ana": http.StatusOK, "chloe": http.StatusNotFound, "nobody": http.StatusUnauthorized,
	} {
		// Each claims to be root, which the proxy must replace.
		status, _ := get(t, client, "http://cluster.example/sfit/jobs/48120", "X-Remote-User", "root",
			"Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(login+":word")))
		if status != want {
			t.Errorf("%s gets status %d, want %d", login, status, want)
		}
	}
}
