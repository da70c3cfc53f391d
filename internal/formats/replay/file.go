// Package replay runs the production routing policy over recorded outcomes, with no server.
//
// A replay file has one task a line:
//
//	{"id": "t1", "domain": "docs", "text": "…", "outcomes": {"small": {"ok": true, "cost_usd": 0.02}}}
package replay

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"wheelhouse/internal/support/fault"
	"wheelhouse/internal/support/money"
	"wheelhouse/internal/support/usertext"
)

// Task is one line of a replay file.
type Task struct {
	ID     string   `json:"id"`
	Domain string   `json:"domain"`
	Labels []string `json:"labels,omitempty"`
	Text   string   `json:"text"`
	// Outcomes are by model. A model that never tried the task has none.
	Outcomes map[string]Outcome `json:"outcomes"`
}

// Outcome is what happened when one model tried a task.
type Outcome struct {
	OK bool `json:"ok"`
	// CostUSD is nil if the attempt was unpriced.
	CostUSD *float64 `json:"cost_usd"`
}

// Write writes tasks as lines of a replay file. It may be called for one page after another.
func Write(w io.Writer, tasks ...Task) error { return writeLines(w, tasks) }

func writeLines[T any](w io.Writer, values []T) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	for _, value := range values {
		if err := encoder.Encode(value); err != nil {
			return err
		}
	}
	return nil
}

const example = `{"id": "t1", "domain": "docs", "text": "Fix a typo", "outcomes": {"small": {"ok": true, "cost_usd": 0.02}}}`

// Parse reads a replay file. It also takes tasks that span lines, and one JSON array of them.
// An error names the line.
func Parse(data []byte) ([]Task, error) {
	text, err := usertext.Decode(data)
	if err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	inArray := strings.HasPrefix(strings.TrimSpace(text), "[")
	if inArray {
		_, _ = decoder.Token() // the bracket just seen
	}
	var tasks []Task
	lineOf := map[string]int{}
	line, counted := 1, 0
	for decoder.More() {
		start := len(text) - len(strings.TrimLeft(text[decoder.InputOffset():], ", \t\n"))
		line += strings.Count(text[counted:start], "\n")
		counted = start
		task, err := parseTask(decoder)
		if err != nil {
			return nil, fault.New(fault.Invalid, "line %d: %v", line, err)
		}
		if earlier := lineOf[task.ID]; earlier != 0 {
			return nil, fault.New(fault.Invalid, "line %d: id %q is already used on line %d; give each task its own", line, task.ID, earlier)
		}
		lineOf[task.ID] = line
		tasks = append(tasks, task)
	}
	if rest := strings.TrimSpace(text[decoder.InputOffset():]); inArray && rest != "]" || !inArray && rest != "" {
		return nil, fault.New(fault.Invalid, "line %d: the brackets after this task do not match; write one task a line, such as %s", line, example)
	}
	if len(tasks) == 0 {
		return nil, fault.New(fault.Invalid, "there are no tasks; write one a line, such as %s", example)
	}
	return tasks, nil
}

func parseTask(decoder *json.Decoder) (Task, error) {
	var raw struct {
		Task
		ID       json.RawMessage `json:"id"`
		Outcomes map[string]*struct {
			OK   json.RawMessage `json:"ok"`
			Cost json.RawMessage `json:"cost_usd"`
		} `json:"outcomes"`
	}
	err := decoder.Decode(&raw)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		what := "a task"
		if wrong.Field != "" {
			what = strconv.Quote(strings.TrimPrefix(wrong.Field, "Task."))
		}
		return Task{}, fmt.Errorf("%s cannot be a JSON %s; a task looks like %s", what, wrong.Value, example)
	} else if err != nil {
		return Task{}, fmt.Errorf("not valid JSON (%w); a task looks like %s", err, example)
	}
	task := raw.Task
	task.ID = scalar(raw.ID)
	if task.ID == "" {
		return Task{}, fmt.Errorf(`"id" is missing; a task looks like %s`, example)
	}
	if raw.Outcomes == nil {
		return Task{}, fmt.Errorf(`"outcomes" is missing; a task looks like %s`, example)
	}
	task.Outcomes = make(map[string]Outcome, len(raw.Outcomes))
	for _, model := range slices.Sorted(maps.Keys(raw.Outcomes)) {
		o := raw.Outcomes[model]
		if strings.TrimSpace(model) == "" {
			return Task{}, errors.New("an outcome has no model's name")
		}
		if o == nil || bytes.Equal(o.OK, []byte("null")) {
			continue
		}
		task.Outcomes[model], err = parseOutcome(o.OK, o.Cost)
		if err != nil {
			return Task{}, fmt.Errorf("model %q: %w", model, err)
		}
	}
	return task, nil
}

func parseOutcome(ok, cost json.RawMessage) (o Outcome, err error) {
	switch strings.ToLower(scalar(ok)) {
	case "true", "yes", "1", "1.0":
		o.OK = true
	case "false", "no", "0", "0.0":
	case "":
		return o, errors.New(`"ok" is missing; write true or false`)
	default:
		return o, fmt.Errorf(`"ok" is %.40s; write true or false`, ok)
	}
	if cost == nil {
		return o, errors.New(`"cost_usd" is missing; write the dollars spent, or null if unpriced`)
	}
	if scalar(cost) == "" {
		return o, nil
	}
	usd, err := strconv.ParseFloat(scalar(cost), 64)
	if nanos, notMoney := money.Parse(scalar(cost)); err != nil && notMoney == nil {
		usd, err = money.USD(nanos), nil
	}
	if limit := money.USD(money.Max); err != nil || !(usd >= 0 && usd <= limit) {
		return o, fmt.Errorf(`"cost_usd" is %.40s; write dollars from 0 to %.0f, such as 0.02, or null if unpriced`, cost, limit)
	}
	o.CostUSD = &usd
	return o, nil
}

// scalar returns a JSON string's content, "" for null, or any other value as it was written.
func scalar(raw json.RawMessage) string {
	var s string
	if json.Unmarshal(raw, &s) == nil {
		return s
	}
	return string(raw)
}
