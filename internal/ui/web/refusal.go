package web

import (
	"bytes"
	"context"
	"errors"
	"net/http"

	"github.com/sfit-hpc/sfit/internal/analysis/access"
	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/app/report"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/field"
	"github.com/sfit-hpc/sfit/internal/output/html"
	"github.com/sfit-hpc/sfit/internal/source/slurm"
	"github.com/sfit-hpc/sfit/internal/view"
)

// refusal is an error that a viewer may read.
type refusal struct {
	status  int
	message string
}

func (r *refusal) Error() string { return r.message }

// redirect sends the viewer to a relative address.
type redirect string

func (r redirect) Error() string { return "see " + string(r) }

// explain is the one place where errors become statuses.
func (s *Server) explain(ctx context.Context, err error) *refusal {
	if refused, isRefusal := errors.AsType[*refusal](err); isRefusal {
		return refused
	}
	_, isInvalid := errors.AsType[*app.Invalid](err)
	_, isMissing := errors.AsType[app.NotFound](err)
	_, isSlurms := errors.AsType[*slurm.Error](err)
	switch {
	case errors.Is(err, access.ErrDenied) && s.Site.Owner != nil:
		return &refusal{http.StatusForbidden,
			"This server does not keep those jobs: start it again with --all, or with --account."}
	case errors.Is(err, access.ErrDenied):
		return &refusal{http.StatusForbidden, "You may see only your own jobs, and those of accounts that you coordinate."}
	case isMissing || errors.Is(err, report.ErrNoClusterSize):
		return &refusal{http.StatusNotFound, err.Error()}
	case isInvalid:
		return &refusal{http.StatusBadRequest, err.Error()}
	case isSlurms || errors.Is(err, app.ErrBusy):
		return &refusal{http.StatusServiceUnavailable, err.Error()}
	case ctx.Err() != nil:
		return &refusal{http.StatusServiceUnavailable, "The answer took too long: try again, or choose a shorter period."}
	}
	s.Log(err)
	return &refusal{http.StatusInternalServerError,
		"The history could not be read. The reason is in the output of `sfit serve`."}
}

// refuse keeps a page's controls, so that what was refused can be corrected.
func (r *request) refuse(w http.ResponseWriter, refused *refusal) {
	var body bytes.Buffer
	d := view.Titled(http.StatusText(refused.status), "")
	d.Say(doc.Text(refused.message))
	var err error
	kind := "text/html; charset=utf-8"
	switch {
	case isAPI(r.Request):
		kind, err = "application/json", field.WriteJSON(&body, field.Named("error", field.Text(refused.message)))
	case r.session != nil:
		err = r.page(d, "").Write(&body)
	default:
		err = (&html.Page{Document: d}).Write(&body)
	}
	if err != nil {
		r.server.Log(err)
	}
	send(w, refused.status, kind, body.Bytes())
}
