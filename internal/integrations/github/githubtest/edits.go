package githubtest

import (
	"fmt"
	"net/http"
	"strings"
)

const graphQLPath = "/api/graphql"

// Edit changes an issue's title and body, where they are not empty.
func (g *GitHub) Edit(by string, number int, title, body string) {
	g.locked(func() {
		i, edit := g.issues[number-1], object{"createdAt": now(), "actor": object{"login": by}}
		i.updated = now()
		if title != "" {
			i.Title, i.rename = title, edit
		}
		if body != "" {
			i.Body, i.edit = body, edit
		}
		g.send("issues", by, object{"action": "edited", "issue": g.issueJSON(i)})
	})
}

// routeGraphQL answers any query as that for an issue's text and edits.
func (g *GitHub) routeGraphQL() {
	g.route("POST", graphQLPath, "", func(c call) (int, any) {
		variables, _ := c.body["variables"].(object)
		number, _ := variables["number"].(float64)
		if !strings.EqualFold(fmt.Sprint(variables["owner"], "/", variables["name"]), g.name) || number < 1 || int(number) > len(g.issues) {
			return http.StatusOK, object{"data": object{"repository": nil}, "errors": []object{{"type": "NOT_FOUND", "message": "Could not resolve to an Issue."}}}
		}
		i, renames := g.issues[int(number)-1], []object{}
		if i.rename != nil {
			renames = append(renames, i.rename)
		}
		return http.StatusOK, object{"data": object{"repository": object{"issue": object{
			"title": i.Title, "body": i.Body, "lastEditedAt": i.edit["createdAt"], "editor": i.edit["actor"], "timelineItems": object{"nodes": renames},
		}}}}
	})
}
