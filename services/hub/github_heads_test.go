package hub_test

import (
	"testing"

	"wheelhouse/internal/storage/store"
)

func TestOnlyOrgsOnGitHubAreLoadedForItsSync(t *testing.T) {
	o := startShop(t, scriptFile)
	defer o.rescue()
	db := must(store.Open(o.ctx, o.hub.DatabaseURL))
	defer db.Close()
	o.same("the orgs before a connection", len(must(db.GitHubHeads(o.ctx))), 0)
	must(o.apply("streams: {issues: {github: {repo: acme/app, secret: hook}}}"))
	o.same("the orgs after one", len(must(db.GitHubHeads(o.ctx))), 1)
}
