package platformcmd

import (
	"bytes"
	"strings"
	"sync"

	"google.golang.org/protobuf/types/known/structpb"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/cmd/wheelhouse/internal/term"
	"wheelhouse/internal/execution/steps"
)

// checkProgress prints a line for each step and, as a Writer, the application's output between those lines.
type checkProgress struct {
	app   *cli.App
	total int

	mu      sync.Mutex
	partial []byte
}

func (p *checkProgress) step(o steps.Outcome) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.app.Show(outcomeMessage(o), func() {
		out, saved := p.app.Out, ""
		if o.Screenshot != "" {
			saved = "saved " + o.Screenshot
		}
		if o.Err == nil {
			out.Printf("%v   %d/%d %s", term.Good("ok"), o.Number, p.total, strings.TrimSuffix(o.Step.String()+": "+saved, ": "))
			return
		}
		out.Printf("%v %d/%d %v: %v", term.Bad("FAIL"), o.Number, p.total, o.Step, o.Err)
		out.Block("     ", strings.TrimSpace(strings.Join(append(o.Clues, saved), "\n")))
	})
}

func outcomeMessage(o steps.Outcome) *structpb.Struct {
	text := func(s string) *structpb.Value { return structpb.NewStringValue(strings.ToValidUTF8(s, "\ufffd")) }
	var failure string
	if o.Err != nil {
		failure = strings.Join(append([]string{o.Err.Error()}, o.Clues...), "\n")
	}
	return &structpb.Struct{Fields: map[string]*structpb.Value{
		"number": structpb.NewNumberValue(float64(o.Number)), "step": text(o.Step.String()),
		"passed": structpb.NewBoolValue(o.Err == nil), "error": text(failure), "screenshot": text(o.Screenshot),
	}}
}

func (p *checkProgress) Write(data []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.partial = append(p.partial, data...)
	whole := bytes.LastIndexByte(p.partial, '\n') + 1
	if len(p.partial) > 1<<20 {
		whole = len(p.partial)
	}
	p.echo(whole)
	return len(data), nil
}

// flush prints a last line that has no end. The application must have ended.
func (p *checkProgress) flush() { p.echo(len(p.partial)) }

func (p *checkProgress) echo(length int) {
	out := p.app.Out
	if p.app.JSON() {
		out = p.app.Err
	}
	if length > 0 {
		out.Raw(p.partial[:length])
		p.partial = p.partial[length:]
	}
}
