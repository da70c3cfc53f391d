package handlers

import (
	"context"
	"maps"
	"slices"

	"connectrpc.com/connect/v2"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/storage/eventlog"
	"wheelhouse/internal/storage/store"
	"wheelhouse/internal/support/fault"
	"wheelhouse/services/hub/dispatch"
	"wheelhouse/services/hub/sessions"
	"wheelhouse/services/hub/workspaces"
)

// WorkspaceService lets a person into a worker's workspace.
type WorkspaceService struct {
	Orgs       *dispatch.Orgs
	Sessions   *sessions.Sessions
	Workspaces *workspaces.Workspaces
}

// OpenWorkspace is for an admin. It returns NotFound for an unknown worker, Invalid for a person, Refused if the worker
// cannot be run, and TooLarge at the limit of sessions.
func (h WorkspaceService) OpenWorkspace(ctx context.Context, req *v1.OpenWorkspaceRequest) (*v1.OpenWorkspaceResponse, error) {
	info, _ := connect.CallInfoForServerContext(ctx)
	return h.Workspaces.Open(ctx, req, h.Sessions.HashOf(maps.Collect(info.RequestHeader().All())))
}

// ClaimWorkspace is for the worker service. Its reply is empty if no session waits for this host.
func (h WorkspaceService) ClaimWorkspace(ctx context.Context, req *v1.ClaimWorkspaceRequest) (*v1.ClaimWorkspaceResponse, error) {
	return h.Workspaces.Claim(ctx, req)
}

// GetWorkspaceMemory is for the worker service.
func (h WorkspaceService) GetWorkspaceMemory(ctx context.Context, req *v1.GetWorkspaceMemoryRequest) (*v1.GetWorkspaceMemoryResponse, error) {
	content, err := dispatch.Query(ctx, h.Orgs, req.Org, func(tx *store.Tx) ([]byte, error) { return tx.Memory(ctx, req.Workspace, req.Name) })
	return &v1.GetWorkspaceMemoryResponse{Content: content}, err
}

// SetWorkspaceMemory is for the worker service. It returns NotFound if no worker has the workspace.
func (h WorkspaceService) SetWorkspaceMemory(ctx context.Context, req *v1.SetWorkspaceMemoryRequest) (*v1.SetWorkspaceMemoryResponse, error) {
	return dispatch.Write(ctx, h.Orgs, req, func(turn *eventlog.Turn) (*v1.SetWorkspaceMemoryResponse, error) {
		if !slices.Contains(turn.Workspaces().Workspaces, req.Workspace) {
			return nil, fault.New(fault.NotFound, "no worker has the workspace %.80q", req.Workspace)
		}
		changed, err := setMemory(turn, req.Workspace, "", req)
		return &v1.SetWorkspaceMemoryResponse{Changed: changed}, err
	})
}
