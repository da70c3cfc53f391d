// Package steps checks an application from the outside: with one HTTP request, in Chromium, or on a private X display.
//
// [Parse] reads a steps file and [Check.Run] performs it. The application, the display and the browser are all children of
// the calling process, so a check works as one sandboxed command.
package steps

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Kind says what performs the steps.
type Kind string

// The kinds of check.
const (
	HTTP    Kind = "http"
	Browser Kind = "browser"
	Desktop Kind = "desktop"
)

// Step is one action, with those fields set that it takes.
type Step struct {
	Action   string
	URL      string
	Selector string
	// Value is the text that is typed or expected.
	Value string
	Path  string
	// Keys are pressed in order and released together. Each is one character or a name in namedKeys.
	Keys []string
	// Status is the HTTP status that is expected. Zero means any success.
	Status int
	// At is nil for wherever the pointer is.
	At    *Point
	Pause time.Duration
}

// Point is a place on the screen, in pixels from the top left.
type Point struct{ X, Y int }

// The size of the browser's viewport and of the display.
const (
	Width  = 1280
	Height = 800
)

// form lists an action's keys.
type form struct{ required, optional []string }

var forms = map[Kind]map[string]form{
	Browser: {
		"goto":                {[]string{"url"}, []string{"status"}},
		"click":               {[]string{"selector"}, nil},
		"fill":                {[]string{"selector", "value"}, nil},
		"press":               {[]string{"selector", "value"}, nil},
		"wait_for_selector":   {[]string{"selector"}, nil},
		"expect_text":         {[]string{"value"}, []string{"selector"}},
		"expect_url_contains": {[]string{"value"}, nil},
		"wait":                {[]string{"seconds"}, nil},
		"sleep":               {[]string{"seconds"}, nil},
		"screenshot":          {nil, []string{"path"}},
	},
	Desktop: {
		"move":          {[]string{"x", "y"}, nil},
		"click":         {nil, []string{"x", "y"}},
		"double_click":  {nil, []string{"x", "y"}},
		"type":          {[]string{"text"}, nil},
		"press":         {[]string{"key"}, nil},
		"hotkey":        {[]string{"keys"}, nil},
		"expect_window": {[]string{"value"}, nil},
		"expect_output": {[]string{"value"}, nil},
		"wait":          {[]string{"seconds"}, nil},
		"sleep":         {[]string{"seconds"}, nil},
		"screenshot":    {nil, []string{"path"}},
	},
}

// String describes the step in one line.
func (s Step) String() string {
	parts := []string{s.Action, s.URL, s.Selector, s.Path, strings.Join(s.Keys, "+")}
	if s.Value != "" {
		parts = append(parts, strconv.Quote(s.Value))
	}
	if s.At != nil {
		parts = append(parts, fmt.Sprintf("%d,%d", s.At.X, s.At.Y))
	}
	if s.Pause > 0 {
		parts = append(parts, s.Pause.String())
	}
	var line strings.Builder
	for _, part := range parts {
		if part != "" {
			line.WriteString(" " + part)
		}
	}
	return strings.TrimPrefix(line.String(), " ")
}
