package model_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/execution/git/gittest"
	"wheelhouse/internal/execution/launcher"
	"wheelhouse/internal/execution/llm/llmtest"
	"wheelhouse/internal/execution/runtimes/expert/experttest"
	"wheelhouse/internal/execution/runtimes/runtimestest"
)

// step is a call, and what its result must hold.
type step struct {
	turn llmtest.Turn
	want string
}

var use = llmtest.Use

// follow has a model take the steps, and returns all that it was sent.
func follow(t *testing.T, steps []step, changes ...func(*org)) (*org, llmtest.Request) {
	t.Helper()
	server := llmtest.Serve(t, func(request llmtest.Request) llmtest.Turn {
		if n := request.Number; n > 0 {
			if wantAll(t, request.Last(), steps[n-1].want); len(request.Last()) > 33<<10 {
				t.Errorf("step %d gave %d bytes", n, len(request.Last()))
			}
		}
		if request.Number == len(steps) {
			return llmtest.Say("Done.")
		}
		return steps[request.Number].turn
	})
	o := startOrg(t, server.Model("m", v1.Model_openai), changes...)
	_, transcript := o.run(o.task("Work."), v1.Result_passed)
	wantAll(t, transcript, "tool_call: "+steps[0].turn.Calls[0].Name+" {", "tool_result: ", "text: Done.")
	return o, last(server)
}

func TestFileTools(t *testing.T) {
	t.Parallel()
	const odd = "-a dir/$(touch x)'.txt"
	follow(t, []step{
		{use("write", "path", odd, "content", "one\ntwo\ntwo\n"), "Wrote 12 bytes"},
		{use("edit", "path", odd, "old", "two", "new", "2"), "occurs 2 times"},
		{use("edit", "path", odd, "old", "six", "new", "6"), "does not occur"},
		{use("edit", "path", odd, "old", "two", "new", "2", "all", "true"), "Replaced 2"},
		{use("read", "path", odd, "line", "2", "lines", 1), "2\n[lines 2 to 2 of 3; read on from line 3]"},
		{use("search", "pattern", "^on(e|ly)"), odd + ":1:one"},
		{use("run", "command", `git init -q; echo one > skip; echo skip > .gitignore; printf 'a\r\nb\r\n' > dos; chmod +x dos`), "(no output)"},
		{use("search", "pattern", "one|skip"), odd + ":1:one\n.gitignore:1:skip\n"},
		{use("search", "pattern", "("), "Error: grep"},
		{use("search", "pattern", "absent"), "No line matches"},
		{use("edit", "path", "dos", "old", "a\nb", "new", "c\nd"), "Replaced 1"},
		{use("run", "command", `[[ -x dos ]] && cat dos`), "c\r\nd\r\n"},
		{use("write", "path", "$WHEELHOUSE_NOTES/todo", "content", "a note"), "Wrote"},
		{use("run", "command", `cat "$WHEELHOUSE_NOTES/todo"; ls x; exit 3`), "exited with 3\na notels: "},
		{use("read", "path", "."), ".git/\n"},
		{use("read", "path", "absent"), "No such file"},
	})
}

func TestResultsAreBoundedAndRedacted(t *testing.T) {
	t.Parallel()
	_, sent := follow(t, []step{
		{use("run", "command", `seq 100000 | tee big; echo $API_TOKEN | tee key; printf '\0\377' | tee bin; mkfifo pipe`), "100000\n[redacted]\n"},
		{use("read", "path", "big"), "of 100000; read on from line"},
		{use("search", "pattern", "1", "path", "big"), "[more lines match"},
		{use("read", "path", "key"), "[redacted]"},
		{use("read", "path", "bin"), "is not text"},
		{use("read", "path", "pipe"), "neither a file nor a folder"},
		{use("run", "command", "sleep 600", "timeout", 1), "stopped after 1s"},
	})
	wantNone(t, sent.Body, runtimestest.Secret)
}

func TestMalformedCallsAreExplained(t *testing.T) {
	t.Parallel()
	follow(t, []step{
		{use("raed", "path", "a"), `did you mean`},
		{llmtest.Turn{Calls: []llmtest.Call{{Name: "read", Arguments: `{"path": "a`}}}, "must be one JSON object"},
		{use("read", "file", "a"), "line, lines, path"},
		{use("write", "path", "a", "content", nil), "content is missing"},
		{use("read", "path", "a", "line", "first"), "line must be of the type integer"},
		{use("run", "command", "echo \x00"), "NUL byte"},
	})
}

func TestALinkLeadsNoToolOutside(t *testing.T) {
	t.Parallel()
	if err := launcher.Available(); err != nil {
		t.Skip(err)
	}
	outside := gittest.TempDir(t)
	file := filepath.Join(outside, "file")
	must(t, os.WriteFile(file, []byte("private words"), 0o666))
	must(t, os.Chmod(file, 0o666))
	must(t, os.Chmod(outside, 0o777))
	_, sent := follow(t, []step{
		{use("run", "command", "ln -s "+file+" link && ln -s "+outside+" folder && echo planted"), "planted"},
		{use("read", "path", "link"), "Error: "},
		{use("search", "pattern", "private", "path", "folder/"), "Error: "},
		{use("edit", "path", "link", "old", "words", "new", "x"), "Error: "},
		{use("write", "path", "link", "content", "x"), "Error: "},
		{use("write", "path", "folder/new", "content", "x"), ""},
	})
	wantNone(t, sent.Body, "private words")
	entries, _ := os.ReadDir(outside)
	if content, _ := os.ReadFile(file); string(content) != "private words" || len(entries) != 1 {
		t.Errorf("outside, there is now %q among %v", content, entries)
	}
}

func TestOrgToolsAndOutsideServers(t *testing.T) {
	t.Parallel()
	o, sent := follow(t, []step{
		{use("publish", "stream", "general", "body", "Hello from a model."), ""},
		{use("near__echo", "text", "over stdio"), "over stdio"},
		{use("near__fail", "text", "it broke"), "Error: it broke"},
		{use("far__echo", "text", "over HTTP"), "over HTTP"},
		{use("far__fail", "text", "x"), "far__echo"},
	}, func(o *org) {
		o.chart.Streams = []*v1.Stream{{Name: "general"}}
		o.ada.Grants = []string{"publish"}
		o.ada.GetModel().Servers = []*v1.McpServer{
			{Name: "near", Run: experttest.Command(t)}, {Name: "far", Url: experttest.Serve(t, "").URL, Tools: []string{"echo"}},
		}
		o.prepare = experttest.Admit
	})
	if tools := strings.Join(sent.Tools, " "); !strings.HasPrefix(tools, "read search edit write run publish far__echo near__") {
		t.Errorf("the tools are %s", tools)
	}
	reply, err := o.hub.Operator.Streams.ListMessages(t.Context(), &v1.ListMessagesRequest{
		Org: acme, Source: &v1.ListMessagesRequest_Stream{Stream: "general"},
	})
	must(t, err)
	if m := reply.GetMessages(); len(m) != 1 || m[0].GetFrom() != "ada" || m[0].GetBody() != "Hello from a model." {
		t.Errorf("the stream has %v, after:\n%s", m, sent.Text())
	}
}
