package web

import (
	"context"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/sfit-hpc/sfit/internal/analysis/access"
)

func TestEveryRouteIsBehindTheGate(t *testing.T) {
	const user, token = "X-Remote-User", "the-token"
	site := newTestSite(t, inMemory(unchanged))
	for gate, refused := range map[Gate][][]string{
		TokenGate{token}: {
			{}, {"Authorization", "Bearer "}, {"Authorization", "Bearer wrong"}, {"Cookie", "sfit-=wrong"}, {user, "root", SecretHeader, testSecret},
		},
		ProxyGate{user, testSecret}: {
			{}, {user, "root"}, {user, "root", SecretHeader, "wrong"}, {SecretHeader, testSecret}, {user, "", SecretHeader, testSecret},
			{user, "root", user, "ana", SecretHeader, testSecret}, {user, "root, ana", SecretHeader, testSecret},
		},
		// With no secret, a request that came by a port proves nothing.
		ProxyGate{UserHeader: user}: {{user, "root"}, {user, "root", SecretHeader, ""}},
	} {
		site.Gate = gate
		for _, path := range append(everyPath(t), "/nowhere") {
			for _, headers := range refused {
				answer := site.send(http.MethodGet, "http://localhost"+path+"?token=wrong", headers...)
				if answer.Code != http.StatusUnauthorized && answer.Code != http.StatusForbidden || strings.Contains(answer.Body.String(), "demo") {
					t.Errorf("%+v answers %s with %v: status %d", gate, path, headers, answer.Code)
				}
			}
		}
	}
}

func TestTheTokenMovesToACookie(t *testing.T) {
	site := newTestSite(t, inMemory(unchanged))
	site.Gate, site.Site.Owner = TokenGate{"right"}, &access.Viewer{Login: "ana"}
	answer := site.send(http.MethodGet, "http://localhost:9000/jobs/48120?token=right&period=7d")
	cookie := answer.Header().Get("Set-Cookie")
	if place := answer.Header().Get("Location"); place != "../jobs/48120?period=7d" || !strings.Contains(cookie, "HttpOnly") {
		t.Fatalf("sent to %q with cookie %q", place, cookie)
	}
	cookie, _, _ = strings.Cut(cookie, ";")
	for address, want := range map[string]int{"/jobs/48120": http.StatusOK, "/jobs/48005": http.StatusNotFound, "/users/chloe": http.StatusForbidden} {
		if got := site.send(http.MethodGet, "http://localhost:9000"+address, "Cookie", cookie).Code; got != want {
			t.Errorf("%s: status %d, want %d", address, got, want)
		}
	}
}

func TestHostsMethodsAndHeaders(t *testing.T) {
	site := newTestSite(t, inMemory(unchanged))
	site.Hosts = []string{"sfit.example"}
	for request, want := range map[[2]string]int{
		{"GET", "localhost:1"}: 200, {"HEAD", "127.0.0.1"}: 200, {"GET", "[::1]:80"}: 200, {"GET", "SFIT.example:443"}: 200,
		{"GET", "other.example"}: 421, {"GET", "localhost.other.example"}: 421, {"POST", "localhost"}: 405, {"DELETE", "localhost"}: 405,
	} {
		answer := site.send(request[0], "http://"+request[1]+"/", "X-Remote-User", "ana", SecretHeader, testSecret)
		policy := answer.Header().Get("Content-Security-Policy")
		if answer.Code != want || !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "unsafe") ||
			answer.Header().Get("Cache-Control") != "no-store" {
			t.Errorf("%v: status %d, want %d; headers %v", request, answer.Code, want, answer.Header())
		}
	}
}

func TestOnlyLoopbackAndSocketsAreAddresses(t *testing.T) {
	for text, want := range map[string]string{
		"": "127.0.0.1:0", "8080": "127.0.0.1:8080", ":8080": "127.0.0.1:8080", "localhost:1": "127.0.0.1:1", "[::1]:2": "[::1]:2", "unix:/a/b": "/a/b",
		"0.0.0.0:80": "", "[::]:80": "", "login.example:80": "", "70000": "", "localhost": "", "unix:": "", "unix:@abstract": "",
	} {
		if address, err := ParseAddress(text); address.place != want || (err == nil) != (want != "") {
			t.Errorf("%q gives %q and %v, want %q", text, address.place, err, want)
		}
	}
}

func TestListeningReplacesOnlyAnAbandonedSocket(t *testing.T) {
	t.Chdir(t.TempDir())
	first, err := Address{"unix", "web.sock"}.Listen()
	check(t, err)
	if _, err := (Address{"unix", "web.sock"}).Listen(); err == nil {
		t.Error("a second server took the socket")
	}
	first.(*net.UnixListener).SetUnlinkOnClose(false)
	check(t, first.Close())
	second, err := Address{"unix", "web.sock"}.Listen()
	check(t, err)
	check(t, second.Close())

	check(t, os.WriteFile("notes", []byte("precious"), 0o600))
	_, err = Address{"unix", "notes"}.Listen()
	if kept, readErr := os.ReadFile("notes"); err == nil || readErr != nil || string(kept) != "precious" {
		t.Errorf("listening on a file gave %v, and left %q", err, kept)
	}
}

func TestShutdownLetsAnAnswerFinish(t *testing.T) {
	listener, err := Address{"tcp", "127.0.0.1:0"}.Listen()
	check(t, err)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	closed, ended := make(chan struct{}), make(chan error, 1)
	go func() {
		ended <- Serve(ctx, watched{listener, closed}, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			stop()
			if <-closed; r.Context().Err() == nil {
				send(w, http.StatusOK, "text/plain", []byte("whole"))
			}
		}))
	}()
	answer, err := http.Get("http://" + listener.Addr().String())
	check(t, err)
	body, err := io.ReadAll(answer.Body)
	check(t, err)
	check(t, answer.Body.Close())
	if check(t, <-ended); string(body) != "whole" {
		t.Errorf("the answer was %q", body)
	}
}

// watched tells when it stops taking connections.
type watched struct {
	net.Listener
	closed chan struct{}
}

func (w watched) Close() error {
	defer close(w.closed)
	return w.Listener.Close()
}
