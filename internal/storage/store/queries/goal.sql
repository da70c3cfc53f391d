-- name: SaveGoals :exec
INSERT INTO goals (org_id, id, sequence, pod, status, update_time, doc)
SELECT @org_id, unnest(@ids::text[]), unnest(@sequences::bigint[]), unnest(@pods::text[]), unnest(@statuses::text[]),
    unnest(@update_times::timestamptz[]), unnest(@docs::bytea[])
ON CONFLICT (org_id, id) DO UPDATE SET status = excluded.status, update_time = excluded.update_time, doc = excluded.doc;

-- name: GetGoal :one
SELECT doc FROM goals WHERE org_id = @org_id AND id = @id;

-- name: ListGoals :many
SELECT doc FROM goals WHERE org_id = @org_id AND sequence < @before AND @pod::text IN ('', pod) ORDER BY sequence DESC LIMIT @page_size;

-- name: ListGoalTasks :many
SELECT doc FROM tasks WHERE org_id = @org_id AND goal = @goal AND goal <> '' ORDER BY sequence;

-- name: ListGoalActivations :many
SELECT a.doc FROM tasks t JOIN activations a ON a.org_id = t.org_id AND a.task = t.id AND a.task <> ''
WHERE t.org_id = @org_id AND t.goal = @goal AND t.goal <> '' ORDER BY a.sequence;
