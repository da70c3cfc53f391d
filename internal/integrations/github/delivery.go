// Package github reads GitHub's webhook deliveries. It does no I/O.
//
// Payloads are read by path and not into structs, because GitHub adds fields and gives one field different types in
// different events. Whatever is missing or of another type reads as empty.
package github

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"
)

// MaxPayload is the size in bytes of the largest payload that GitHub sends.
const MaxPayload = 25 << 20

// Delivery is one webhook delivery. Its strings are valid UTF-8 without NUL, and all but the bodies are single lines.
type Delivery struct {
	// Event is the value of X-GitHub-Event, and Action the payload's action, if it has one.
	Event, Action string
	// Repo is OWNER/NAME with GitHub's capitals. It is empty if the event is about no repository.
	Repo string
	// RepoID outlasts a rename.
	RepoID int64
	// Sender is the login of whoever caused the event.
	Sender string
	// Subject says in one line who did what. Body stands alone: it says that too, then gives the text and the URL.
	Subject, Body string
	// URL is the page that shows the event best.
	URL string
	// Thread is "owner/name#12", in lower case, for all that concerns one issue, pull request or discussion.
	Thread string
	// Payload is the JSON as it was sent. It may share memory with the body given to Read.
	Payload []byte
	// Label is the label that was just added to or removed from an issue, a pull request or a discussion.
	Label string
	// Issue is set if the payload describes an issue or a pull request.
	Issue *Issue
}

// Issue is an issue or a pull request as it stood at the delivery.
type Issue struct {
	Number                  int
	Title, Body, URL, State string
	// AuthorAssociation is the standing of the issue's author, such as OWNER or NONE. It says nothing of the sender.
	AuthorAssociation string
	Labels            []string
	PullRequest       bool
}

// Read reads a delivery of any event type from its X-GitHub-Event and Content-Type headers and its body.
// Every error is the sender's mistake, and its text is fit to show to them.
func Read(event, contentType string, body []byte) (*Delivery, error) {
	event = oneLine(event, maxName)
	if event == "" {
		return nil, errors.New("the X-GitHub-Event header is missing: set it to the event's type, such as issues")
	}
	payload, err := unwrap(contentType, body)
	if err != nil {
		return nil, err
	}
	p := parse(payload)
	d := &Delivery{
		Event:   event,
		Action:  p.name("action"),
		Repo:    p.name("repository.full_name"),
		RepoID:  p.number("repository.id"),
		Sender:  p.name("sender.login", "pusher.name"),
		Payload: payload,
		Issue:   readIssue(p),
	}
	if d.Action == "labeled" || d.Action == "unlabeled" {
		d.Label = p.name("label.name")
	}
	describe, known := describers[event]
	if !known {
		describe = describeOther
	}
	describe(d, p).writeTo(d, p)
	return d, nil
}

// unwrap finds the JSON object in a body.
func unwrap(contentType string, body []byte) ([]byte, error) {
	mediaType, _, _ := strings.Cut(contentType, ";")
	isForm := strings.EqualFold(strings.TrimSpace(mediaType), "application/x-www-form-urlencoded")
	// curl calls everything a form unless told otherwise, so a body that looks like JSON is read as JSON.
	if isForm && !startsObject(body) {
		form, err := url.ParseQuery(string(body))
		if !form.Has("payload") {
			return nil, errors.Join(errors.New("the form has no readable field called payload: put the JSON there, or send it as application/json"), err)
		}
		body = []byte(form.Get("payload"))
	}
	if len(body) > MaxPayload {
		return nil, fmt.Errorf("the payload has %d bytes, and the limit is %d MB", len(body), MaxPayload>>20)
	}
	if !startsObject(body) {
		return nil, errors.New("the payload is not a JSON object: send it as application/json, or in the payload field of application/x-www-form-urlencoded")
	}
	if err := json.Unmarshal(body, &struct{}{}); err != nil {
		return nil, fmt.Errorf("the payload is not valid JSON: %w", err)
	}
	return body, nil
}

func startsObject(body []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(body, " \t\r\n"), []byte("{"))
}

func readIssue(p node) *Issue {
	source, isPull := p.at("pull_request"), true
	if !source.IsObject() {
		source = p.at("issue")
		isPull = source.at("pull_request").IsObject()
	}
	number := source.number("number")
	if number <= 0 {
		return nil
	}
	return &Issue{
		Number:            int(number),
		Title:             source.line("title"),
		Body:              source.text("body"),
		URL:               source.link("html_url"),
		State:             source.name("state"),
		AuthorAssociation: source.name("author_association"),
		Labels:            source.names("labels", "name"),
		PullRequest:       isPull,
	}
}
