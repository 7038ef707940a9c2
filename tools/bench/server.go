package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"syscall"
	"time"

	"github.com/prometheus/procfs"

	"github.com/sfit-hpc/sfit/test/lab"
)

// server is a running `sfit serve`.
type server struct {
	base, token string
	process     procfs.Proc
	stop        func()
	days        int
}

func (b *bench) startServer(command *exec.Cmd) *server {
	stdout, err := command.StdoutPipe()
	b.check(err)
	command.Stderr = os.Stderr
	b.check(command.Start())
	site := &server{stop: func() {
		if command.ProcessState == nil {
			b.check(errors.Join(command.Process.Signal(syscall.SIGTERM), command.Wait()))
		}
	}}
	b.Cleanup(site.stop)
	site.process, err = procfs.NewProc(command.Process.Pid)
	b.check(err)
	for lines := bufio.NewScanner(stdout); lines.Scan(); {
		if match := regexp.MustCompile(`(http://\S+)/\?token=(\S+)`).FindStringSubmatch(lines.Text()); match != nil {
			site.base, site.token = match[1], match[2]
			return site
		}
	}
	b.Fatalf("sfit serve did not start")
	return nil
}

func (b *bench) startSyncedServer(command *exec.Cmd) *server {
	site := b.startServer(command)
	lab.Eventually(b, "the server has finished its first sync", site.isIdle)
	return site
}

func (s *server) get(path string) error {
	request, err := http.NewRequest(http.MethodGet, s.base+path, nil)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+s.token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close() //nolint:errcheck // it was only read
	if _, err = io.Copy(io.Discard, response.Body); err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s", path, response.Status)
	}
	return err
}

// cpuTime, unlike wall time, hardly grows when the machine is busy. It is zero if it cannot be read.
func (s *server) cpuTime() time.Duration {
	stat, err := s.process.Stat()
	if err != nil {
		return 0
	}
	return time.Duration(stat.CPUTime() * float64(time.Second))
}

func (s *server) isIdle() bool {
	before := s.cpuTime()
	time.Sleep(3 * time.Second)
	return s.cpuTime() == before
}

func (s *server) peak() string {
	status, err := s.process.NewStatus()
	if err != nil {
		return "unknown"
	}
	return fmt.Sprint(status.VmHWM/1e6, " MB")
}
