package codex

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"wheelhouse/internal/execution/runtimes/codingagent"
)

// event is a line of `codex exec --json`.
type event struct {
	Type    string
	Thread  string `json:"thread_id"`
	Message string
	Error   struct{ Message string }
	Item    item
}

type item struct {
	Type, Status, Text, Message string

	Command  string
	Output   string `json:"aggregated_output"`
	ExitCode int    `json:"exit_code"`

	Server, Tool string
	Arguments    json.RawMessage
	Result       struct{ Content json.RawMessage }
	Error        struct{ Message string }

	Changes []struct{ Kind, Path string }
}

func read(line []byte, progress *codingagent.Progress) bool {
	var e event
	_ = json.Unmarshal(line, &e) // A field of another type is skipped, and the rest are still read.
	switch e.Type {
	case "thread.started":
		progress.Session = e.Thread
	case "item.started":
		e.Item.started(progress)
	case "item.completed":
		e.Item.completed(progress)
	case "error": // It may be only a retry.
		progress.Warn(e.Message)
	case "turn.completed":
		progress.Finished = true
	case "turn.failed":
		progress.Finished, progress.Failure = true, cmp.Or(e.Error.Message, "it gave no reason")
	}
	return e.Type != ""
}

func (i item) started(progress *codingagent.Progress) {
	switch i.Type {
	case "command_execution":
		progress.Call("exec_command", i.Command)
	case "mcp_tool_call":
		progress.Call("mcp__"+i.Server+"__"+i.Tool, string(i.Arguments))
	}
}

func (i item) completed(progress *codingagent.Progress) {
	failed := i.Status != "completed"
	switch i.Type {
	case "agent_message":
		progress.Say(i.Text)
	case "command_execution":
		if i.ExitCode != 0 {
			i.Output = fmt.Sprintf("exited with %d\n%s", i.ExitCode, i.Output)
		}
		progress.Result(i.Output, failed)
	case "mcp_tool_call":
		progress.Result(cmp.Or(i.Error.Message, codingagent.Text(i.Result.Content)), failed)
	case "file_change":
		changes := make([]string, len(i.Changes))
		for n, change := range i.Changes {
			changes[n] = change.Kind + " " + change.Path
		}
		progress.Call("apply_patch", strings.Join(changes, ", "))
		progress.Result(i.Status, failed)
	case "error":
		progress.Warn(i.Message)
	}
}
