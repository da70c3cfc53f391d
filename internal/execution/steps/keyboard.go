package steps

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"
)

// keyboard types on an X display. A character that the layout lacks borrows a key that has no meaning.
type keyboard struct {
	conn    *xgb.Conn
	strokes map[xproto.Keysym]stroke
	spare   []xproto.Keycode
	lent    int
}

type stroke struct {
	code  xproto.Keycode
	shift bool
}

func newKeyboard(conn *xgb.Conn) (*keyboard, error) {
	setup := xproto.Setup(conn)
	layout, err := xproto.GetKeyboardMapping(conn, setup.MinKeycode, byte(setup.MaxKeycode-setup.MinKeycode+1)).Reply()
	if err != nil {
		return nil, fmt.Errorf("cannot read the keyboard's layout: %w", err)
	}
	k := &keyboard{conn: conn, strokes: map[xproto.Keysym]stroke{}}
	code := setup.MinKeycode
	for symbols := range slices.Chunk(layout.Keysyms, int(layout.KeysymsPerKeycode)) {
		if slices.Max(symbols) == 0 {
			k.spare = append(k.spare, code)
		}
		for level, symbol := range symbols[:min(2, len(symbols))] {
			if _, known := k.strokes[symbol]; !known {
				k.strokes[symbol] = stroke{code, level == 1}
			}
		}
		code++
	}
	return k, nil
}

func keysym(key string) xproto.Keysym {
	r, _ := utf8.DecodeRuneInString(key)
	switch {
	case namedKeys[key] != 0:
		return xproto.Keysym(namedKeys[key])
	case r == '\n' || r == '\r':
		return keysym("Enter")
	case r == '\t':
		return keysym("Tab")
	case r <= 0xff:
		return xproto.Keysym(r)
	}
	return 0x1000000 + xproto.Keysym(r)
}

// press holds keys down in order, then lets them go.
func (k *keyboard) press(ctx context.Context, keys ...string) error {
	var codes []xproto.Keycode
	for _, key := range keys {
		s, err := k.strokeFor(ctx, keysym(key))
		if err != nil {
			return err
		}
		if s.shift {
			codes = append(codes, k.strokes[keysym("Shift")].code)
		}
		codes = append(codes, s.code)
	}
	err := ctx.Err()
	for _, code := range codes {
		err = errors.Join(err, xtest.FakeInputChecked(k.conn, xproto.KeyPress, byte(code), 0, 0, 0, 0, 0).Check())
	}
	for _, code := range slices.Backward(codes) {
		err = errors.Join(err, xtest.FakeInputChecked(k.conn, xproto.KeyRelease, byte(code), 0, 0, 0, 0, 0).Check())
	}
	return err
}

func (k *keyboard) strokeFor(ctx context.Context, symbol xproto.Keysym) (stroke, error) {
	if s, known := k.strokes[symbol]; known {
		return s, nil
	}
	if len(k.spare) == 0 {
		return stroke{}, errors.New("the keyboard has no key for a character, and none to spare")
	}
	// An application looks a key up when it handles it, so it must catch up before a key changes its meaning again.
	if k.lent > 0 && k.lent%len(k.spare) == 0 {
		if err := pause(ctx, 3*settle); err != nil {
			return stroke{}, err
		}
	}
	s := stroke{code: k.spare[k.lent%len(k.spare)]}
	k.lent++
	maps.DeleteFunc(k.strokes, func(_ xproto.Keysym, old stroke) bool { return old.code == s.code })
	k.strokes[symbol] = s
	return s, xproto.ChangeKeyboardMappingChecked(k.conn, 1, s.code, 2, []xproto.Keysym{symbol, symbol}).Check()
}
