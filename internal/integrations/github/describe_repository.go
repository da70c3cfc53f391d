package github

import (
	"cmp"
	"fmt"
	"strings"

	"wheelhouse/internal/support/phrase"
)

// maxListed is how many commits, repositories or pages a message lists.
const maxListed = 20

// listed writes a line for each of a list's first items, and says how many there are in all.
func listed(p node, path string, line func(node) string) (string, int) {
	items, total := p.items(path, maxListed)
	lines := make([]string, 0, len(items)+1)
	for _, item := range items {
		lines = append(lines, prefixed("-", line(item)))
	}
	if total > len(items) {
		lines = append(lines, fmt.Sprintf("and %d more", total-len(items)))
	}
	return phrase.Join("\n", lines...), total
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return oneLine(line, maxName)
}

func describePush(d *Delivery, p node) description {
	ref := strings.NewReplacer("refs/heads/", "branch ", "refs/tags/", "tag ").Replace(p.name("ref"))
	if p.is("deleted") {
		return description{headline: d.did("deleted", ref)}
	}
	commits, total := listed(p, "commits", func(commit node) string {
		return phrase.Join(" ", commit.commit("id"), firstLine(commit.text("message")), prefixed("by", commit.name("author.username", "author.name")))
	})
	verb := "pushed"
	if p.is("forced") {
		verb = "force-pushed"
	}
	if total > 0 {
		verb += " " + counted(total, "commit", "commits") + " to"
	}
	if p.is("created") {
		ref = "the new " + ref
	}
	return description{headline: d.did(verb, ref), title: firstLine(p.text("head_commit.message")), text: commits, url: p.link("compare")}
}

// describeRef describes the events create and delete.
func describeRef(d *Delivery, p node) description {
	return description{headline: d.did(d.Event+"d", p.name("ref_type"), p.name("ref"))}
}

func describeRelease(d *Delivery, p node) description {
	release := p.at("release")
	kind := "release"
	verb := d.verb()
	if release.is("draft") {
		kind = "draft release"
	} else if release.is("prerelease") {
		kind = "pre-release"
	}
	if d.Action == "prereleased" || d.Action == "released" {
		verb = "made"
	}
	return description{
		headline: d.did(verb, kind, release.name("tag_name")),
		title:    release.line("name"),
		text:     release.text("body"),
		url:      release.link("html_url"),
	}
}

func describePing(d *Delivery, p node) description {
	desc := description{headline: "GitHub tested the webhook", text: p.text("zen")}
	desc.note("Events", p.names("hook.events", "name")...)
	desc.note("Set up by", d.Sender)
	return desc
}

func describeInstallation(d *Delivery, p node) description {
	app := phrase.Join(" ", "the app", quoted(p.name("installation.app_slug")), prefixed("for", p.name("installation.account.login")))
	verb := cmp.Or(map[string]string{
		"created":                  "installed",
		"deleted":                  "uninstalled",
		"suspend":                  "suspended",
		"unsuspend":                "restored",
		"new_permissions_accepted": "accepted new permissions of",
		"added":                    "added repositories to",
		"removed":                  "removed repositories from",
	}[d.Action], d.verb())
	path := "repositories"
	if d.Action == "added" || d.Action == "removed" {
		path += "_" + d.Action
	}
	repos, _ := listed(p, path, func(repo node) string { return repo.name("full_name") })
	return description{headline: d.did(verb, app), text: repos, url: p.link("installation.html_url")}
}

// describeStar also describes the event watch, which despite its name is sent for a star.
func describeStar(d *Delivery, _ node) description {
	if d.Action == "deleted" {
		return description{headline: d.did("unstarred the repository")}
	}
	return description{headline: d.did("starred the repository")}
}

func describeFork(d *Delivery, p node) description {
	return description{headline: d.did("forked the repository", prefixed("as", p.name("forkee.full_name"))), url: p.link("forkee.html_url")}
}

func describeWiki(d *Delivery, p node) description {
	pages, total := listed(p, "pages", func(page node) string { return phrase.Join(" ", page.name("action"), quoted(page.name("title"))) })
	return description{headline: d.did("changed", counted(total, "wiki page", "wiki pages")), text: pages, url: p.link("pages.0.html_url")}
}
