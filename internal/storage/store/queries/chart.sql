-- Each Save query deletes the rows named in @gone, and writes the others. A limit of -1 is none.

-- name: SaveRoles :exec
WITH deleted AS (DELETE FROM roles WHERE roles.org_id = @org_id AND roles.name = ANY(@gone::text[]))
INSERT INTO roles (org_id, name, description, tools, streams, doc)
SELECT @org_id, r.name, r.description, ARRAY(SELECT jsonb_array_elements_text(r.tools)), ARRAY(SELECT jsonb_array_elements_text(r.streams)), r.doc
FROM (SELECT unnest(@names::text[]) AS name, unnest(@descriptions::text[]) AS description, unnest(@tools::jsonb[]) AS tools,
    unnest(@streams::jsonb[]) AS streams, unnest(@docs::bytea[]) AS doc) AS r
ON CONFLICT (org_id, name) DO UPDATE SET description = excluded.description, tools = excluded.tools, streams = excluded.streams, doc = excluded.doc;

-- name: SavePods :exec
WITH deleted AS (DELETE FROM pods WHERE pods.org_id = @org_id AND pods.name = ANY(@gone::text[]))
INSERT INTO pods (org_id, name, repo, base, gate, paused, budget_nanos, budget_tokens, budget_period, doc)
SELECT @org_id, r.name, r.repo, r.base, r.gate, r.paused, nullif(r.nanos, -1), nullif(r.tokens, -1), r.period, r.doc
FROM (SELECT unnest(@names::text[]) AS name, unnest(@repos::text[]) AS repo, unnest(@bases::text[]) AS base, unnest(@gates::text[]) AS gate,
    unnest(@paused::boolean[]) AS paused, unnest(@nanos::bigint[]) AS nanos, unnest(@tokens::bigint[]) AS tokens,
    unnest(@periods::text[]) AS period, unnest(@docs::bytea[]) AS doc) AS r
ON CONFLICT (org_id, name) DO UPDATE SET repo = excluded.repo, base = excluded.base, gate = excluded.gate, paused = excluded.paused,
    budget_nanos = excluded.budget_nanos, budget_tokens = excluded.budget_tokens, budget_period = excluded.budget_period, doc = excluded.doc;

-- name: SavePositions :exec
WITH deleted AS (DELETE FROM positions WHERE positions.org_id = @org_id AND positions.name = ANY(@gone::text[]))
INSERT INTO positions (org_id, name, role, pod, reports_to, doc)
SELECT @org_id, unnest(@names::text[]), unnest(@roles::text[]), unnest(@pods::text[]), unnest(@reports_to::text[]), unnest(@docs::bytea[])
ON CONFLICT (org_id, name) DO UPDATE SET role = excluded.role, pod = excluded.pod, reports_to = excluded.reports_to, doc = excluded.doc;

-- name: SaveWorkers :exec
WITH deleted AS (DELETE FROM workers WHERE workers.org_id = @org_id AND workers.name = ANY(@gone::text[]))
INSERT INTO workers (org_id, name, kind, position, runtime, model, advisor, paused, budget_nanos, budget_tokens, budget_period, doc)
SELECT @org_id, r.name, r.kind, r.position, r.runtime, r.model, r.advisor, r.paused, nullif(r.nanos, -1), nullif(r.tokens, -1), r.period, r.doc
FROM (SELECT unnest(@names::text[]) AS name, unnest(@kinds::text[]) AS kind, unnest(@positions::text[]) AS position,
    unnest(@runtimes::text[]) AS runtime, unnest(@models::text[]) AS model, unnest(@advisors::boolean[]) AS advisor,
    unnest(@paused::boolean[]) AS paused, unnest(@nanos::bigint[]) AS nanos, unnest(@tokens::bigint[]) AS tokens,
    unnest(@periods::text[]) AS period, unnest(@docs::bytea[]) AS doc) AS r
ON CONFLICT (org_id, name) DO UPDATE SET kind = excluded.kind, position = excluded.position, runtime = excluded.runtime,
    model = excluded.model, advisor = excluded.advisor, paused = excluded.paused, budget_nanos = excluded.budget_nanos,
    budget_tokens = excluded.budget_tokens, budget_period = excluded.budget_period, doc = excluded.doc;

-- name: SaveStreams :exec
WITH deleted AS (DELETE FROM streams WHERE streams.org_id = @org_id AND streams.name = ANY(@gone::text[]))
INSERT INTO streams (org_id, name, description, transport, doc)
SELECT @org_id, unnest(@names::text[]), unnest(@descriptions::text[]), unnest(@transports::text[]), unnest(@docs::bytea[])
ON CONFLICT (org_id, name) DO UPDATE SET description = excluded.description, transport = excluded.transport, doc = excluded.doc;

-- name: SaveSubscriptions :exec
-- It leaves the positions in @changed with exactly the given subscriptions, and writes none that is already there.
WITH deleted AS (
    DELETE FROM subscriptions AS s WHERE s.org_id = @org_id AND s.position = ANY(@changed::text[])
        AND (s.position, s.stream) NOT IN (SELECT unnest(@positions::text[]), unnest(@streams::text[]))
)
INSERT INTO subscriptions (org_id, position, stream, filter)
SELECT @org_id, unnest(@positions::text[]), unnest(@streams::text[]), unnest(@filters::text[])
ON CONFLICT (org_id, position, stream) DO UPDATE SET filter = excluded.filter WHERE subscriptions.filter <> excluded.filter;

-- name: SaveGrants :exec
-- It leaves the workers in @changed with exactly the given grants, and writes none that is already there.
WITH deleted AS (
    DELETE FROM grants AS g WHERE g.org_id = @org_id AND g.worker = ANY(@changed::text[])
        AND (g.worker, g.tool) NOT IN (SELECT unnest(@workers::text[]), unnest(@tools::text[]))
)
INSERT INTO grants (org_id, worker, tool) SELECT @org_id, unnest(@workers::text[]), unnest(@tools::text[]) ON CONFLICT DO NOTHING;

-- name: ClearChart :exec
WITH r AS (DELETE FROM roles WHERE roles.org_id = @org_id),
    p AS (DELETE FROM pods WHERE pods.org_id = @org_id),
    o AS (DELETE FROM positions WHERE positions.org_id = @org_id),
    s AS (DELETE FROM subscriptions WHERE subscriptions.org_id = @org_id),
    w AS (DELETE FROM workers WHERE workers.org_id = @org_id),
    g AS (DELETE FROM grants WHERE grants.org_id = @org_id)
DELETE FROM streams WHERE streams.org_id = @org_id;

-- name: ListOrgsWithChartBehind :many
SELECT org_id FROM org_heads() AS orgs WHERE chart_sequence <> sequence ORDER BY sequence;

-- name: ListRoles :many
SELECT doc FROM roles WHERE org_id = @org_id AND name > @after ORDER BY name LIMIT @page_size;

-- name: ListPods :many
SELECT doc FROM pods WHERE org_id = @org_id AND name > @after ORDER BY name LIMIT @page_size;

-- name: ListPositions :many
SELECT doc FROM positions WHERE org_id = @org_id AND name > @after ORDER BY name LIMIT @page_size;

-- name: ListWorkers :many
SELECT doc FROM workers WHERE org_id = @org_id AND name > @after ORDER BY name LIMIT @page_size;

-- name: ListStreams :many
SELECT doc FROM streams WHERE org_id = @org_id AND name > @after ORDER BY name LIMIT @page_size;

-- name: ListGrants :many
SELECT worker, tool FROM grants
WHERE org_id = @org_id AND (worker, tool) > (@after_worker::text, @after_tool::text) AND @worker::text IN ('', worker)
ORDER BY worker, tool LIMIT @page_size;

-- name: ListMembers :many
SELECT s.position, s.filter,
    ARRAY(SELECT w.name FROM workers AS w WHERE w.org_id = s.org_id AND w.position = s.position ORDER BY w.name)::text[] AS workers
FROM subscriptions AS s WHERE s.org_id = @org_id AND s.stream = @stream AND s.position > @after
ORDER BY s.position LIMIT @page_size;
