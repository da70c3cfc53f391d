package claudecode

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"wheelhouse/internal/execution/runtimes/codingagent"
)

// event is a line of the format stream-json.
type event struct {
	Type, Subtype string
	Session       string                          `json:"session_id"`
	Servers       []struct{ Name, Status string } `json:"mcp_servers"`
	Message       struct {
		Model   string
		Content []block
	}
	IsError bool `json:"is_error"`
	Result  string
	Errors  []string
	// Status and Delay are those of a retry.
	Status int     `json:"error_status"`
	Delay  float64 `json:"retry_delay_ms"`
}

type block struct {
	Type, Text, Name string
	Input, Content   json.RawMessage
	IsError          bool `json:"is_error"`
}

func read(line []byte, progress *codingagent.Progress) bool {
	var e event
	_ = json.Unmarshal(line, &e) // A field of another type is skipped, and the rest are still read.
	switch e.Type {
	case "system":
		readSystem(e, progress)
	case "assistant", "user":
		for _, block := range e.Message.Content {
			switch {
			case block.Type == "text" && e.Message.Model == "<synthetic>": // The program's own report of an error.
				progress.Warn(block.Text)
			case block.Type == "text" && e.Type == "assistant":
				progress.Say(block.Text)
			case block.Type == "tool_use":
				progress.Call(block.Name, string(block.Input))
			case block.Type == "tool_result":
				progress.Result(codingagent.Text(block.Content), block.IsError)
			}
		}
	case "result":
		// A failed call gives the subtype success, with is_error.
		progress.Finished, progress.Failure = true, ""
		if e.IsError || e.Subtype != "success" {
			progress.Failure = cmp.Or(strings.Join(e.Errors, "; "), e.Result, e.Subtype, "it gave no reason")
		}
	}
	return e.Type != ""
}

func readSystem(e event, progress *codingagent.Progress) {
	switch e.Subtype {
	case "init":
		progress.Session = e.Session
		for _, server := range e.Servers {
			// It would go on without the server's tools, and report success.
			if server.Status != "connected" && server.Status != "pending" {
				progress.Unavailable(fmt.Sprintf("claude could not connect to the MCP server %s (%s): check its run or url, and its secret",
					server.Name, server.Status))
			}
		}
	case "api_retry":
		progress.Warn(fmt.Sprintf("A model call failed (status %d), and is tried again in %.1f s", e.Status, e.Delay/1000))
	}
}
