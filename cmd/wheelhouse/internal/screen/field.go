package screen

import (
	"io"
	"strconv"
	"strings"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"wheelhouse/cmd/wheelhouse/internal/term"
)

const (
	// margin is the width of the mark before the input.
	margin         = 2
	maxCompletions = 8
)

// field is an open prompt.
type field struct {
	Prompt
	replies chan Reply
	input   textinput.Model
	// picked is an index of the options or the completions.
	picked int
	// back counts the steps into the history, and draft keeps the line from before them.
	back  int
	draft string
}

func newField(p Prompt) *field {
	f := &field{Prompt: p, replies: make(chan Reply, 1), input: textinput.New()}
	f.input.SetVirtualCursor(false)
	f.input.Focus()
	return f
}

// resolve turns an empty line into the picked option, and a number into its option.
func (p Prompt) resolve(line string, picked int) string {
	line = strings.TrimSpace(line)
	if number, err := strconv.Atoi(line); err == nil && number >= 1 && number <= len(p.Options) {
		return p.Options[number-1]
	}
	if line == "" && len(p.Options) > 0 {
		return p.Options[picked]
	}
	return line
}

func (f *field) completions() []Completion {
	if f.Complete == nil || f.back > 0 {
		return nil
	}
	return f.Complete(f.input.Value())
}

// press returns the reply, if the key ends the prompt.
func (f *field) press(message tea.Msg) *Reply {
	key, _ := message.(tea.KeyPressMsg)
	line := f.input.Value()
	offered := f.completions()
	switch name := key.String(); {
	case name == "enter" || name == "ctrl+j":
		if f.picked > 0 && len(offered) > 0 {
			line = offered[f.picked].Line
		}
		return &Reply{Text: f.resolve(line, f.picked)}
	case name == "ctrl+c" && line == "":
		return &Reply{Err: ErrInterrupted}
	case name == "ctrl+d" && line == "":
		return &Reply{Err: io.EOF}
	case name == "ctrl+c" || name == "esc":
		f.back = 0
		f.set("")
	case name == "tab" && len(offered) > 0:
		f.set(offered[f.picked].Line)
	case name == "up" || name == "ctrl+p":
		f.move(-1, len(offered))
	case name == "down" || name == "ctrl+n":
		f.move(1, len(offered))
	default:
		f.input, _ = f.input.Update(message)
		if f.input.Value() != line {
			f.picked, f.back = 0, 0
		}
	}
	return nil
}

func (f *field) set(line string) {
	f.input.SetValue(line)
	f.input.CursorEnd()
	f.picked = 0
}

func (f *field) move(step, offered int) {
	if choices := max(len(f.Options), offered); choices > 0 {
		f.picked = (f.picked + step + choices) % choices
		return
	}
	if f.back == 0 {
		f.draft = f.input.Value()
	}
	f.back = min(max(f.back-step, 0), len(f.History))
	if f.back == 0 {
		f.set(f.draft)
	} else {
		f.set(f.History[len(f.History)-f.back])
	}
}

// draw returns the cursor's place. A long line wraps, so that all of a request can be read before it is sent.
func (f *field) draw(out *term.Printer, width int) *tea.Cursor {
	room := max(width-margin-1, 8)
	line := f.input.Value()
	rows := 1
	out.Blank()
	if f.Title != "" {
		mark := "?"
		for part := range strings.SplitSeq(ansi.Wrap(term.Line(f.Title), room, ""), "\n") {
			out.Printf("%v %v", term.Warn(mark), term.Bold(part))
			mark, rows = " ", rows+1
		}
	}
	for i, option := range f.Options {
		rows++
		if i == f.picked && line == "" {
			out.Printf("%v %v", term.Accent("❯"), term.Accent(strconv.Itoa(i+1)+". "+option))
		} else {
			out.Printf("  %v %s", term.Faint(strconv.Itoa(i+1)+"."), option)
		}
	}
	mark := "❯"
	if line == "" && len(f.Options) > 0 {
		mark = " "
	}
	if line == "" {
		out.Printf("%v %v", term.Accent(mark), term.Faint(f.Hint))
	} else {
		for part := range strings.SplitSeq(ansi.Hardwrap(line, room, true), "\n") {
			out.Printf("%v %s", term.Accent(mark), part)
			mark = " "
		}
	}
	f.drawCompletions(out)
	before := strings.Split(ansi.Hardwrap(string([]rune(line)[:f.input.Position()]), room, true), "\n")
	return tea.NewCursor(margin+ansi.StringWidth(before[len(before)-1]), rows+len(before)-1)
}

func (f *field) drawCompletions(out *term.Printer) {
	offered := f.completions()
	widest := 0
	for _, c := range offered {
		widest = max(widest, ansi.StringWidth(c.Line))
	}
	first := max(0, f.picked+1-maxCompletions)
	for i := first; i < min(len(offered), first+maxCompletions); i++ {
		style := term.Plain
		if i == f.picked {
			style = term.Accent
		}
		out.Printf("  %v  %v", style(Pad(offered[i].Line, widest)), term.Faint(offered[i].Meaning))
	}
}

// Pad fills text with spaces to a width in cells.
func Pad(text string, width int) string {
	return text + strings.Repeat(" ", max(0, width-ansi.StringWidth(text)))
}
