-- name: SaveHost :exec
INSERT INTO hosts (org_id, id, slots, heard_time) VALUES (@org_id, @id, @slots, now())
ON CONFLICT (org_id, id) DO UPDATE SET slots = excluded.slots, heard_time = excluded.heard_time;

-- name: ForgetHosts :exec
DELETE FROM hosts WHERE org_id = @org_id AND heard_time < now() - @age::interval;

-- name: ListHosts :many
SELECT id, slots, heard_time, (heard_time < now() - @patience::interval)::boolean AS silent FROM hosts WHERE org_id = @org_id
ORDER BY heard_time DESC LIMIT 1000;
