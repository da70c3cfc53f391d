package steps

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"wheelhouse/internal/support/fault"
	"wheelhouse/internal/support/usertext"
)

// MaxFileBytes is the size of the largest steps file.
const MaxFileBytes = 1 << 20

const example = `[{"action": "screenshot"}]`

// noteKeys may hold anything, for the file's readers.
var noteKeys = []string{"comment", "description", "name"}

// Parse reads a steps file, which is a JSON array of objects. It reports the mistakes of all the steps together.
func Parse(kind Kind, data []byte) ([]Step, error) {
	if len(data) > MaxFileBytes {
		return nil, fmt.Errorf("it is over the limit of %d MiB; split it into several checks", MaxFileBytes>>20)
	}
	text, err := usertext.Decode(data)
	if err != nil {
		return nil, err
	}
	text = unfence(text)
	if strings.TrimSpace(text) == "" {
		return nil, errors.New("it is empty; write a JSON array of steps, such as " + example)
	}
	var items []json.RawMessage
	err = json.Unmarshal([]byte(text), &items)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, explainSyntax(text, syntax)
	}
	if err != nil || len(items) == 0 {
		return nil, errors.New("it must be a JSON array of one step or more, such as " + example)
	}
	steps := make([]Step, len(items))
	var mistakes []error
	at := 0
	for i, item := range items {
		at += strings.Index(text[at:], string(item))
		steps[i], err = parseStep(kind, item)
		if err != nil {
			mistakes = append(mistakes, fmt.Errorf("step %d (line %d): %w", i+1, lineAt(text, at), err))
		}
		at += len(item)
		if len(mistakes) == 20 {
			break
		}
	}
	if len(mistakes) > 0 {
		return nil, errors.Join(mistakes...)
	}
	return steps, nil
}

// unfence removes a Markdown code fence from round the whole text, as an issue or a model would put it, and keeps the line numbers.
func unfence(text string) string {
	before, rest, _ := strings.Cut(text, "```")
	_, rest, _ = strings.Cut(rest, "\n")
	if inside, closed := strings.CutSuffix(strings.TrimRightFunc(rest, unicode.IsSpace), "```"); closed && strings.TrimSpace(before) == "" {
		return before + "\n" + inside
	}
	return text
}

func lineAt(text string, offset int) int { return strings.Count(text[:offset], "\n") + 1 }

func explainSyntax(text string, err *json.SyntaxError) error {
	at := min(max(int(err.Offset)-1, 0), len(text)-1)
	before, rest := strings.TrimSpace(text[:at]), text[at:]
	starts := func(characters string) bool { return strings.IndexAny(rest, characters) == 0 }
	remedy := err.Error()
	switch {
	case strings.Contains(remedy, "unexpected end"):
		remedy = "the file ends too soon; close each string, step and the array"
	case strings.Contains(remedy, "escape"):
		remedy = `write a backslash as \\`
	case strings.Contains(remedy, "in string"):
		remedy = `a string has a line break or a tab; close it, or write \n or \t`
	case starts("]}") && strings.HasSuffix(before, ","):
		remedy = "remove the comma after the last item"
	case starts("/#"):
		remedy = `JSON has no comments; give the step a "comment" key instead`
	case starts("'‘’“”"):
		remedy = `use straight double quotes (")`
	case strings.Contains(remedy, "after top-level"):
		remedy = "put all the steps in one array, and nothing after it"
	case starts(`{"`):
		remedy = "a comma or a colon is missing"
	case strings.IndexFunc(rest, unicode.IsSpace) == 0:
		remedy += "; replace any unusual space with a plain one"
	}
	return fmt.Errorf("line %d is not JSON: %s", lineAt(text, at), remedy)
}

// word folds the spellings of a key or an action.
func word(text string) string {
	return strings.NewReplacer("-", "_", " ", "_").Replace(strings.ToLower(strings.TrimSpace(text)))
}

// fieldsOf returns an object's values by key, without notes and nulls.
func fieldsOf(item json.RawMessage) (map[string]any, error) {
	decoder := json.NewDecoder(bytes.NewReader(item))
	decoder.UseNumber()
	if open, _ := decoder.Token(); open != json.Delim('{') {
		return nil, errors.New(`a step must be an object, such as {"action": "screenshot"}`)
	}
	fields := map[string]any{}
	for decoder.More() {
		token, _ := decoder.Token() // The item is valid JSON.
		key := word(fmt.Sprint(token))
		var value any
		if err := decoder.Decode(&value); err != nil {
			return nil, err
		}
		if _, twice := fields[key]; twice {
			return nil, fmt.Errorf("%q is given twice; remove one, or make two steps", key)
		}
		if value != nil && !slices.Contains(noteKeys, key) {
			fields[key] = value
		}
	}
	return fields, nil
}

func parseStep(kind Kind, item json.RawMessage) (Step, error) {
	fields, err := fieldsOf(item)
	if err != nil {
		return Step{}, err
	}
	actions := slices.Sorted(maps.Keys(forms[kind]))
	action, named := fields["action"].(string)
	if !named {
		return Step{}, fmt.Errorf(`it needs an "action": %s`, strings.Join(actions, ", "))
	}
	delete(fields, "action")
	step := Step{Action: word(action)}
	form, known := forms[kind][step.Action]
	if !known {
		return step, errors.New(fault.Unknown(string(kind)+" action", action, actions))
	}
	keys := slices.Concat(form.required, form.optional)
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if !slices.Contains(keys, key) {
			if guess := fault.Suggest(key, keys); guess != "" {
				return step, fmt.Errorf("%s has no key %q; did you mean %q?", step.Action, key, guess)
			}
			return step, fmt.Errorf("%s has no key %q; it takes %s", step.Action, key, strings.Join(keys, ", "))
		}
		if err := step.set(key, fields[key]); err != nil {
			return step, fmt.Errorf("%q of %s: %w", key, step.Action, err)
		}
	}
	required := form.required
	if step.At != nil {
		required = []string{"x", "y"}
	}
	for _, key := range required {
		if fields[key] == nil {
			return step, fmt.Errorf("%s needs %q", step.Action, key)
		}
	}
	return step, nil
}

func (s *Step) set(key string, value any) (err error) {
	if list, ok := value.([]any); ok && key == "keys" {
		names := make([]string, len(list))
		for i, name := range list {
			names[i] = fmt.Sprint(name)
		}
		s.Keys, err = keysNamed(names)
		return err
	}
	switch value.(type) {
	case []any, map[string]any:
		return errors.New("write one value, and not a list or an object")
	}
	text := fmt.Sprint(value)
	trimmed := strings.TrimSpace(text)
	switch {
	case key == "key" || key == "keys" || key == "value" && s.Action == "press":
		s.Keys, err = parseChord(text)
	case s.Action == "fill" && key == "value" || key == "text" && text != "":
		s.Value = text
	case trimmed == "" && key != "path":
		return errors.New("it is empty; fill it in")
	case key == "value":
		s.Value = text
	case key == "url":
		s.URL = trimmed
	case key == "selector":
		s.Selector = trimmed
	case key == "path":
		s.Path, err = picturePath(trimmed)
	default:
		return s.setNumber(key, trimmed)
	}
	return err
}

func (s *Step) setNumber(key, text string) error {
	bounds := map[string][2]float64{"seconds": {0, 3600}, "status": {200, 599}, "x": {0, Width - 1}, "y": {0, Height - 1}}[key]
	number, err := strconv.ParseFloat(text, 64)
	if err != nil || !(number >= bounds[0] && number <= bounds[1]) {
		return fmt.Errorf("write a number from %v to %v, and not %q", bounds[0], bounds[1], text)
	}
	if s.At == nil && (key == "x" || key == "y") {
		s.At = &Point{}
	}
	switch key {
	case "seconds":
		s.Pause = time.Duration(number * float64(time.Second))
	case "status":
		s.Status = int(number)
	case "x":
		s.At.X = int(number)
	case "y":
		s.At.Y = int(number)
	}
	return nil
}

func picturePath(path string) (string, error) {
	if path == "" {
		return "", nil
	}
	path = strings.ReplaceAll(path, `\`, "/")
	if !filepath.IsLocal(path) {
		return "", fmt.Errorf("%q is outside the folder for screenshots; write a name such as home.png", path)
	}
	if !strings.EqualFold(filepath.Ext(path), ".png") {
		path += ".png"
	}
	return path, nil
}
