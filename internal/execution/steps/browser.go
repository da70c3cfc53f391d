package steps

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"wheelhouse/internal/support/retry"
)

//go:embed page.js
var pageScript string

// browser is the driver of browser checks.
type browser struct {
	app    *application
	tab    context.Context
	stop   func()
	errors tail
}

func openBrowser(ctx context.Context, app *application) (driver, error) {
	tab, stop, err := startChromium(ctx)
	if err != nil {
		return nil, err
	}
	b := &browser{app: app, tab: tab, stop: stop}
	console, dialogs := chromedp.Console(tab), chromedp.Events(tab, page.JavascriptDialogOpening)
	go func() {
		for message, err := range console {
			if err == nil && (message.IsException() || message.Type == "error") && !strings.HasSuffix(message.URL, "/favicon.ico") {
				fmt.Fprintln(&b.errors, collapseSpace(message.Text+" "+message.URL))
			}
		}
	}()
	go func() {
		for _, err := range dialogs {
			if err == nil { // An open dialog would stop the page for good.
				_, _ = chromedp.Call(tab, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: true})
			}
		}
	}()
	return b, nil
}

// within returns the tab's context, ending with ctx.
func (b *browser) within(ctx context.Context) (context.Context, context.CancelFunc) {
	deadline, _ := ctx.Deadline()
	return context.WithDeadline(b.tab, deadline)
}

func (b *browser) ready(ctx context.Context) error { return b.app.listening(ctx) }

func (b *browser) do(ctx context.Context, step Step) error {
	tab, cancel := b.within(ctx)
	defer cancel()
	err := act(tab, step)
	if err != nil && b.tab.Err() != nil {
		return errors.New("the browser ended unexpectedly; it may have run out of memory")
	}
	if tab.Err() != nil {
		<-ctx.Done() // The two share a deadline, and the caller asks its own.
	}
	return err
}

func act(tab context.Context, step Step) error {
	if step.Action == "goto" {
		res, err := chromedp.Run(tab, chromedp.NavigateResponse(step.URL))
		if err != nil || res == nil || res.Status == 0 { // Not every navigation is a request.
			return err
		}
		return expectStatus(int(res.Status), step)
	}
	var seen pageState
	if err := eventually(tab, func() error { return seen.inspect(tab, step) }); err != nil {
		return err
	}
	switch {
	case step.Action == "click":
		return chromedp.Do(tab, chromedp.MouseClickXY(seen.X, seen.Y))
	case step.Action == "press":
		return chromedp.Do(tab, keyEvent(step.Keys))
	case seen.Typing && step.Value == "":
		return chromedp.Do(tab, chromedp.KeyEvent(kb.Delete))
	case seen.Typing:
		_, err := chromedp.Call(tab, input.InsertText, input.InsertTextParams{Text: step.Value})
		return err
	}
	return nil
}

// pageState is the answer of page.js.
type pageState struct {
	Problem string  `json:"problem"`
	Final   bool    `json:"final"`
	Text    string  `json:"text"`
	Typing  bool    `json:"typing"`
	X       float64 `json:"x"`
	Y       float64 `json:"y"`
}

// inspect returns nil if the page is ready for the step, or meets its expectation.
func (s *pageState) inspect(tab context.Context, step Step) (err error) {
	arguments, _ := json.Marshal([]string{step.Action, step.Selector, step.Value}) // Strings always encode.
	*s, err = chromedp.Run(tab, chromedp.Evaluate[pageState](fmt.Sprintf("(%s)(...%s)", pageScript, arguments)))
	switch {
	case err != nil:
		return err
	case s.Final:
		return retry.Stop(errors.New(s.Problem))
	case s.Problem != "":
		return errors.New(s.Problem)
	case step.Action == "expect_url_contains":
		return expect("the URL", s.Text, step.Value)
	case step.Action == "expect_text":
		return expect(cmp.Or(step.Selector, "the page"), s.Text, step.Value)
	}
	return nil
}

// keyEvent presses the last key while those before it, which are modifiers, are held.
func keyEvent(keys []string) chromedp.Action[chromedp.Void] {
	var held []chromedp.Modifier
	for _, name := range keys[:len(keys)-1] {
		held = append(held, map[string]chromedp.Modifier{
			"Shift": kb.ModifierShift, "Control": kb.ModifierCtrl, "Alt": kb.ModifierAlt, "Meta": kb.ModifierMeta,
		}[name])
	}
	last := keys[len(keys)-1]
	if utf8.RuneCountInString(last) > 1 {
		for code, key := range kb.Keys {
			if key.Key == last {
				last = string(code)
			}
		}
	} else if slices.Equal(held, []chromedp.Modifier{kb.ModifierShift}) {
		last = strings.ToUpper(last)
	}
	return chromedp.KeyEvent(last, chromedp.KeyModifiers(held...))
}

func (b *browser) screenshot(ctx context.Context) (picture []byte, err error) {
	tab, cancel := b.within(ctx)
	defer cancel()
	err = eventually(tab, func() error { // It fails while one page gives way to the next.
		picture, err = chromedp.Run(tab, chromedp.CaptureScreenshot())
		return err
	})
	return picture, err
}

func (b *browser) clues() []string { return b.errors.lines("console: ", 10) }
func (b *browser) close()          { b.stop() }
