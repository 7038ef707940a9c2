package tui

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/sfit-hpc/sfit/internal/app/live"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/output/doc"
	"github.com/sfit-hpc/sfit/internal/output/screen"
	"github.com/sfit-hpc/sfit/internal/output/term"
	"github.com/sfit-hpc/sfit/internal/view/now"
)

// pageKind is what a job's page shows, which follows the job through its life.
type pageKind int

const (
	waiting pageKind = iota
	running
	ended
)

func kindOf(row *live.Row) pageKind {
	switch {
	case row.State.IsWaiting():
		return waiting
	case row.State.HasEnded():
		return ended
	}
	return running
}

// page is one job, opened. It has one slow answer: why the job waits, its processes, or its report.
type page struct {
	row    *live.Row
	kind   pageKind
	scroll int

	// cancel is set while the answer is being fetched.
	cancel     context.CancelFunc
	answer     *doc.Document
	answeredAt time.Time
	failure    error
	// retries counts down the refreshes at which an answer that is not final is fetched again.
	retries int
}

// answered is the message with a page's answer.
type answered struct {
	into    *page
	answer  *doc.Document
	isFinal bool
	err     error
}

func (p *page) receive(message answered, at time.Time) {
	p.cancel, p.failure = nil, message.err
	if message.err == nil {
		p.answer, p.answeredAt = message.answer, at
	}
	if message.isFinal && message.err == nil {
		p.retries = 0
	}
}

func (p *page) stop() {
	if p.cancel != nil {
		p.cancel()
	}
}

func (m *Model) open(row *live.Row) {
	const retriesForReport = 12
	if m.page != nil {
		m.page.stop()
	}
	m.page = &page{row: row, kind: kindOf(row)}
	if m.page.kind == ended {
		m.page.retries = retriesForReport
	}
	m.ask()
}

// followPage keeps the page on its job: one that starts shows its use, and one that ends its report.
func (m *Model) followPage() {
	p := m.page
	switch row := find(m.snapshot.Rows, p.row); {
	case row == nil:
	case kindOf(row) != p.kind, p.kind == waiting && row.Reason != p.row.Reason:
		m.open(row)
	case p.retries > 0 && p.cancel == nil:
		p.row, p.retries = row, p.retries-1
		m.ask()
	default:
		p.row = row
	}
}

func find(rows []*live.Row, old *live.Row) *live.Row {
	for _, row := range rows {
		if row.ID.Number != old.ID.Number {
			continue
		}
		for _, r := range append([]*live.Row{row}, row.Tasks...) {
			if r.Key() == old.Key() {
				return r
			}
		}
	}
	return nil
}

// ask fetches the reason or the report.
func (m *Model) ask() {
	p, row := m.page, m.page.row
	if p.cancel != nil || p.kind == running {
		return
	}
	p.cancel = m.background(func(ctx context.Context) tea.Msg {
		message := answered{into: p}
		if p.kind == waiting {
			message.answer, message.err = m.Why(ctx, row.Ref())
		} else {
			message.answer, message.isFinal, message.err = m.Report(ctx, row.Ref())
		}
		return message
	})
}

// probe reads the processes. It takes a step number, so only a key ever starts it.
func (m *Model) probe() {
	p, row := m.page, m.page.row
	if p.cancel != nil || row.State != job.Running || row.IsHidden {
		return
	}
	p.cancel = m.background(func(ctx context.Context) tea.Msg {
		inside, err := m.Probe(ctx, row.Entry)
		return answered{into: p, err: err, answer: now.Inside(&inside)}
	})
}

func (m *Model) pageLines() []screen.Text {
	p := m.page
	return m.capture(func(s *screen.Screen) {
		if p.kind == running || p.answer == nil {
			s.Line(s.Cut(m.heading(p.row), s.Width))
			s.Line()
		}
		if p.kind == running {
			m.printRunning(s, p)
		} else if p.answer == nil && p.cancel != nil {
			s.Line(s.Paint(doc.Faint, "Asking Slurm..."))
		}
		if p.failure != nil {
			s.Paragraph(s.Paint(doc.Warning, p.failure.Error()))
		}
		if p.answer != nil {
			term.Draw(s, p.answer)
		}
	})
}

func (m *Model) printRunning(s *screen.Screen, p *page) {
	m.printGauges(s, p.row)
	m.printRemarks(s, p.row)
	if p.row.IsHidden {
		return
	}
	if steps := p.row.Use.Steps; len(steps) > 0 {
		s.Line()
		s.Line(s.Paint(doc.Strong, "Running steps"), "  ", s.Paint(doc.Faint, "sampled "+m.age(p.row.Use.At)+" ago"))
		term.Draw(s, doc.Of(now.Steps(steps)))
	}
	state := screen.Text("p reads them")
	if p.cancel != nil {
		state = "reading..."
	} else if p.answer != nil {
		state = screen.Textf("read %s ago", m.age(p.answeredAt))
	}
	s.Line()
	s.Line(s.Paint(doc.Strong, "Nodes and processes"), "  ", s.Tint(doc.Faint, state))
}
