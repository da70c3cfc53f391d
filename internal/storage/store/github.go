package store

import (
	"context"
	"errors"

	"wheelhouse/gen/db"
	statev1 "wheelhouse/gen/wheelhouse/state/v1"
	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/support/lists"
)

// GitHubCursor returns a stream's cursor, which is empty if none has been saved.
func (t *Tx) GitHubCursor(ctx context.Context, stream string) (*statev1.GitHubCursor, error) {
	cursor, err := decode[statev1.GitHubCursor](t.queries.GetGitHubCursor(ctx, t.orgID, stream))
	if errors.Is(err, ErrNotFound) {
		return new(statev1.GitHubCursor), nil
	}
	return cursor, err
}

// SaveGitHubCursor replaces a stream's cursor, unless the org has been deleted.
func (t *Tx) SaveGitHubCursor(ctx context.Context, stream string, cursor *statev1.GitHubCursor) error {
	return translate(t.queries.SaveGitHubCursor(ctx, stream, encode(cursor), t.orgID))
}

func (t *Tx) startGitHubCursors(ctx context.Context, rows *org.Rows) error {
	if len(rows.Connected) == 0 {
		return nil
	}
	return t.queries.StartGitHubCursors(ctx, t.orgID, rows.Connected)
}

// GitHubHeads is Heads for the orgs that have, or have had, a stream on GitHub.
func (s *Store) GitHubHeads(ctx context.Context) ([]OrgHead, error) {
	rows, err := s.queries.ListGitHubHeads(ctx)
	return lists.Map(rows, func(r db.ListGitHubHeadsRow) OrgHead { return OrgHead(r) }), translate(err)
}
