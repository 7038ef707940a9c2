//go:build packages

package packages_test

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/sfit-hpc/sfit/test/lab"
)

const unitDir = "/usr/lib/systemd/system"

// checkUnits runs each installed service's command as systemd would, without the sandbox, and with a scratch
// directory in place of /var/lib and /run.
func checkUnits(t *testing.T, l *lab.Lab, jobID string) {
	lab.Need(t, "systemd-analyze")
	units, err := filepath.Glob(unitDir + "/sfit-*")
	if err != nil || len(units) != 7 {
		t.Fatalf("units: %v, %v", units, err)
	}
	verified := lab.Capture(t, exec.Command("systemd-analyze", append([]string{"verify", "--man=no"}, units...)...))
	verified.Expect(t, 0, "!sfit") // a misspelt key is only a warning

	scratch := lab.TempDir(t)
	run(t, "install", "-d", "-o", "slurm", filepath.Join(scratch, "sfit"))
	sendmail, sent := filepath.Join(scratch, "sendmail"), filepath.Join(scratch, "sfit", "sent")
	if err := os.WriteFile(sendmail, []byte("#!/bin/sh\ncat >>"+sent+"\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	service := func(name string) *exec.Cmd {
		text := strings.NewReplacer("/var/lib", scratch, "/run/", scratch+"/").Replace(run(t, "cat", unitDir+"/sfit-"+name+".service"))
		setting := func(key string) []string {
			_, rest, _ := strings.Cut(text, "\n"+key+"=")
			line, _, _ := strings.Cut(rest, "\n")
			return strings.Fields(line)
		}
		command := l.Command(setting("User")[0], setting("ExecStart")[0], setting("ExecStart")[1:]...)
		command.Env = append(command.Env, "HOME=/nonexistent", "SFIT_MAIL_SENDMAIL="+sendmail, "SFIT_DIGEST_ADMINS=root")
		command.Env = append(command.Env, setting("Environment")...)
		return command
	}
	lab.Capture(t, service("sync")).Expect(t, 0, "all users", filepath.Join(scratch, "sfit", "history.db"))
	lab.Capture(t, service("mail-flush")).Expect(t, 0)
	lab.Capture(t, service("digest")).Expect(t, 0, "ana")
	if mail := run(t, "cat", sent); !strings.Contains(mail, "Subject: [lab] Digest") {
		t.Errorf("the digest sent:\n%s", mail)
	}
	checkServing(t, service("serve"), filepath.Join(scratch, "sfit", "web.sock"), jobID)
}

func checkServing(t *testing.T, serve *exec.Cmd, socket, jobID string) {
	serve.Stderr = t.Output()
	if err := serve.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() {
		// systemd would take any exit code but 0 for a failure.
		if err := errors.Join(serve.Process.Signal(syscall.SIGTERM), serve.Wait()); err != nil {
			t.Errorf("when stopped: %v", err)
		}
	}()
	proxy := http.Client{Transport: &http.Transport{DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", socket)
	}}}
	request, err := http.NewRequest(http.MethodGet, "http://localhost/api/jobs/"+jobID, nil)
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("X-Remote-User", "ana")
	lab.Eventually(t, "the site shows ana her job", func() bool {
		response, err := proxy.Do(request)
		if err != nil {
			return false
		}
		body, err := io.ReadAll(response.Body)
		return errors.Join(err, response.Body.Close()) == nil && strings.Contains(string(body), `"state": "COMPLETED"`)
	})
}
