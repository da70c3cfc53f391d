package steps

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"image"
	"image/png"
	"math"
	"strings"
	"time"

	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"
)

// settle is the time that an application gets to react to input, or to draw a new window.
const settle = 150 * time.Millisecond

// desktop is the driver of desktop checks. There is no window manager, so it gives the keyboard to the top window itself.
type desktop struct {
	*display
	app      *application
	root     xproto.Window
	keyboard *keyboard
	// top is the window that was on top when the keyboard was last given away.
	top xproto.Window
}

func openDesktop(ctx context.Context, app *application) (driver, error) {
	display, err := startDisplay(ctx)
	if err != nil {
		return nil, err
	}
	app.env = display.env
	d := &desktop{display: display, app: app, root: xproto.Setup(display.conn).DefaultScreen(display.conn).Root}
	d.keyboard, err = newKeyboard(display.conn)
	if err != nil {
		d.close()
		return nil, err
	}
	return d, nil
}

func (d *desktop) ready(ctx context.Context) error {
	if len(d.windows()) == 0 {
		return errors.New("the application has opened no window")
	}
	return pause(ctx, settle)
}

// windows returns the application's visible windows from the bottom up, without menus and tips.
func (d *desktop) windows() []xproto.Window {
	tree, err := xproto.QueryTree(d.conn, d.root).Reply()
	if err != nil {
		return nil
	}
	var visible []xproto.Window
	for _, window := range tree.Children {
		a, err := xproto.GetWindowAttributes(d.conn, window).Reply()
		if err == nil && a.MapState == xproto.MapStateViewable && !a.OverrideRedirect && a.Class == xproto.WindowClassInputOutput {
			visible = append(visible, window)
		}
	}
	return visible
}

func (d *desktop) titles() string {
	var titles []string
	modern, err := xproto.InternAtom(d.conn, false, uint16(len("_NET_WM_NAME")), "_NET_WM_NAME").Reply()
	if err != nil {
		return ""
	}
	for _, window := range d.windows() {
		titles = append(titles, cmp.Or(d.property(window, modern.Atom), d.property(window, xproto.AtomWmName)))
	}
	return strings.Join(titles, ", ")
}

func (d *desktop) property(window xproto.Window, name xproto.Atom) string {
	reply, err := xproto.GetProperty(d.conn, false, window, name, xproto.GetPropertyTypeAny, 0, 1024).Reply()
	if err != nil { // It has just closed.
		return ""
	}
	return string(reply.Value)
}

func (d *desktop) do(ctx context.Context, step Step) (err error) {
	switch step.Action {
	case "expect_window":
		return eventually(ctx, func() error { return expect("the list of windows", d.titles(), step.Value) })
	case "expect_output":
		return eventually(ctx, func() error { return expect("the application's output", d.app.output.String(), step.Value) })
	}
	windows := d.windows()
	if len(windows) == 0 {
		return errors.New("no window is open; start the application with --serve, or wait for it with expect_window")
	}
	if top := windows[len(windows)-1]; top != d.top {
		d.top = top
		d.focus(top)
	}
	if step.At != nil {
		if err := d.fake(xproto.MotionNotify, 0, *step.At); err != nil {
			return err
		}
	}
	switch step.Action {
	case "click":
		err = d.click()
	case "double_click":
		err = errors.Join(d.click(), d.click())
	case "type":
		for _, r := range strings.ReplaceAll(step.Value, "\r\n", "\n") {
			if err := d.keyboard.press(ctx, string(r)); err != nil {
				return err
			}
		}
	case "press", "hotkey":
		err = d.keyboard.press(ctx, step.Keys...)
	}
	return cmp.Or(err, pause(ctx, settle))
}

func (d *desktop) focus(window xproto.Window) {
	_ = xproto.SetInputFocusChecked(d.conn, xproto.InputFocusPointerRoot, window, xproto.TimeCurrentTime).Check() // It may have closed.
}

func (d *desktop) click() error {
	if pointer, err := xproto.QueryPointer(d.conn, d.root).Reply(); err == nil {
		for _, window := range d.windows() {
			if window == pointer.Child {
				d.focus(window)
			}
		}
	}
	return errors.Join(d.fake(xproto.ButtonPress, 1, Point{}), d.fake(xproto.ButtonRelease, 1, Point{}))
}

func (d *desktop) fake(event, detail byte, at Point) error {
	return xtest.FakeInputChecked(d.conn, event, detail, 0, d.root, int16(at.X), int16(at.Y), 0).Check()
}

func (d *desktop) screenshot(context.Context) ([]byte, error) {
	reply, err := xproto.GetImage(d.conn, xproto.ImageFormatZPixmap, xproto.Drawable(d.root), 0, 0, Width, Height, math.MaxUint32).Reply()
	if err != nil {
		return nil, err
	}
	picture := image.NewRGBA(image.Rect(0, 0, Width, Height))
	copy(picture.Pix, reply.Data)
	for p := picture.Pix; len(p) > 0; p = p[4:] { // X sends blue, green, red and a spare byte.
		p[0], p[2], p[3] = p[2], p[0], 0xff
	}
	var encoded bytes.Buffer
	err = png.Encode(&encoded, picture)
	return encoded.Bytes(), err
}

func (*desktop) clues() []string { return nil }
