-- name: GetGitHubCursor :one
SELECT doc FROM github_cursors WHERE org_id = @org_id AND stream = @stream;

-- name: SaveGitHubCursor :exec
INSERT INTO github_cursors (org_id, stream, doc)
SELECT org_id, @stream, @doc FROM orgs WHERE orgs.org_id = @org_id FOR KEY SHARE
ON CONFLICT (org_id, stream) DO UPDATE SET doc = excluded.doc;

-- name: StartGitHubCursors :exec
INSERT INTO github_cursors (org_id, stream, doc) SELECT @org_id, unnest(@streams::text[]), ''::bytea ON CONFLICT DO NOTHING;

-- name: ListGitHubHeads :many
SELECT org_id, name, sequence FROM orgs_on_github() AS orgs;
