package tui

import (
	"context"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/sfit-hpc/sfit/internal/app/live"
	"github.com/sfit-hpc/sfit/internal/model/job"
	"github.com/sfit-hpc/sfit/internal/view/now"
	"github.com/sfit-hpc/sfit/internal/view/why"
)

// Model is the state of the screen. It implements tea.Model.
type Model struct {
	Options
	height int
	// background runs slow work, whose result comes back as a message.
	background func(func(context.Context) tea.Msg) context.CancelFunc

	snapshot *live.Snapshot
	// rows are the lines of the list: filtered, sorted, and with the tasks of unfolded arrays.
	rows               []*live.Row
	hasOthers, hasGPUs bool
	unfolded           map[job.Number]bool
	cursor, top        int
	hasMoved, isTyping bool
	search             string

	// page covers the list, and help covers both.
	page       *page
	showsHelp  bool
	helpScroll int
}

// New returns a screen that waits for its first snapshot.
func New(options Options) *Model {
	const usualHeight = 24
	return &Model{Options: options, height: usualHeight, snapshot: &live.Snapshot{}, unfolded: map[job.Number]bool{}}
}

// second redraws the clock and the ages.
type second struct{}

func nextSecond() tea.Cmd { return tea.Every(time.Second, func(time.Time) tea.Msg { return second{} }) }

// Init implements tea.Model.
func (m *Model) Init() tea.Cmd { return nextSecond() }

// Update implements tea.Model.
func (m *Model) Update(message tea.Msg) (tea.Model, tea.Cmd) {
	var command tea.Cmd
	switch message := message.(type) {
	case second:
		return m, nextSecond()
	case *live.Snapshot:
		m.receive(message)
	case tea.WindowSizeMsg:
		if message.Width > 0 && message.Height > 0 {
			m.Look.Width, m.height = message.Width, message.Height
		}
	case tea.KeyPressMsg:
		command = m.press(message)
	case tea.PasteMsg:
		if m.isTyping {
			m.setSearch(m.search + strings.TrimSpace(message.Content))
		}
	case answered:
		message.into.receive(message, m.Now())
	default:
		return m, nil
	}
	m.scrollToCursor()
	if m.page != nil {
		m.Watch([]*live.Row{m.page.row})
	} else {
		m.Watch(m.visible())
	}
	return m, command
}

func (m *Model) receive(snapshot *live.Snapshot) {
	m.snapshot = snapshot
	m.hasOthers = now.HasOthers(snapshot.Rows, m.User)
	m.hasGPUs = slices.ContainsFunc(snapshot.Rows, func(r *live.Row) bool {
		return r.GPUs.Or(0) > 0 && r.State.IsActive()
	})
	m.arrange()
	if m.page != nil {
		m.followPage()
	}
	if m.OpensOnlyJob && snapshot.Failure == nil {
		m.OpensOnlyJob = false
		if len(m.rows) == 1 && m.rows[0].IsArray() {
			m.toggleFold()
		} else if len(m.rows) == 1 {
			m.open(m.rows[0])
		}
	}
}

// arrange rebuilds the list. The cursor stays on its job, once the user has chosen one.
func (m *Model) arrange() {
	selected := m.selected()
	m.rows = m.arranged(m.snapshot.Rows)
	if len(m.unfolded) > 0 {
		m.unfold()
	}
	if selected == nil || !m.hasMoved {
		return
	}
	key := selected.Key()
	at := slices.IndexFunc(m.rows, func(r *live.Row) bool { return r.Key() == key })
	if at < 0 { // it has been folded, or its array has shrunk to one task
		at = slices.IndexFunc(m.rows, func(r *live.Row) bool { return r.ID.Number == selected.ID.Number })
	}
	if at >= 0 {
		m.top, m.cursor = m.top+at-m.cursor, at
	}
}

func (m *Model) arranged(rows []*live.Row) []*live.Row {
	return live.Arrange(rows, m.Order, live.Search{Text: m.search, Wording: why.Words})
}

func (m *Model) unfold() {
	rows, stillThere := make([]*live.Row, 0, len(m.rows)), map[job.Number]bool{}
	for _, row := range m.rows {
		rows = append(rows, row)
		if row.IsArray() && m.unfolded[row.ID.Number] {
			rows, stillThere[row.ID.Number] = append(rows, m.arranged(row.Tasks)...), true
		}
	}
	m.rows, m.unfolded = rows, stillThere
}

func (m *Model) selected() *live.Row {
	if m.cursor < 0 || m.cursor >= len(m.rows) {
		return nil
	}
	return m.rows[m.cursor]
}

func (m *Model) scrollToCursor() {
	room := m.listHeight()
	m.cursor = max(min(m.cursor, len(m.rows)-1), 0)
	m.top = max(min(m.top, m.cursor, len(m.rows)-room), m.cursor-room+1, 0)
}

func (m *Model) visible() []*live.Row { return m.rows[m.top:min(m.top+m.listHeight(), len(m.rows))] }
