package llm

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"wheelhouse/internal/execution/agent"
)

const (
	openCall  = "<tool_call>"
	closeCall = "</tool_call>"
)

// withTextTools rewrites a request for a model that has no native tools.
func withTextTools(request Request) Request {
	var system strings.Builder
	system.WriteString(request.System + "# Tools\nTo call a tool, write this and stop. Its result comes in the next message.\n" +
		openCall + `{"name": "NAME", "arguments": {"KEY": "VALUE"}}` + closeCall + "\nThe tools are:\n")
	for _, tool := range request.Tools {
		fmt.Fprintf(&system, "- %s: %s Arguments: %s\n", tool.Name, tool.Description, tool.Schema)
	}
	rewritten := Request{System: system.String()}
	for _, message := range request.Messages {
		var text strings.Builder
		for _, result := range message.Results {
			fmt.Fprintf(&text, "Result of %s:\n%s\n", result.Name, agent.Data(result.textWithStatus()))
		}
		text.WriteString(message.Text)
		for _, call := range message.Calls {
			fmt.Fprintf(&text, "\n%s{\"name\": %q, \"arguments\": %s}%s", openCall, call.Name, call.argumentObject(), closeCall)
		}
		rewritten.Messages = append(rewritten.Messages, Message{Role: message.Role, Text: strings.TrimSpace(text.String())})
	}
	return rewritten
}

// findCalls takes calls out of a reply's text. Small models write them there even when they have native tools. Unless the
// model was asked to, only a reply that is nothing but a call counts, so that one quoted in an answer is not run.
func findCalls(text string, tools []Tool, asked bool) (string, []Call) {
	bare := strings.TrimSpace(text)
	for _, wrapping := range [][2]string{{"```json", "```"}, {"```", "```"}, {openCall, closeCall}} {
		if inner, ok := strings.CutPrefix(bare, wrapping[0]); ok {
			bare = strings.TrimSpace(strings.TrimSuffix(inner, wrapping[1]))
		}
	}
	if call := parseCall(bare); json.Valid([]byte(bare)) && slices.ContainsFunc(tools, func(t Tool) bool { return t.Name == call.Name }) {
		return "", []Call{call}
	}
	if !asked {
		return text, nil
	}
	pieces := strings.Split(text, openCall)
	var calls []Call
	for _, piece := range pieces[1:] {
		calls = append(calls, parseCall(piece))
	}
	return pieces[0], calls
}

// parseCall reads the call at the start of text. One that cannot be read has no name.
func parseCall(text string) Call {
	var call struct {
		function
		Parameters json.RawMessage
	}
	if json.NewDecoder(strings.NewReader(text)).Decode(&call) != nil {
		return Call{Arguments: text}
	}
	if call.Arguments == nil {
		call.Arguments = call.Parameters
	}
	return Call{Name: call.Name, Arguments: call.arguments()}
}
