-- name: AddSecret :exec
INSERT INTO secrets (org_id, name, sealed) VALUES (@org_id, @name, @sealed) ON CONFLICT DO NOTHING;

-- name: GetSealedSigningKey :one
SELECT sealed_signing_key()::bytea;

-- name: SaveHubKeys :exec
INSERT INTO hub_keys (org_id, hub, key_ids, expire_time) VALUES (@org_id, @hub, @key_ids, now() + @length::interval)
ON CONFLICT (org_id, hub) DO UPDATE SET key_ids = excluded.key_ids, expire_time = excluded.expire_time;

-- name: ForgetHubKeys :exec
DELETE FROM hub_keys WHERE org_id = @org_id AND expire_time <= now();
