//go:build unix

package platformcmd_test

import (
	_ "embed"
	"fmt"
	"image/color"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

//go:embed testdata/shop.json
var shopSteps string

func TestHTTP(t *testing.T) {
	t.Parallel()
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "stale\x1b[2J") }))
	defer other.Close()
	for _, c := range []struct {
		args string
		code int
		want string
	}{
		{`'http://127.0.0.1:$PORT/' --expect-text 'Sign in' --serve shop`, 0, `ok   2/2 expect_text "Sign in"`},
		{`/ --expect-text 'Sign in' --expect-text Basket --serve shop`, 1, `FAIL 3/3 expect_text "Basket": the body lacks that text`},
		{`/absent --serve shop`, 1, "the status is 404\n     application: shop is on"},
		{`/absent --expect-status 404 --serve shop -o json`, 0, `"passed":true`},
		{other.URL + ` --expect-text fresh`, 1, `it has "stale\x1b[2J"`},
		{other.URL + ` --expect-text stale --serve shop`, 1, "another program already listens"},
		{`/ --serve 'echo no database; exit 3'`, 1, "exited with 3 before it was ready\n  application: no database"},
		{`/ --serve 'sleep 600' --serve-timeout 200ms`, 1, "must listen on the port in $PORT"},
		{`"http://localhost:$PORT/" --serve shop`, 1, "single quotes"},
		{`/`, 1, "--serve, or set PORT"},
		{`/ --expect-text ''`, 2, "every answer would meet"},
	} {
		run(t, "wheelhouse check http "+c.args, "", c.code, c.want)
	}
}

func TestServeUsesTheChecksPortAndEndsWithAllItsChildren(t *testing.T) {
	t.Parallel()
	freed := httptest.NewServer(nil)
	freed.Close()
	port := freed.URL[strings.LastIndex(freed.URL, ":")+1:]
	dir, _ := run(t, "export PORT="+port+`; wheelhouse check http "http://127.0.0.1:$PORT/" --serve 'sleep 600 & echo $! > pid; shop'`, "", 0, port)
	text, _ := os.ReadFile(filepath.Join(dir, "pid"))
	if pid, err := strconv.Atoi(strings.TrimSpace(string(text))); err != nil || syscall.Kill(pid, 0) == nil {
		t.Errorf("the child %q outlived the check (%v)", text, err)
	}
}

func TestBrowser(t *testing.T) {
	t.Parallel()
	need(t, "chromium")
	// A TMPDIR this long is too long for Chromium's own socket.
	const longTemporary = `export TMPDIR="$PWD/a-temporary-folder-with-a-long-name-as-under-a-deep-working-copy"; mkdir "$TMPDIR"; `
	dir, _ := run(t, longTemporary+"WHEELHOUSE_ARTIFACTS=kept wheelhouse check browser - --serve shop --timeout 1m", shopSteps, 0, "ok   18/18")
	picture(t, dir, "kept", "form.png")
}

func TestBrowserFailure(t *testing.T) {
	t.Parallel()
	need(t, "chromium")
	dir, output := run(t, "cat > hidden.json; wheelhouse check browser hidden.json --serve shop --timeout 4s",
		`[{"action": "goto", "url": "/"}, {"action": "expect_text", "value": "Hidden words"}, {"action": "screenshot"}]`, 1,
		`FAIL 2/3 expect_text "Hidden words": after 4s, the page lacks that text; it has "Sign in`, "console: ", "missing is not defined")
	picture(t, dir, "hidden-2-failed.png")
	if strings.Contains(output, "3/3") {
		t.Errorf("it went on after the failure:\n%s", output)
	}
}

func TestWhatIsMissingIsNamed(t *testing.T) {
	t.Parallel()
	const shot, alone = `[{"action": "screenshot"}]`, `PATH=/nowhere WHEELHOUSE_DESKTOP=1 "$(command -v wheelhouse)"`
	run(t, "wheelhouse check browser absent.json", "", 1, "absent.json")
	run(t, "wheelhouse check browser -", `[{"action": "type"}]`, 1, "step 1 (line 1)")
	run(t, "WHEELHOUSE_CHROMIUM=/nowhere wheelhouse check browser -", shot, 1, "cannot be run")
	run(t, "wheelhouse check desktop -", shot, 1, "desktop checks are off")
	run(t, alone+" check desktop -", shot, 1, "no Xvfb")
}

func TestDesktopKeyboardAndPointer(t *testing.T) {
	t.Parallel()
	need(t, "Xvfb", "xev")
	const xev = `LC_ALL=C.UTF-8 xev -name Pad -geometry 300x300+100+100 -event keyboard -event button | grep --line-buffered -oE "keysym [^)]*|root:.[0-9,]*"`
	run(t, "WHEELHOUSE_DESKTOP=1 wheelhouse check desktop - --timeout 1m --serve '"+xev+"'", `[
		{"action": "expect_window", "value": "Pad"},
		{"action": "type", "text": "A日"},
		{"action": "expect_output", "value": "keysym 0x41, A"},
		{"action": "expect_output", "value": "U65E5"},
		{"action": "move", "x": 250, "y": 260},
		{"action": "double_click"},
		{"action": "expect_output", "value": "root:(250,260 root:(250,260 root:(250,260 root:(250,260"},
		{"action": "hotkey", "keys": ["ctrl", "s"]},
		{"action": "expect_output", "value": "Control_L root:(250,260 keysym 0x73, s"}
	]`, 0, "ok   9/9")
}

func TestDesktopFailsWithItsApplication(t *testing.T) {
	t.Parallel()
	need(t, "Xvfb", "xmessage")
	dir, _ := run(t, "WHEELHOUSE_DESKTOP=1 wheelhouse check desktop - --timeout 3s --serve 'xmessage -bg red -geometry 200x80+0+0 -buttons Crash:9 Hello'",
		`[{"action": "screenshot"}, {"action": "click", "x": 20, "y": 66}, {"action": "expect_window", "value": "Saved"}]`, 1, "the application exited with 9")
	if got := picture(t, dir, "step-1.png").At(150, 68); got != (color.RGBA{R: 255, A: 255}) {
		t.Errorf("the red window is %v", got)
	}
}
