-- name: InsertSession :exec
INSERT INTO sessions (org_id, hash, token_id, token_hash, expire_time) VALUES (@org_id, @hash, @token_id, @token_hash, @expire_time);

-- name: ForgetExpiredSessions :exec
DELETE FROM sessions WHERE org_id = @org_id AND expire_time < now();

-- name: FindSession :one
SELECT token_id, token_hash FROM sessions WHERE org_id = @org_id AND hash = @hash AND expire_time > now();

-- name: TakeSession :one
DELETE FROM sessions WHERE org_id = @org_id AND hash = @hash AND expire_time > now() RETURNING token_id, token_hash;
