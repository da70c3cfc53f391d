package github

import (
	"cmp"
	"slices"

	"github.com/tidwall/gjson"

	"wheelhouse/internal/support/phrase"
)

// setting lists the keys that say where an event happened, and not what happened.
var setting = []string{"sender", "repository", "organization", "installation", "enterprise", "changes"}

// describeOther describes any event by the habits that GitHub's payloads share.
func describeOther(d *Delivery, p node) gist {
	thing := mainObject(d.Event, p)
	g := gist{
		headline: phrase.Join(" ", "Event", quoted(phrase.Join(" ", spaced(d.Event), spaced(d.Action))), prefixed("from", d.Sender)),
		title: cmp.Or(thing.line("title", "summary", "security_advisory.summary", "rule.description", "secret_type_display_name",
			"name", "login", "user.login", "affected_package_name", "head_commit.message"), p.line("workflow")),
		text: thing.text("body", "description", "note", "security_advisory.description", "most_recent_instance.message.text", "error.message"),
		url:  thing.link("html_url"),
	}
	g.note("State", thing.words("state", "status"))
	g.note("Severity", thing.name("severity", "security_advisory.severity", "rule.severity"))
	g.note("Package", thing.name("dependency.package.name"))
	g.note("Ref", p.name("ref", "branch", "merge_group.head_ref"))
	g.note("Name before", p.name("changes.repository.name.from", "changes.name.from"))
	g.note("Inputs", oneLine(cmp.Or(p.Get("inputs|@ugly").String(), p.Get("client_payload|@ugly").String()), maxLine))
	return g
}

// mainObject finds what an event is about: the object named after the event, or else the first that is not its setting.
func mainObject(event string, p node) node {
	var found node
	p.ForEach(func(key, value gjson.Result) bool {
		if value.IsObject() && (key.Str == event || !found.Exists() && !slices.Contains(setting, key.Str)) {
			found = node{value}
		}
		return true
	})
	return found
}
