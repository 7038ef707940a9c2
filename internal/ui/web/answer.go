package web

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"net/http"
	"path"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/sfit-hpc/sfit/internal/app"
	"github.com/sfit-hpc/sfit/internal/ui/catalog"
	"github.com/sfit-hpc/sfit/internal/view"
)

// writePage makes a whole page before it sends any, so a failure is never half a page, and a slow reader holds no turn.
func (r *request) writePage(w http.ResponseWriter, q *catalog.Question, turns *turns) error {
	if leaf, err := strconv.Atoi(cmp.Or(r.query.Get("page"), "1")); err != nil || leaf < 1 {
		return app.BadOptionf("page", "%q is not a whole number from 1", r.query.Get("page"))
	}
	var body bytes.Buffer
	err := turns.take(r.Context(), func() error {
		forms, err := r.ask(q)
		if err != nil {
			return err
		} else if forms.Instead != "" {
			return redirect(r.url(forms.Instead, false))
		}
		notes, _ := r.session.TakeNotes(true)
		return r.page(forms.Doc(notes...), q.API).Write(&body)
	})
	if err == nil {
		send(w, http.StatusOK, "text/html; charset=utf-8", body.Bytes())
	}
	return err
}

// writeData streams what a command prints with --json or --csv. It keeps its turn meanwhile, so that few answers are
// in memory, however many readers stall.
func (r *request) writeData(w http.ResponseWriter, q *catalog.Question, turns *turns) error {
	format := cmp.Or(r.query.Get("format"), "json")
	if format != "json" && format != "csv" {
		return app.BadOptionf("format", "there is no %q: write json or csv", format)
	}
	return turns.take(r.Context(), func() error {
		forms, err := r.ask(q)
		if err != nil {
			return err
		} else if format == "csv" && forms.CSV == nil {
			return app.BadOptionf("format", "this is only in JSON")
		}
		if forms.Note != "" {
			r.session.Notes.Add(forms.Note)
		}
		beside := view.Beside{Origin: r.session.Origin}
		beside.Notes, beside.IsPartial = r.session.TakeNotes(true)
		out := bufio.NewWriterSize(impatient{w, turns}, 32<<10)
		if format == "csv" {
			r.describeCSV(q, beside)
			err = forms.CSV(out)
		} else {
			r.header.Set("Content-Type", "application/json")
			err = forms.WriteJSON(out, beside)
		}
		if cmp.Or(err, out.Flush()) != nil {
			panic(http.ErrAbortHandler) // the reader has gone or stalled, and must not take a part for the whole
		}
		return nil
	})
}

// describeCSV puts the notes into headers, since CSV has no place for them.
func (r *request) describeCSV(q *catalog.Question, beside view.Beside) {
	name := path.Base(strings.TrimSuffix(q.API, "/{id}"))
	if beside.Origin.Label != "" {
		name = "demo-" + name
	}
	r.header.Set("Content-Type", "text/csv; charset=utf-8")
	r.header.Set("Content-Disposition", `attachment; filename="sfit-`+name+`.csv"`)
	r.header.Set("Sfit-Partial", strconv.FormatBool(beside.IsPartial))
	for _, note := range beside.Notes {
		r.header.Add("Sfit-Note", strconv.QuoteToASCII(note))
	}
}

// turns bounds the work in flight.
type turns struct {
	taken   chan struct{}
	waiting atomic.Int32
}

func newTurns(count int) *turns { return &turns{taken: make(chan struct{}, count)} }

func (t *turns) take(ctx context.Context, work func() error) error {
	t.waiting.Add(1)
	select {
	case t.taken <- struct{}{}:
		t.waiting.Add(-1)
		defer func() { <-t.taken }()
		return work()
	case <-ctx.Done():
		t.waiting.Add(-1)
		return ctx.Err()
	}
}

// impatient drops a reader that takes nothing for a while, and sooner if others wait for its turn.
type impatient struct {
	http.ResponseWriter
	turns *turns
}

func (w impatient) Write(data []byte) (int, error) {
	patience := 10 * time.Second
	if w.turns.waiting.Load() > 0 {
		patience = time.Second
	}
	control := http.NewResponseController(w.ResponseWriter)
	control.SetWriteDeadline(time.Now().Add(patience)) //nolint:errcheck // a test's recorder has none
	return w.ResponseWriter.Write(data)
}
