package llm

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"math"
	"net/http"

	"github.com/openai/openai-go/v3/packages/ssestream"

	v1 "wheelhouse/gen/wheelhouse/v1"
)

func (o *openAI) read(response *http.Response, reply *Reply, live io.Writer) error {
	stream := openAIStream{reply: reply, calls: map[int]int{}}
	decoder := ssestream.NewDecoder(response)
	for decoder.Next() {
		data := bytes.TrimSpace(decoder.Event().Data)
		if string(data) == "[DONE]" {
			stream.finished = stream.finished || reply.began
			break
		}
		var chunk openAIChunk
		if err := json.Unmarshal(data, &chunk); err != nil && len(data) > 0 {
			return err
		}
		if failed := stream.add(chunk, live); failed {
			stream.count()
			return classify(0, response.Header, data)
		}
	}
	if !stream.finished {
		return cmp.Or(decoder.Err(), errUnfinished)
	}
	stream.count()
	return nil
}

type openAIChunk struct {
	Error   any
	Usage   *openAIUsage
	Choices []struct {
		FinishReason string `json:"finish_reason"`
		Delta        struct {
			Content, Refusal string
			ReasoningContent string   `json:"reasoning_content"`
			ReasoningDetails []object `json:"reasoning_details"`
			ToolCalls        []struct {
				Index        int
				ID           string
				Function     function
				ExtraContent json.RawMessage `json:"extra_content"`
			} `json:"tool_calls"`
		}
	}
}

type function struct {
	Name      string
	Arguments json.RawMessage
}

// arguments takes a string, as from OpenAI, or an object, as from Ollama.
func (f function) arguments() string {
	var text string
	if json.Unmarshal(f.Arguments, &text) == nil {
		return text
	}
	return string(f.Arguments)
}

type openAIUsage struct {
	Prompt     int64 `json:"prompt_tokens"`
	Completion int64 `json:"completion_tokens"`
	Total      int64 `json:"total_tokens"`
	Details    struct {
		Cached     int64 `json:"cached_tokens"`
		CacheWrite int64 `json:"cache_write_tokens"`
	} `json:"prompt_tokens_details"`
	// Cost is OpenRouter's, in dollars. With the user's own key for the model, it is only OpenRouter's fee.
	Cost   any
	OwnKey bool `json:"is_byok"`
}

// openAIStream gathers chunks into a reply.
type openAIStream struct {
	reply *Reply
	// calls maps the stream's indexes to the reply's.
	calls    map[int]int
	usage    *openAIUsage
	thought  string
	details  []object
	finished bool
}

func (s *openAIStream) add(chunk openAIChunk, live io.Writer) (failed bool) {
	reply := s.reply
	// A count is final only if nothing is written after it.
	if chunk.Usage != nil || !s.finished {
		s.usage = chunk.Usage
	}
	failed = chunk.Error != nil
	for _, choice := range chunk.Choices {
		delta := choice.Delta
		failed = failed || choice.FinishReason == "error"
		reply.began = reply.began || !failed
		reply.Text += delta.Content + delta.Refusal
		_, _ = io.WriteString(live, delta.Content+delta.Refusal)
		s.think(delta.ReasoningContent, delta.ReasoningDetails)
		for _, part := range delta.ToolCalls {
			i, known := s.calls[part.Index]
			// Some servers number every call zero.
			if !known || part.Function.Name != "" && part.ID != "" && part.ID != reply.Calls[i].ID {
				i = len(reply.Calls)
				s.calls[part.Index], reply.Calls = i, append(reply.Calls, Call{ID: part.ID, signature: part.ExtraContent})
			}
			reply.Calls[i].Name = cmp.Or(reply.Calls[i].Name, part.Function.Name)
			reply.Calls[i].Arguments += part.Function.arguments()
		}
		s.finished = s.finished || choice.FinishReason != ""
		switch {
		case choice.FinishReason == "content_filter" || delta.Refusal != "":
			reply.Stop = Declined
		case choice.FinishReason == "length":
			reply.Stop = Cut
		}
	}
	return failed
}

// think keeps the reasoning that a server needs back with its calls. A detail's text comes in pieces.
func (s *openAIStream) think(text string, details []object) {
	s.thought += text
	for _, detail := range details {
		piece, isText := detail["text"].(string)
		if last := len(s.details) - 1; last >= 0 && detail["type"] == "reasoning.text" && s.details[last]["type"] == "reasoning.text" {
			if before, ok := s.details[last]["text"].(string); ok || isText {
				detail["text"] = before + piece
			}
			maps.Copy(s.details[last], detail)
		} else if detail != nil {
			s.details = append(s.details, detail)
		}
	}
	switch {
	case len(s.details) > 0:
		s.reply.reasoning = object{"reasoning_details": s.details}
	case s.thought != "":
		s.reply.reasoning = object{"reasoning_content": s.thought}
	}
}

// count takes cached tokens out of the prompt's. Some servers leave reasoning out of the completion, though not the total.
func (s *openAIStream) count() {
	usage := s.usage
	if usage == nil || usage.Prompt <= 0 {
		return
	}
	read := min(max(usage.Details.Cached, 0), usage.Prompt)
	written := min(max(usage.Details.CacheWrite, 0), usage.Prompt-read)
	s.reply.Usage = &v1.Usage{
		Input: usage.Prompt - read - written, CacheRead: read, CacheWrite: written, Output: max(usage.Completion, usage.Total-usage.Prompt, 0),
	}
	if dollars, ok := usage.Cost.(float64); ok && dollars > 0 && dollars < 1e6 && !usage.OwnKey {
		s.reply.statedNanos = int64(math.Round(dollars * 1e9))
	}
}
