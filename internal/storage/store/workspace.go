package store

import (
	"context"
	"time"

	"wheelhouse/gen/db"
)

// WorkspaceSession is an admin's visit to a worker's workspace.
type WorkspaceSession db.WorkspaceSession

// Stage is how far a WorkspaceSession has come. It passes each once, which is what makes its tickets single-use.
type Stage string

// The stages, in order.
const (
	StageIssued  Stage = "issued"  // the visitor has a ticket
	StageEntered Stage = "entered" // the visitor has used it
	StageWaiting Stage = "waiting" // a host may claim it
	StageClaimed Stage = "claimed" // a host has a ticket
	StageJoined  Stage = "joined"  // the host has used it
)

// CountWorkspaceSessions forgets the org's expired sessions and counts the rest.
func (t *Tx) CountWorkspaceSessions(ctx context.Context) (int64, error) {
	if err := t.queries.ForgetExpiredWorkspaceSessions(ctx, t.orgID); err != nil {
		return 0, translate(err)
	}
	count, err := t.queries.CountWorkspaceSessions(ctx, t.orgID)
	return count, translate(err)
}

// IssueWorkspaceSession stores a session at its first stage.
func (t *Tx) IssueWorkspaceSession(ctx context.Context, s WorkspaceSession, life time.Duration) error {
	return translate(t.queries.InsertWorkspaceSession(ctx, db.InsertWorkspaceSessionParams{
		OrgID: t.orgID, ID: s.ID, Worker: s.Worker, Workspace: s.Workspace, TokenID: s.TokenID, ConsoleSession: s.ConsoleSession,
		Stage: string(StageIssued), Life: life,
	}))
}

// AdvanceWorkspaceSession returns ErrNotFound unless the session is live and at the stage from. Of several callers, one succeeds.
func (t *Tx) AdvanceWorkspaceSession(ctx context.Context, id string, from, to Stage) (WorkspaceSession, error) {
	row, err := t.queries.AdvanceWorkspaceSession(ctx, string(to), t.orgID, id, string(from))
	return WorkspaceSession(row), translate(err)
}

// RenewWorkspaceSession makes a session last for life from now.
func (t *Tx) RenewWorkspaceSession(ctx context.Context, id string, life time.Duration) error {
	return translate(t.queries.RenewWorkspaceSession(ctx, life, t.orgID, id))
}

// DeleteWorkspaceSession removes a session, and does nothing if there is none.
func (t *Tx) DeleteWorkspaceSession(ctx context.Context, id string) error {
	return translate(t.queries.DeleteWorkspaceSession(ctx, t.orgID, id))
}

// WaitingWorkspaceSessions lists those of every org that wait for a host.
func (s *Store) WaitingWorkspaceSessions(ctx context.Context) ([]WorkspaceSession, error) {
	rows, err := s.queries.ListWaitingWorkspaceSessions(ctx)
	sessions := make([]WorkspaceSession, len(rows))
	for i, row := range rows {
		sessions[i] = WorkspaceSession(row)
	}
	return sessions, translate(err)
}
