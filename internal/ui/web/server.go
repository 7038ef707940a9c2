// Package web is the read-only site of `sfit serve`: its gates, routes and parameters. Package browse gives it the
// values that a viewer may see, view fills pages with them, and page draws those.
package web

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/analysis/access"
	"github.com/sfit-hpc/sfit/internal/app/browse"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/output/page"
)

// answerTimeout bounds a request, with its wait for a turn.
const answerTimeout = 30 * time.Second

// Server is the site.
type Server struct {
	Site *browse.Site
	Gate Gate
	// Hosts are the names that it answers to, besides loopback's.
	Hosts []string
	// DemoLabel, if set, marks every page and document as made up.
	DemoLabel string
	// Log is told of the failures whose details a viewer is not shown.
	Log func(error)

	// turns keeps memory and the store's connections bounded, however many ask at once.
	turns chan struct{}
}

// Handler returns the site's routes.
func (s *Server) Handler() http.Handler {
	const mostAtOnce = 16
	s.turns = make(chan struct{}, min(2*runtime.GOMAXPROCS(0), mostAtOnce))
	mux := http.NewServeMux()
	for pattern, show := range pageRoutes() {
		mux.Handle(pattern, s.route(func(r *request, out io.Writer) error { return r.writePage(out, show) }))
	}
	for pattern, answer := range apiRoutes() {
		mux.Handle(pattern, s.route(func(r *request, out io.Writer) error { return r.writeDocument(out, answer) }))
	}
	mux.Handle("/", s.route(func(*request, io.Writer) error { return &refusal{http.StatusNotFound, "There is no such page."} }))
	mux.HandleFunc("GET /healthz", s.health)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", page.Policy()+"; frame-ancestors 'none'")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		mux.ServeHTTP(w, r)
	})
}

// health needs no token, and so tells only whether the figures are current.
func (s *Server) health(w http.ResponseWriter, _ *http.Request) {
	status, word := http.StatusOK, "ok"
	if s.Site.Status().IsStale {
		status, word = http.StatusServiceUnavailable, "stale"
	}
	w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	send(w, status, []byte(word+"\n"))
}

// route makes a whole answer before it sends any, so a failure is never half a page, and a slow reader holds no turn.
func (s *Server) route(write func(*request, io.Writer) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, asked *http.Request) {
		ctx, cancel := context.WithTimeout(asked.Context(), answerTimeout)
		defer cancel()
		r := &request{Request: asked.WithContext(ctx), server: s, header: w.Header()}
		var body bytes.Buffer
		err := r.admit(w)
		if err == nil {
			err = s.inTurn(ctx, func() error { return write(r, &body) })
		}
		status := http.StatusOK
		if place, isMoved := errors.AsType[redirect](err); isMoved {
			status = http.StatusSeeOther
			w.Header().Set("Location", string(place))
		} else if err != nil {
			body.Reset()
			status = r.writeRefusal(&body, s.explain(ctx, err))
		}
		send(w, status, body.Bytes())
	})
}

func (s *Server) inTurn(ctx context.Context, work func() error) error {
	select {
	case s.turns <- struct{}{}:
		defer func() { <-s.turns }()
		return work()
	case <-ctx.Done():
		return ctx.Err()
	}
}

func send(w http.ResponseWriter, status int, body []byte) {
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	w.Write(body) //nolint:errcheck // the reader has gone
}

// refusal is an error that a viewer may read.
type refusal struct {
	status  int
	message string
}

func (r *refusal) Error() string { return r.message }

func badRequest(format string, args ...any) error {
	return &refusal{http.StatusBadRequest, fmt.Sprintf(format, args...)}
}

// redirect sends the viewer to a relative address.
type redirect string

func (r redirect) Error() string { return "see " + string(r) }

func (s *Server) explain(ctx context.Context, err error) *refusal {
	if refused, isRefusal := errors.AsType[*refusal](err); isRefusal {
		return refused
	}
	switch {
	case errors.Is(err, access.ErrDenied) && s.Site.Owner != nil:
		return &refusal{http.StatusForbidden, "This server does not keep those jobs: start it again with --all, or with --account."}
	case errors.Is(err, access.ErrDenied):
		return &refusal{http.StatusForbidden, "You may see only your own jobs, and those of accounts that you coordinate."}
	case errors.Is(err, browse.ErrNotFound):
		return &refusal{http.StatusNotFound, "No such job is among those that you may see. A new job appears after the next sync."}
	case errors.Is(err, browse.ErrNoUtilization):
		return &refusal{http.StatusNotFound, "sreport gave no figures for that time: `sfit report utilization` says why."}
	case ctx.Err() != nil:
		return &refusal{http.StatusServiceUnavailable, "The answer took too long: try again, or choose a shorter period."}
	}
	s.Log(err)
	return &refusal{http.StatusInternalServerError, "The history could not be read. The reason is in the output of `sfit serve`."}
}

func (r *request) writeRefusal(out io.Writer, refused *refusal) (status int) {
	r.header.Del("Content-Disposition")
	var err error
	if isAPI(r.Request) {
		r.header.Set("Content-Type", "application/json")
		err = field.WriteJSON(out, field.Named("error", field.Text(refused.message)))
	} else {
		r.header.Set("Content-Type", "text/html; charset=utf-8")
		p := &page.Page{Title: http.StatusText(refused.status), Cards: []page.Card{{Blocks: []page.Block{page.Text(refused.message)}}}}
		if r.links != nil {
			r.frame(p, false)
		}
		err = p.Write(out)
	}
	if err != nil {
		r.server.Log(err)
	}
	return refused.status
}

func isAPI(r *http.Request) bool { return strings.HasPrefix(r.URL.Path, "/api/") }

// rootOf leads from a request's page to the site's top.
func rootOf(r *http.Request) string {
	if depth := strings.Count(r.URL.EscapedPath(), "/") - 1; depth > 0 {
		return strings.Repeat("../", depth)
	}
	return "./"
}

func withQuery(query url.Values) string { return strings.TrimSuffix("?"+query.Encode(), "?") }
