-- name: SetDormant :exec
WITH l AS (UPDATE leases SET expire_time = CASE WHEN @dormant::boolean THEN 'infinity' ELSE now() END WHERE leases.org_id = @org_id),
    s AS (UPDATE stream_dues SET holder = '', held_until = CASE WHEN @dormant::boolean THEN 'infinity' ELSE now() END WHERE stream_dues.org_id = @org_id)
UPDATE orgs SET dormant = @dormant::boolean, reviewed_revision = 0, review_time = NULL WHERE orgs.org_id = @org_id;
