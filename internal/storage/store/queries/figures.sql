-- name: ListFigures :many
SELECT f.name::text, f.label::text, f.value::float8 FROM platform_figures(@at::timestamptz) AS f (name, label, value);
