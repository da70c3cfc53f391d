package llm

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"

	v1 "wheelhouse/gen/wheelhouse/v1"
)

// ollama speaks Ollama's own chat API, which unlike its imitations of others can set the context and forbid truncation.
type ollama struct {
	Config
	// think is a level, a boolean or nil.
	think any
}

func newOllama(config Config) *ollama {
	o := &ollama{Config: config}
	switch config.Effort {
	case "":
	case "none":
		o.think = false
	default:
		o.think = config.Effort
	}
	return o
}

func (o *ollama) address(header http.Header) string {
	setBearer(header, o.Key)
	return withoutVersion(cmp.Or(o.Model.GetUrl(), "http://127.0.0.1:11434")) + "/api/chat"
}

// droppedByOllama matches schema keywords that never reach the model.
var droppedByOllama = regexp.MustCompile(`"(\$ref|oneOf|allOf)"`)

func (o *ollama) body(request Request) any {
	body := object{
		"model": o.id(), "stream": true, "truncate": false, "shift": false,
		"options": object{"num_ctx": o.Model.GetContextTokens(), "num_predict": o.Model.GetMaxOutputTokens()},
		"messages": chatMessages(request,
			func(result Result) object { return object{"tool_call_id": result.ID, "tool_name": result.Name} },
			func(call Call) object {
				return object{"id": call.ID, "function": object{"name": call.Name, "arguments": call.argumentObject()}}
			}),
	}
	tools := slices.Clone(request.Tools)
	for i, tool := range tools {
		if droppedByOllama.Match(tool.Schema) {
			tools[i].Description += "\nIts arguments follow this schema: " + string(tool.Schema)
		}
	}
	if len(tools) > 0 {
		body["tools"] = functions(tools)
	}
	if o.think != nil {
		body["think"] = o.think
	}
	return body
}

// adapt steps down from a level of thinking to plain thinking, and from that to the model's default.
func (o *ollama) adapt(objection string) bool {
	if o.think == nil || !strings.Contains(objection, "think") {
		return false
	}
	if _, level := o.think.(string); level && !strings.Contains(objection, "does not support thinking") {
		o.think = true
		return true
	}
	o.Notef("%s cannot think, so its effort is ignored", o.Model.GetName())
	o.think = nil
	return true
}

func (o *ollama) read(response *http.Response, reply *Reply, live io.Writer) error {
	var thought strings.Builder
	for decoder := json.NewDecoder(response.Body); ; {
		var line struct {
			Error   any
			Done    bool
			Reason  string `json:"done_reason"`
			Input   int64  `json:"prompt_eval_count"`
			Output  int64  `json:"eval_count"`
			Message struct {
				Content, Thinking string
				ToolCalls         []struct {
					ID       string
					Function function
				} `json:"tool_calls"`
			}
		}
		if err := decoder.Decode(&line); errors.Is(err, io.EOF) {
			return errUnfinished
		} else if err != nil {
			return err
		}
		if line.Error != nil {
			said, _ := json.Marshal(errorBody{line.Error}) // It was JSON a moment ago.
			return classify(0, response.Header, said)
		}
		reply.began = true
		reply.Text += line.Message.Content
		_, _ = io.WriteString(live, line.Message.Content)
		thought.WriteString(line.Message.Thinking)
		if thought.Len() > 0 {
			reply.reasoning = object{"thinking": thought.String()}
		}
		for _, call := range line.Message.ToolCalls {
			reply.Calls = append(reply.Calls, Call{ID: call.ID, Name: call.Function.Name, Arguments: call.Function.arguments()})
		}
		if line.Done {
			if line.Input+line.Output > 0 {
				reply.Usage = &v1.Usage{Input: line.Input, Output: line.Output}
			}
			if line.Reason == "length" {
				reply.Stop = Cut
			}
			return nil
		}
	}
}
