-- name: ForgetExpiredWorkspaceSessions :exec
DELETE FROM workspace_sessions WHERE org_id = @org_id AND expire_time < now();

-- name: CountWorkspaceSessions :one
SELECT count(*) FROM workspace_sessions WHERE org_id = @org_id;

-- name: InsertWorkspaceSession :exec
INSERT INTO workspace_sessions (org_id, id, worker, workspace, token_id, console_session, stage, expire_time)
VALUES (@org_id, @id, @worker, @workspace, @token_id, @console_session, @stage, now() + @life::interval);

-- name: AdvanceWorkspaceSession :one
UPDATE workspace_sessions SET stage = @next WHERE org_id = @org_id AND id = @id AND stage = @stage AND expire_time > now() RETURNING *;

-- name: RenewWorkspaceSession :exec
UPDATE workspace_sessions SET expire_time = now() + @life::interval WHERE org_id = @org_id AND id = @id;

-- name: DeleteWorkspaceSession :exec
DELETE FROM workspace_sessions WHERE org_id = @org_id AND id = @id;

-- name: ListWaitingWorkspaceSessions :many
SELECT * FROM workspace_sessions_waiting() AS workspace_sessions;
