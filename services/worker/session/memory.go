package session

import (
	"context"
	"crypto/sha256"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/wire/client"
)

// memory is what the hub keeps for a session's worker.
type memory struct {
	hub        *client.Client
	assignment *v1.Assignment
}

func (m memory) Get(ctx context.Context, name string) ([]byte, error) {
	reply, err := m.hub.Workspace.GetWorkspaceMemory(ctx, &v1.GetWorkspaceMemoryRequest{
		Org: m.assignment.GetOrgId(), Workspace: m.assignment.GetWorkspace(), Name: name,
	})
	return reply.GetContent(), err
}

func (m memory) Swap(ctx context.Context, name string, old, content []byte) (bool, error) {
	sum := sha256.Sum256(old)
	reply, err := m.hub.Workspace.SetWorkspaceMemory(ctx, &v1.SetWorkspaceMemoryRequest{
		Org: m.assignment.GetOrgId(), Workspace: m.assignment.GetWorkspace(), Name: name, Content: content, Replaces: sum[:],
	})
	return err == nil && !reply.GetChanged(), err
}
