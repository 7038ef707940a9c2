// Package web is the read-only site of `sfit serve`. It makes a page and an API route of each question in the catalog,
// and has the gates before them.
package web

import (
	"context"
	"errors"
	"net/http"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/site"
	"github.com/sfit-hpc/sfit/internal/output/html"
	"github.com/sfit-hpc/sfit/internal/ui/catalog"
	"github.com/sfit-hpc/sfit/internal/view"
)

// answerTimeout bounds a request, with its wait for a turn.
const answerTimeout = 30 * time.Second

// Server is the site.
type Server struct {
	Site *site.Site
	Gate Gate
	// Hosts are the names that it answers to, besides loopback's.
	Hosts []string
	// Log is told of the failures whose details a viewer is not shown.
	Log func(error)
}

// Handler returns the site's routes.
func (s *Server) Handler() http.Handler {
	// Pages share their turns. Each API route has its own, so that readers who stall on one hold up no other.
	const mostAtOnce, perRoute = 16, 2
	mux, pageTurns := http.NewServeMux(), newTurns(min(2*runtime.GOMAXPROCS(0), mostAtOnce))
	for _, q := range s.questions() {
		for _, pattern := range q.Pages {
			mux.Handle(pattern, s.route(func(r *request, w http.ResponseWriter) error { return r.writePage(w, q, pageTurns) }))
		}
		if own := newTurns(perRoute); q.API != "" {
			mux.Handle(q.API, s.route(func(r *request, w http.ResponseWriter) error { return r.writeData(w, q, own) }))
		}
	}
	mux.Handle("/", s.route(func(*request, http.ResponseWriter) error {
		return &refusal{http.StatusNotFound, "There is no such page."}
	}))
	mux.HandleFunc("GET /healthz", s.health)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", html.Policy()+"; frame-ancestors 'none'")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		mux.ServeHTTP(w, r)
	})
}

// questions are the catalog's, and the one about the server itself.
func (s *Server) questions() []*catalog.Question {
	status := func(*catalog.Form) catalog.Ask {
		return func(_ context.Context, session *app.Session) (view.Forms, error) {
			return view.Status(s.Site.Status(), session.Viewer), nil
		}
	}
	return append(catalog.All(), &catalog.Question{API: "/api/status", Define: status})
}

// health needs no token, and so tells only whether the figures are current.
func (s *Server) health(w http.ResponseWriter, _ *http.Request) {
	status, word := http.StatusOK, "ok"
	if s.Site.Status().IsStale {
		status, word = http.StatusServiceUnavailable, "stale"
	}
	send(w, status, "text/plain; charset=utf-8", []byte(word+"\n"))
}

func (s *Server) route(answer func(*request, http.ResponseWriter) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, asked *http.Request) {
		ctx, cancel := context.WithTimeout(asked.Context(), answerTimeout)
		defer cancel()
		r := &request{Request: asked.WithContext(ctx), server: s, header: w.Header()}
		err := r.admit(w)
		if err == nil {
			err = answer(r, w)
		}
		if place, isMoved := errors.AsType[redirect](err); isMoved {
			w.Header().Set("Location", string(place))
			w.WriteHeader(http.StatusSeeOther)
		} else if err != nil {
			r.refuse(w, s.explain(ctx, err))
		}
	})
}

func send(w http.ResponseWriter, status int, kind string, body []byte) {
	w.Header().Set("Content-Type", kind)
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(status)
	w.Write(body) //nolint:errcheck // the reader has gone
}

func isAPI(r *http.Request) bool { return strings.HasPrefix(r.URL.Path, "/api/") }
