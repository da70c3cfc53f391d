package llm

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/packages/ssestream"

	v1 "wheelhouse/gen/wheelhouse/v1"
)

// anthropic speaks the Messages API.
type anthropic struct {
	Config
	noThinking bool
}

var ephemeral = object{"type": "ephemeral"}

func (a *anthropic) address(header http.Header) string {
	header.Set("Anthropic-Version", "2023-06-01")
	if a.Key != "" {
		header.Set("X-Api-Key", a.Key)
	}
	return withoutVersion(cmp.Or(a.Model.GetUrl(), "https://api.anthropic.com")) + "/v1/messages"
}

// withoutVersion returns a base URL without its final /v1, which users may write or leave out.
func withoutVersion(url string) string { return strings.TrimSuffix(strings.TrimRight(url, "/"), "/v1") }

func (a *anthropic) body(request Request) any {
	var messages, tools []object
	for _, message := range request.Messages {
		messages = append(messages, object{"role": message.Role, "content": anthropicContent(message)})
	}
	// One cache mark follows the conversation's end. The other, on the system text, also serves the worker's next conversation.
	body := object{"model": a.id(), "max_tokens": a.Model.GetMaxOutputTokens(), "stream": true, "messages": messages, "cache_control": ephemeral}
	if request.System != "" {
		body["system"] = []object{{"type": "text", "text": request.System, "cache_control": ephemeral}}
	}
	for _, tool := range request.Tools {
		tools = append(tools, object{"name": tool.Name, "description": tool.Description, "input_schema": tool.Schema})
	}
	// A tool_choice of none would void the cached messages, so for TextOnly any calls are dropped from the reply instead.
	if len(tools) > 0 {
		body["tools"] = tools
	}
	if a.Effort != "" {
		body["output_config"] = object{"effort": a.Effort}
		if !a.noThinking {
			body["thinking"] = object{"type": "adaptive"}
		}
	}
	return body
}

func (a *anthropic) adapt(objection string) bool {
	if a.Effort == "" || a.noThinking || !strings.Contains(objection, "adaptive") {
		return false
	}
	a.noThinking = true
	return true
}

func anthropicContent(message Message) []object {
	if blocks, ok := message.reasoning.([]object); ok {
		return blocks
	}
	var blocks []object
	for _, result := range message.Results {
		blocks = append(blocks, object{"type": "tool_result", "tool_use_id": result.ID, "content": result.Text, "is_error": result.Failed})
	}
	if strings.TrimSpace(message.Text) != "" {
		blocks = append(blocks, object{"type": "text", "text": message.Text})
	}
	for _, call := range message.Calls {
		blocks = append(blocks, toolUse(call))
	}
	if len(blocks) == 0 { // The API refuses an empty message.
		blocks = append(blocks, object{"type": "text", "text": "(nothing)"})
	}
	return blocks
}

func toolUse(call Call) object {
	return object{"type": "tool_use", "id": call.ID, "name": call.Name, "input": call.argumentObject()}
}

type anthropicBlock struct {
	Type, ID, Name, Text, Thinking, Signature, Data string
	Input                                           json.RawMessage
	PartialJSON                                     string `json:"partial_json"`
	StopReason                                      string `json:"stop_reason"`
}

type anthropicUsage struct {
	Input      int64 `json:"input_tokens"`
	Output     int64 `json:"output_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
}

func (a *anthropic) read(response *http.Response, reply *Reply, live io.Writer) error {
	var (
		blocks []anthropicBlock
		usage  anthropicUsage
	)
	decoder := ssestream.NewDecoder(response)
	for decoder.Next() {
		var event struct {
			Type    string
			Index   int
			Block   anthropicBlock `json:"content_block"`
			Delta   anthropicBlock
			Message struct{ Usage *anthropicUsage }
			Usage   *anthropicUsage
		}
		// Counts are cumulative, so each is decoded over the last. One that is absent or null stands.
		event.Message.Usage, event.Usage = &usage, &usage
		data := decoder.Event().Data
		if err := json.Unmarshal(data, &event); err != nil && isKnownEvent(decoder.Event().Type) {
			return err
		}
		switch event.Type {
		case "error":
			return classify(0, response.Header, data)
		case "message_start":
			reply.began = true
		case "content_block_start":
			blocks = append(blocks, event.Block)
			_, _ = io.WriteString(live, event.Block.Text)
		case "content_block_delta":
			if event.Index < 0 || event.Index >= len(blocks) {
				return errUnfinished
			}
			block := &blocks[event.Index]
			block.Text += event.Delta.Text
			block.Thinking += event.Delta.Thinking
			block.Signature += event.Delta.Signature
			block.PartialJSON += event.Delta.PartialJSON
			_, _ = io.WriteString(live, event.Delta.Text)
		case "message_delta":
			reply.Stop = anthropicStops[event.Delta.StopReason]
		case "message_stop":
			if usage != (anthropicUsage{}) {
				reply.Usage = &v1.Usage{Input: usage.Input, Output: usage.Output, CacheRead: usage.CacheRead, CacheWrite: usage.CacheWrite}
			}
			assemble(reply, blocks)
			return nil
		}
	}
	return cmp.Or(decoder.Err(), errUnfinished)
}

func isKnownEvent(name string) bool {
	return strings.HasPrefix(name, "message_") || strings.HasPrefix(name, "content_block_")
}

var anthropicStops = map[string]Stop{"max_tokens": Cut, "model_context_window_exceeded": Cut, "pause_turn": Cut, "refusal": Declined}

// assemble keeps a reply's own blocks if it has thinking, which must go back unchanged and in its place.
func assemble(reply *Reply, blocks []anthropicBlock) {
	var content []object
	thought := false
	for _, block := range blocks {
		switch block.Type {
		case "text":
			reply.Text += block.Text
			if strings.TrimSpace(block.Text) != "" {
				content = append(content, object{"type": block.Type, "text": block.Text})
			}
		case "tool_use":
			call := Call{ID: block.ID, Name: block.Name, Arguments: cmp.Or(block.PartialJSON, string(block.Input))}
			reply.Calls, content = append(reply.Calls, call), append(content, toolUse(call))
		case "thinking":
			thought, content = true, append(content, object{"type": block.Type, "thinking": block.Thinking, "signature": block.Signature})
		case "redacted_thinking":
			thought, content = true, append(content, object{"type": block.Type, "data": block.Data})
		}
	}
	if thought && (len(reply.Calls) > 0 || strings.TrimSpace(reply.Text) != "") {
		reply.reasoning = content
	}
}
