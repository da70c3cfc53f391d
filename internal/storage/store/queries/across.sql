-- name: ListHeads :many
SELECT org_id, name, sequence FROM org_heads() AS orgs;

-- name: ListOrgs :many
SELECT doc FROM org_heads() AS orgs ORDER BY name;

-- name: FindOrg :one
SELECT org_id, name FROM org_named(@ref::text) AS orgs;

-- name: ListDueOrgs :many
SELECT org_id, running, sequence FROM orgs_due(@kind::text, @at::timestamptz) AS orgs ORDER BY running, claim_time;

-- name: FindToken :one
SELECT org_id, token_id, level FROM token_hashed(@hash::bytea) AS token_hashes;

-- name: FindClaim :many
SELECT org_id, activation FROM lease_claimed(@claim_key::bytea) AS leases ORDER BY claim_place;

-- name: ListOrgsWithLostLeases :many
SELECT DISTINCT org_id FROM leases_lost(@host::text) AS leases;

-- name: ForgetReplies :exec
SELECT forget_replies(@age::interval);

-- name: TryLock :one
SELECT pg_try_advisory_lock(hashtext(current_schema()), hashtext(@name::text))::boolean;
