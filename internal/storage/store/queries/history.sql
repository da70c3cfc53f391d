-- name: InsertTies :exec
INSERT INTO ties (org_id, anchor, sequence)
SELECT @org_id, unnest(@anchors::bigint[]), unnest(@sequences::bigint[]);

-- name: InsertOutcomes :exec
INSERT INTO outcomes (org_id, sequence, event_time, kind, pod, subject, attempts, cost_nanos, baseline_nanos)
SELECT @org_id, unnest(@sequences::bigint[]), unnest(@times::timestamptz[]), unnest(@kinds::integer[]), unnest(@pods::text[]),
    unnest(@subjects::text[]), unnest(@attempts::integer[]), unnest(@costs::bigint[]), unnest(@baselines::bigint[]);

-- name: ClearHistory :exec
WITH l AS (DELETE FROM ties WHERE ties.org_id = @org_id)
DELETE FROM outcomes WHERE outcomes.org_id = @org_id;

-- The search is breadth first and stops at the limit. The inner limit keeps each step to a short walk of the index.
-- name: ListEffects :many
WITH RECURSIVE story(sequence) AS (
    SELECT sqlc.arg(anchor)::bigint
    UNION
    SELECT next.sequence FROM story, LATERAL (
        SELECT ties.sequence FROM ties WHERE ties.org_id = @org_id AND ties.anchor = story.sequence ORDER BY ties.sequence LIMIT @page_size
    ) next
)
SELECT story.sequence::bigint FROM story LIMIT @page_size;

-- name: PickActivations :many
SELECT doc FROM activations WHERE org_id = @org_id AND id = ANY(@ids::text[]);

-- name: PickTasks :many
SELECT doc FROM tasks WHERE org_id = @org_id AND id = ANY(@ids::text[]) ORDER BY sequence;

-- name: PickGoals :many
SELECT doc FROM goals WHERE org_id = @org_id AND id = ANY(@ids::text[]) ORDER BY sequence;
