package github

import (
	"cmp"
	"slices"

	"github.com/tidwall/gjson"

	"wheelhouse/internal/support/phrase"
)

// contextKeys lists the keys that say where an event happened, and not what happened.
var contextKeys = []string{"sender", "repository", "organization", "installation", "enterprise", "changes"}

// describeOther describes any event by the fields that GitHub's payloads share.
func describeOther(d *Delivery, p node) description {
	thing := mainObject(d.Event, p)
	desc := description{
		headline: phrase.Join(" ", "Event", quoted(phrase.Join(" ", spaced(d.Event), spaced(d.Action))), prefixed("from", d.Sender)),
		title: cmp.Or(thing.line("title", "summary", "security_advisory.summary", "rule.description", "secret_type_display_name",
			"name", "login", "user.login", "affected_package_name", "head_commit.message"), p.line("workflow")),
		text: thing.text("body", "description", "note", "security_advisory.description", "most_recent_instance.message.text", "error.message"),
		url:  thing.link("html_url"),
	}
	desc.note("State", thing.words("state", "status"))
	desc.note("Severity", thing.name("severity", "security_advisory.severity", "rule.severity"))
	desc.note("Package", thing.name("dependency.package.name"))
	desc.note("Ref", p.name("ref", "branch", "merge_group.head_ref"))
	desc.note("Name before", p.name("changes.repository.name.from", "changes.name.from"))
	desc.note("Inputs", oneLine(cmp.Or(p.Get("inputs|@ugly").String(), p.Get("client_payload|@ugly").String()), maxLine))
	return desc
}

// mainObject finds what an event is about: the object named after the event, or else the first that is not under one of contextKeys.
func mainObject(event string, p node) node {
	var found node
	p.ForEach(func(key, value gjson.Result) bool {
		if value.IsObject() && (key.Str == event || !found.Exists() && !slices.Contains(contextKeys, key.Str)) {
			found = node{value}
		}
		return true
	})
	return found
}
