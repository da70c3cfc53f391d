package mcpserver

import (
	"encoding/json"
	"strings"
	"testing"

	"wheelhouse/internal/formats/orgfile"
)

func TestHireWorkerTakesEveryRuntime(t *testing.T) {
	for arguments, want := range map[string]string{
		`{"run":"make","cost_usd":0}`:                            "shell: {run: make, cost_usd: 0}",
		`{"model":"m","budget_usd":2.5,"budget_per":"day"}`:      "budget: {usd: 2.5, per: day} accepts: {} model: m",
		`{"runtime":"codex","model":"m","effort":"low"}`:         "codex: {model: m, effort: low}",
		`{"runtime":"claude_code","model":"m","domains":["go"]}`: "accepts: {domains: [go]} claude_code: m",
		`{"run":"serve","tool":"ask"}`:                           "mcp: {run: serve, tool: ask}",
		`{"runtime":"browser"}`:                                  "browser: {}",
		`{"runtime":"desktop","file":"steps"}`:                   "desktop: {file: steps}",
		`{"model":"m","cost_usd":1}`:                             "the runtime model takes no `cost_usd`",
		`{"run":"make","budget_tokens":-1}`:                      "not a whole number",
	} {
		var args hireWorkerArgs
		if err := json.Unmarshal([]byte(arguments), &args); err != nil {
			t.Fatal(err)
		}
		var got string
		if worker, err := args.worker(); err != nil {
			got = err.Error()
		} else {
			got = strings.Join(strings.Fields(orgfile.WriteEntry(worker)), " ")
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", arguments, got, want)
		}
	}
}
