package tui

import (
	"math"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"

	"github.com/sfit-hpc/sfit/internal/app/live"
)

// orderOfKey has htop's keys.
var orderOfKey = map[string]string{"P": "-cpu", "M": "-memory", "T": "left", "N": "id"}

func (m *Model) press(key tea.KeyPressMsg) tea.Cmd {
	switch name := key.String(); {
	case name == "ctrl+c", name == "f10":
		return tea.Quit
	case name == "ctrl+z":
		return tea.Suspend
	case name == "ctrl+l":
		return tea.ClearScreen
	case m.isTyping:
		m.typeIn(key)
	case m.showsHelp:
		m.showsHelp = scroll(&m.helpScroll, name, m.bodyHeight())
	case name == "q":
		return tea.Quit
	case name == "?", name == "h", name == "f1":
		m.showsHelp, m.helpScroll = true, 0
	case m.page != nil:
		m.pressOnPage(name)
	default:
		m.pressOnList(name)
	}
	return nil
}

// scroll moves a position, and reports whether the key was one for moving. The caller keeps it in bounds.
func scroll(position *int, key string, pageHeight int) bool {
	const farEnd = math.MaxInt32 / 2
	by, moves := map[string]int{
		"up": -1, "k": -1, "down": 1, "j": 1,
		"pgup": -pageHeight, "ctrl+b": -pageHeight, "pgdown": pageHeight, "ctrl+f": pageHeight,
		"home": -farEnd, "g": -farEnd, "end": farEnd, "G": farEnd,
	}[key]
	*position = max(min(*position+by, farEnd), 0)
	return moves
}

func (m *Model) pressOnList(key string) {
	if scroll(&m.cursor, key, m.listHeight()) {
		m.hasMoved = true
		return
	}
	row := m.selected()
	switch key {
	case "/", "f4":
		m.isTyping = true
	case "esc":
		m.setSearch("")
	case "s", ">", "f6":
		m.setOrder(m.Order.Step(1))
	case "S", "<":
		m.setOrder(m.Order.Step(-1))
	case "r", "I":
		m.Order.IsReversed = !m.Order.IsReversed
		m.setOrder(m.Order)
	case "space", "left":
		if row != nil && (key == "space" || m.unfolded[row.ID.Number]) {
			m.toggleFold()
		}
	case "enter", "right", "p":
		m.hasMoved = true
		if row != nil && row.IsArray() && !row.State.HasEnded() {
			m.toggleFold()
		} else if row != nil {
			m.open(row)
			m.probe()
		}
	default:
		if order, err := live.ParseOrder(orderOfKey[key]); err == nil {
			m.setOrder(order)
		}
	}
}

func (m *Model) pressOnPage(key string) {
	switch key {
	case "esc", "left", "backspace", "enter":
		m.page.stop()
		m.page = nil
	case "p", "r":
		if m.page.kind == running {
			m.probe()
		} else {
			m.ask()
		}
	default:
		scroll(&m.page.scroll, key, m.bodyHeight()-1)
	}
}

func (m *Model) typeIn(key tea.KeyPressMsg) {
	switch key.String() {
	case "enter":
		m.isTyping = false
	case "esc":
		m.isTyping = false
		m.setSearch("")
	case "backspace", "ctrl+h":
		_, size := utf8.DecodeLastRuneInString(m.search)
		m.setSearch(m.search[:len(m.search)-size])
	case "ctrl+u":
		m.setSearch("")
	case "up", "down", "pgup", "pgdown":
		m.pressOnList(key.String())
	default:
		m.setSearch(m.search + key.Text)
	}
}

func (m *Model) setSearch(search string) {
	m.search = search
	m.arrange()
}

// setOrder goes to the top, which is what one sorts to see.
func (m *Model) setOrder(order live.Order) {
	m.Order, m.cursor, m.hasMoved = order, 0, false
	m.arrange()
}

func (m *Model) toggleFold() {
	number := m.selected().ID.Number
	m.unfolded[number], m.hasMoved = !m.unfolded[number], true
	m.arrange()
}
