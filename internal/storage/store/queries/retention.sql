-- name: ListOldBlobs :many
SELECT hash, create_time FROM blobs WHERE org_id = @org_id AND uses = @uses AND create_time < @before
    AND create_time >= @after_time AND (create_time > @after_time OR hash > @after_hash)
ORDER BY create_time, hash LIMIT @page_size;

-- name: DeleteOldBlobs :exec
DELETE FROM blobs WHERE org_id = @org_id AND hash = ANY(@hashes::text[]) AND create_time < @before;
