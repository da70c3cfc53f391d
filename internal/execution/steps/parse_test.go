package steps

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

const login = `[
  {"action": "goto", "url": "/login"},
  {"action": "fill", "selector": "#name", "value": "Zoë"},
  {"action": "fill", "selector": "#pin", "value": 1.50},
  {"action": "press", "selector": "#pin", "value": "Enter"},
  {"action": "wait", "seconds": 0.5},
  {"action": "screenshot", "path": "shots/home.png"}
]`

func TestParseReadsFilesAsTheyAreSaved(t *testing.T) {
	want := []Step{
		{Action: "goto", URL: "/login"},
		{Action: "fill", Selector: "#name", Value: "Zoë"},
		{Action: "fill", Selector: "#pin", Value: "1.50"},
		{Action: "press", Selector: "#pin", Keys: []string{"Enter"}},
		{Action: "wait", Pause: 500 * time.Millisecond},
		{Action: "screenshot", Path: "shots/home.png"},
	}
	utf16 := []byte{0xff, 0xfe}
	for _, r := range login {
		utf16 = append(utf16, byte(r), byte(r>>8))
	}
	for name, text := range map[string]string{
		"plain": login, "UTF-16": string(utf16),
		"fenced":        "```json\n" + login + "\n```\n",
		"mark and CRLF": "\ufeff" + strings.ReplaceAll(login, "\n", "\r\n"),
		"loose": strings.NewReplacer(`"action": "goto"`, `"Action": " GOTO", "comment": "x", "status": null`, "0.5", `"0.5"`,
			"Enter", "return", "shots/home.png", `shots\\home`).Replace(login),
	} {
		got, err := Parse(Browser, []byte(text))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestParseRefusesAFileThatIsNotUTF8(t *testing.T) {
	_, err := Parse(Browser, []byte(strings.ReplaceAll(login, "ë", "\xeb")))
	if err == nil || !strings.Contains(err.Error(), "is not UTF-8; save the file as UTF-8") {
		t.Errorf("a file in Windows-1252 gave %v", err)
	}
}

func TestChords(t *testing.T) {
	for keys, want := range map[string]string{
		`"ctrl+S"`: "Control s", `["CTRL", "shift", "page_down"]`: "Control Shift PageDown", `"Control++"`: "Control +", `"+"`: "+", `"A"`: "A",
	} {
		got, err := Parse(Desktop, []byte(`[{"action": "hotkey", "keys": `+keys+`}]`))
		if err != nil || strings.Join(got[0].Keys, " ") != want {
			t.Errorf("%s: got %v, %v", keys, got, err)
		}
	}
}

var mistakes = []struct {
	kind       Kind
	text, want string
}{
	{Browser, " \n", "it is empty"},
	{Browser, "[]", "one step or more"},
	{Browser, `{"action": "screenshot"}`, "a JSON array"},
	{Browser, "[\n{\"action\": \"screenshot\"},\n]", "line 3 is not JSON: remove the comma"},
	{Browser, "[\n// Log in\n]", "line 2 is not JSON: JSON has no comments"},
	{Browser, "[{“action”: 1}]", "straight double quotes"},
	{Browser, `[{} {}]`, "a comma or a colon is missing"},
	{Browser, `[{"action": "screenshot"}`, "ends too soon"},
	{Browser, `["goto"]`, "step 1 (line 1): a step must be an object"},
	{Browser, "[{\"action\": \"screenshot\"},\n{\"action\": \"clik\"}]", `step 2 (line 2): there is no browser action "clik"; did you mean "click"?`},
	{Browser, `[{"url": "/"}]`, `needs an "action"`},
	{Browser, `[{"action": "fill", "selector": "a"}, {"action": "goto"}]`, "fill needs \"value\"\nstep 2 (line 1): goto needs \"url\""},
	{Browser, `[{"action": "expect_text", "value": "a", "selctor": "b"}]`, `did you mean "selector"?`},
	{Browser, `[{"action": "expect_text", "value": " "}]`, "it is empty"},
	{Browser, `[{"action": "expect_text", "value": "a", "value": "b"}]`, "given twice"},
	{Browser, `[{"action": "screenshot", "path": "../a.png"}]`, "outside the folder"},
	{Browser, `[{"action": "wait", "seconds": "NaN"}]`, "a number from 0 to 3600"},
	{Desktop, `[{"action": "click", "x": 5}]`, `click needs "y"`},
	{Desktop, `[{"action": "move", "x": 1920, "y": 0}]`, "from 0 to 1279"},
	{Desktop, `[{"action": "press", "key": "Entr"}]`, `did you mean "Enter"?`},
}

func TestMistakesNameTheStepAndTheRemedy(t *testing.T) {
	for _, m := range mistakes {
		if _, err := Parse(m.kind, []byte(m.text)); err == nil || !strings.Contains(err.Error(), m.want) {
			t.Errorf("%s\n got: %v\nwant: %s", m.text, err, m.want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(login, false)
	for _, m := range mistakes {
		f.Add(m.text, m.kind == Desktop)
	}
	f.Fuzz(func(t *testing.T, text string, onDesktop bool) {
		kind := map[bool]Kind{false: Browser, true: Desktop}[onDesktop]
		steps, err := Parse(kind, []byte(text))
		if (err == nil) == (len(steps) == 0) {
			t.Fatalf("got %v and %v", steps, err)
		}
		for _, s := range steps {
			_, known := forms[kind][s.Action]
			vacuous := strings.HasPrefix(s.Action, "expect") && collapseSpace(s.Value) == ""
			if !known || vacuous || s.Pause < 0 || s.Path != "" && !filepath.IsLocal(s.Path) || s.Action == "press" && len(s.Keys) == 0 {
				t.Fatalf("accepted %+v", s)
			}
		}
	})
}
