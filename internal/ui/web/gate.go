package web

import (
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
)

// Gate tells who sent a request.
type Gate interface {
	// admit returns the login, which a personal site does not need, or a *refusal.
	admit(w http.ResponseWriter, r *http.Request) (login string, err error)
}

// TokenGate admits whoever has the token, as the person who started the server. On a login node, every user can reach
// loopback.
type TokenGate struct{ Token string }

func (g TokenGate) admit(w http.ResponseWriter, r *http.Request) (string, error) {
	// Cookies ignore ports, so two servers reached through localhost need two names.
	_, port := splitHost(r.Host)
	name := "sfit-" + port
	if query := r.URL.Query(); same(query.Get("token"), g.Token) {
		if isAPI(r) {
			return "", nil
		}
		// The token moves to a cookie, and out of the address that people copy.
		http.SetCookie(w, &http.Cookie{Name: name, Value: g.Token, Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode})
		query.Del("token")
		return "", redirect(rootOf(r) + strings.TrimLeft(r.URL.EscapedPath(), "/") + withQuery(query))
	}
	if same(r.Header.Get("Authorization"), "Bearer "+g.Token) {
		return "", nil
	}
	if slices.ContainsFunc(r.CookiesNamed(name), func(c *http.Cookie) bool { return same(c.Value, g.Token) }) {
		return "", nil
	}
	w.Header().Set("WWW-Authenticate", "Bearer")
	return "", &refusal{http.StatusUnauthorized,
		"Open the whole address that `sfit serve` printed, with its token. Each start has a new one."}
}

// SecretHeader is where a proxy sends the shared secret.
const SecretHeader = "X-Sfit-Secret"

// ProxyGate believes the login that a site's authenticating proxy puts in a header. It must have a Secret,
// unless the server listens on a Unix socket that only the proxy can open.
type ProxyGate struct{ UserHeader, Secret string }

func (g ProxyGate) admit(_ http.ResponseWriter, r *http.Request) (string, error) {
	local := r.Context().Value(http.LocalAddrContextKey)
	_, isSocket := local.(*net.UnixAddr)
	if g.Secret == "" && !isSocket || g.Secret != "" && !same(r.Header.Get(SecretHeader), g.Secret) {
		return "", &refusal{http.StatusForbidden,
			"This server answers only through the site's proxy: use the site's own address."}
	}
	// A proxy that appends to a header, in place of setting it, leaves the browser's value beside its own.
	logins := r.Header.Values(g.UserHeader)
	if len(logins) != 1 || logins[0] == "" || logins[0] == "(null)" || strings.ContainsAny(logins[0], ", \t") {
		return "", &refusal{http.StatusForbidden,
			fmt.Sprintf("The proxy did not name one user in %s: sign in, or tell your administrator.", g.UserHeader)}
	}
	return logins[0], nil
}

// same compares secrets in a time that tells nothing of them.
func same(given, secret string) bool {
	a, b := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(secret))
	return subtle.ConstantTimeCompare(a[:], b[:]) == 1 && secret != ""
}

// checkHost stops a foreign page that has pointed its own name at loopback. Any port will do, since a tunnel may change
// it.
func checkHost(header string, hosts []string) error {
	host, _ := splitHost(header)
	if isLoopback(host) || slices.ContainsFunc(hosts,
		func(allowed string) bool { return strings.EqualFold(allowed, host) }) {
		return nil
	}
	return &refusal{http.StatusMisdirectedRequest,
		"This server does not answer to that name: use localhost, or add the name to the setting serve.hosts."}
}

func splitHost(address string) (host, port string) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return strings.Trim(address, "[]"), ""
	}
	return host, port
}

func isLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}
