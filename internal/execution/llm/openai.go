package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	v1 "wheelhouse/gen/wheelhouse/v1"
)

// openAI speaks chat completions, to OpenAI or to an endpoint that is compatible with it.
type openAI struct {
	Config
	base string
	// limit names the field that bounds the output. Some compatible servers ignore the newer name, and would then pass the
	// reservation, while a server that needs it says so.
	limit        string
	propsFetched bool
}

func newOpenAI(config Config) *openAI {
	o := &openAI{Config: config, base: strings.TrimRight(cmp.Or(config.Model.GetUrl(), "https://api.openai.com"), "/"), limit: "max_tokens"}
	if parsed, err := url.Parse(o.base); err == nil {
		if parsed.Path == "" {
			o.base += "/v1"
		}
		if parsed.Host == "api.openai.com" {
			o.limit = "max_completion_tokens"
		}
	}
	return o
}

func (o *openAI) address(header http.Header) string {
	setBearer(header, o.Key)
	return o.base + "/chat/completions"
}

// dropsTools asks a local server, the first time only, whether it is llama.cpp with a chat template that has no place for
// tools. Such a server ignores the tools and reports no error.
func (o *openAI) dropsTools(ctx context.Context) bool {
	if o.propsFetched || o.Model.GetLane() != v1.Model_local {
		return false
	}
	o.propsFetched = true
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, withoutVersion(o.base)+"/props?model="+url.QueryEscape(o.id()), nil)
	if err != nil {
		return false
	}
	setBearer(request.Header, o.Key)
	response, err := o.HTTP.Do(request)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	var props struct {
		Template struct {
			Tools any `json:"supports_tools"`
		} `json:"chat_template_caps"`
	}
	return json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&props) == nil && props.Template.Tools == false
}

func setBearer(header http.Header, key string) {
	if key != "" {
		header.Set("Authorization", "Bearer "+key)
	}
}

func (o *openAI) body(request Request) any {
	messages := chatMessages(request, func(result Result) object { return object{"tool_call_id": result.ID} }, func(call Call) object {
		encoded := object{"id": call.ID, "type": "function", "function": object{"name": call.Name, "arguments": string(call.argumentObject())}}
		if call.signature != nil {
			encoded["extra_content"] = call.signature
		}
		return encoded
	})
	// Through OpenRouter, Anthropic's models cache only what is marked. Others cache by themselves.
	if strings.HasPrefix(o.id(), "anthropic/") {
		for _, message := range []object{messages[0], messages[len(messages)-1]} {
			if text, ok := message["content"].(string); ok && text != "" {
				message["content"] = []object{{"type": "text", "text": text, "cache_control": ephemeral}}
			}
		}
	}
	body := object{
		"model": o.id(), "messages": messages, o.limit: o.Model.GetMaxOutputTokens(),
		"stream": true, "stream_options": object{"include_usage": true},
	}
	if len(request.Tools) > 0 {
		body["tools"] = functions(request.Tools)
		if request.TextOnly {
			body["tool_choice"] = "none"
		}
	}
	if o.Effort != "" {
		body["reasoning_effort"] = o.Effort
	}
	return body
}

func (o *openAI) adapt(objection string) bool {
	const newer = "max_completion_tokens"
	if o.limit == newer || !strings.Contains(objection, newer) {
		return false
	}
	o.limit = newer
	return true
}

// chatMessages encodes a conversation in the shape that OpenAI and Ollama share.
func chatMessages(request Request, answering func(Result) object, calling func(Call) object) []object {
	var messages []object
	if request.System != "" {
		messages = append(messages, object{"role": "system", "content": request.System})
	}
	for _, message := range request.Messages {
		for _, result := range message.Results {
			encoded := answering(result)
			encoded["role"], encoded["content"] = "tool", result.textWithStatus()
			messages = append(messages, encoded)
		}
		if len(message.Results) > 0 && message.Text == "" {
			continue
		}
		encoded := object{"role": message.Role, "content": message.Text}
		var calls []object
		for _, call := range message.Calls {
			calls = append(calls, calling(call))
		}
		if len(calls) > 0 {
			encoded["tool_calls"] = calls
			reasoning, _ := message.reasoning.(object)
			maps.Copy(encoded, reasoning)
		}
		messages = append(messages, encoded)
	}
	return messages
}

func functions(tools []Tool) []object {
	var declared []object
	for _, tool := range tools {
		declared = append(declared, object{"type": "function", "function": tool})
	}
	return declared
}
