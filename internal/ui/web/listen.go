package web

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// Address is where to listen: a loopback port or a Unix socket. sfit has no TLS, so other hosts come through ssh or a
// proxy.
type Address struct{ network, place string }

// ParseAddress reads "8080", "127.0.0.1:8080" or "unix:/run/sfit/web.sock". With no text, or port 0, any free port is
// taken.
func ParseAddress(text string) (Address, error) {
	if path, isSocket := strings.CutPrefix(text, "unix:"); isSocket {
		// An abstract socket has no permissions.
		if path == "" || path[0] == '@' {
			return Address{}, errors.New("a socket needs a file's path: write unix:/run/sfit/web.sock")
		}
		return Address{"unix", path}, nil
	}
	host, port := splitHost(text)
	switch {
	case text == "":
		port = "0"
	case !strings.Contains(text, ":"):
		host, port = "", text
	}
	if host == "" || strings.EqualFold(host, "localhost") {
		host = "127.0.0.1"
	}
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return Address{}, fmt.Errorf("%q is no place to listen: write 8080, 127.0.0.1:8080 or unix:PATH", text)
	}
	if !isLoopback(host) {
		return Address{}, fmt.Errorf("%s is not loopback, and sfit does not encrypt: write 127.0.0.1:%s, "+
			"and come through ssh or the site's proxy", host, port)
	}
	return Address{"tcp", net.JoinHostPort(host, port)}, nil
}

// IsSocket reports whether the address is a Unix socket.
func (a Address) IsSocket() bool { return a.network == "unix" }

// Listen opens the address. A socket is open to its owner and its group alone.
func (a Address) Listen() (net.Listener, error) {
	if a.IsSocket() {
		removeAbandoned(a.place)
		// Changing the mode afterwards would leave a moment in which anyone could connect.
		defer syscall.Umask(syscall.Umask(0o117))
	}
	listener, err := net.Listen(a.network, a.place)
	if failed, isSyscall := errors.AsType[*os.SyscallError](err); isSyscall {
		return nil, fmt.Errorf("cannot listen on %s: %w; name another place with --listen", a.place, failed.Err)
	}
	return listener, err
}

// removeAbandoned removes a socket that a killed server left behind, and nothing else.
func removeAbandoned(path string) {
	if info, err := os.Lstat(path); err != nil || info.Mode().Type() != fs.ModeSocket {
		return
	}
	connection, err := net.Dial("unix", path)
	if err == nil {
		_ = connection.Close() //nolint:errcheck // it was only a probe
	} else if errors.Is(err, syscall.ECONNREFUSED) {
		_ = os.Remove(path) //nolint:errcheck // listening will tell
	}
}

// Serve answers until the context ends, and then lets the requests under way finish.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	const timeToFinish = 10 * time.Second
	server := &http.Server{
		Handler: handler, MaxHeaderBytes: 64 << 10,
		ReadHeaderTimeout: 5 * time.Second, ReadTimeout: 2 * answerTimeout, WriteTimeout: 4 * answerTimeout,
		IdleTimeout: 2 * time.Minute,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeToFinish)
	defer cancel()
	if server.Shutdown(grace) != nil {
		return server.Close()
	}
	return nil
}
