package screen

import (
	"context"
	"io"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"wheelhouse/cmd/wheelhouse/internal/term"
)

const (
	spinner   = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
	spinEvery = 100 * time.Millisecond
	maxAhead  = 4096
)

// The messages of a Screen, beside Live, *field and context.CancelFunc.
type (
	spin            struct{}
	promptWithdrawn struct{ *field }
)

// model is the live area and, below it, the open prompt.
type model struct {
	printer       func(io.Writer) *term.Printer
	width, height int

	live     Live
	spinning bool
	turns    int

	field     *field
	ahead     []tea.Msg
	interrupt context.CancelFunc
}

func (m *model) Init() tea.Cmd { return nil }

func (m *model) Update(message tea.Msg) (tea.Model, tea.Cmd) {
	switch message := message.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = message.Width, message.Height
	case Live:
		m.live = message
	case spin:
		m.spinning, m.turns = false, m.turns+1
	case context.CancelFunc:
		m.interrupt = message
	case *field:
		ahead := m.ahead
		m.field, m.ahead = message, nil
		if message.TypeAhead {
			for _, key := range ahead {
				m.press(key)
			}
		}
	case promptWithdrawn:
		if m.field == message.field {
			m.field = nil
		}
	case tea.KeyPressMsg:
		if message.String() == "ctrl+z" {
			return m, tea.Suspend
		}
		m.press(message)
	case tea.PasteMsg:
		m.press(message)
	}
	if m.live == nil || m.spinning {
		return m, nil
	}
	m.spinning = true
	return m, tea.Tick(spinEvery, func(time.Time) tea.Msg { return spin{} })
}

func (m *model) press(message tea.Msg) {
	key, _ := message.(tea.KeyPressMsg)
	switch {
	case key.String() == "ctrl+c" && m.interrupt != nil:
		m.ahead = nil
		m.interrupt()
	case m.field != nil:
		if reply := m.field.press(message); reply != nil {
			m.field.replies <- *reply
			m.field = nil
		}
	case len(m.ahead) < maxAhead:
		m.ahead = append(m.ahead, message)
	}
}

func (m *model) View() tea.View {
	frame := Frame{Width: m.width, Height: m.height}
	if frame.Width <= 0 || frame.Height <= 0 { // Some terminals do not know their size.
		frame.Width, frame.Height = 80, 24
	}
	var live, prompt strings.Builder
	var view tea.View
	if m.field != nil {
		view.Cursor = m.field.draw(m.printer(&prompt), frame.Width)
		frame.Height -= strings.Count(prompt.String(), "\n")
	}
	if m.live != nil {
		glyphs := []rune(spinner)
		frame.Spinner = string(glyphs[m.turns%len(glyphs)])
		m.live(m.printer(&live), frame)
	}
	if view.Cursor != nil {
		view.Cursor.Y += strings.Count(live.String(), "\n")
	}
	lines := strings.Split(strings.TrimSuffix(live.String()+prompt.String(), "\n"), "\n")
	for i, line := range lines {
		lines[i] = ansi.Truncate(line, frame.Width, "…")
	}
	view.SetContent(strings.Join(lines, "\n"))
	return view
}
