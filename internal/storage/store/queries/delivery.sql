-- name: SaveDeliveries :exec
INSERT INTO deliveries (org_id, id, sequence, streams, status, doc)
SELECT @org_id, unnest(@ids::text[]), unnest(@sequences::bigint[]), unnest(@streams::text[]), unnest(@statuses::text[]), unnest(@docs::bytea[])
ON CONFLICT (org_id, id) DO UPDATE SET streams = excluded.streams, status = excluded.status, doc = excluded.doc;

-- name: GetDelivery :one
SELECT doc FROM deliveries WHERE org_id = @org_id AND id = @id;

-- name: ListDeliveries :many
SELECT doc FROM deliveries WHERE org_id = @org_id AND sequence < @before AND strpos(streams, @stream::text) > 0
ORDER BY sequence DESC LIMIT @page_size;

-- name: ListDeliveriesByStatus :many
SELECT doc FROM deliveries WHERE org_id = @org_id AND status = @status AND sequence < @before AND strpos(streams, @stream::text) > 0
ORDER BY sequence DESC LIMIT @page_size;

-- name: SaveDeliveryKeys :exec
INSERT INTO delivery_keys (org_id, key, doc) SELECT @org_id, unnest(@keys::bytea[]), unnest(@docs::bytea[]) ON CONFLICT DO NOTHING;

-- name: GetDeliveryKey :one
SELECT doc FROM delivery_keys WHERE org_id = @org_id AND key = @key;

-- name: SaveStreamDue :exec
INSERT INTO stream_dues (org_id, stream, due_time) VALUES (@org_id, @stream, @due_time)
ON CONFLICT (org_id, stream) DO UPDATE SET due_time = excluded.due_time;

-- name: HoldDueStreams :many
SELECT org_id, stream, holder FROM hold_due_streams(@at::timestamptz, @holder::text, @length::interval) AS stream_dues;

-- name: ExtendHold :execrows
UPDATE stream_dues SET held_until = now() + @length::interval WHERE org_id = @org_id AND stream = @stream AND holder = @holder;
