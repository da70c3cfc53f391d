package hub

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"connectrpc.com/connect/v2"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/storage/eventlog"
	"wheelhouse/internal/storage/store"
	"wheelhouse/internal/support/fault"
)

const (
	maxWorkspaceSessions = 8
	// workspaceLife is how long a session outlives its ticket's issue, or its hub's last word.
	workspaceLife = 30 * time.Second
)

// The two sides of a session, as its tickets and its line name them.
const visitorSide, hostSide = "visitor", "host"

var errWorkspaceTicket = fault.New(fault.Unauthenticated, "this ticket is unknown, used or more than 30 seconds old; open the workspace again")

type workspaceService struct{ *Hub }

// workspaceTicket needs no storage: it is good while its session is at the stage that it belongs to.
func (h *Hub) workspaceTicket(side, orgID, session string) string {
	return strings.Join([]string{side, orgID, session, h.signature("workspace "+side, orgID, session)}, ".")
}

// redeemWorkspaceTicket uses a ticket up.
func (h *Hub) redeemWorkspaceTicket(ctx context.Context, ticket string) (side string, session store.WorkspaceSession, err error) {
	parts := strings.Split(ticket, ".")
	if len(parts) != 4 || !hmac.Equal([]byte(ticket), []byte(h.workspaceTicket(parts[0], parts[1], parts[2]))) {
		return "", session, errWorkspaceTicket
	}
	from, to := store.StageIssued, store.StageEntered
	if parts[0] == hostSide {
		from, to = store.StageClaimed, store.StageJoined
	}
	session, err = fetch(ctx, h, parts[1], func(tx *store.Tx) (store.WorkspaceSession, error) {
		return tx.AdvanceWorkspaceSession(ctx, parts[2], from, to)
	})
	if errors.Is(err, store.ErrNotFound) {
		err = errWorkspaceTicket
	}
	return parts[0], session, err
}

func (h workspaceService) OpenWorkspace(ctx context.Context, req *v1.OpenWorkspaceRequest) (*v1.OpenWorkspaceResponse, error) {
	session := store.WorkspaceSession{ID: "wsp_" + strings.ToLower(rand.Text()), Worker: req.Worker, TokenID: callOf(ctx).Token}
	info, _ := connect.CallInfoForServerContext(ctx)
	if cookie := h.sessionOf(&http.Request{Header: maps.Collect(info.RequestHeader().All())}); cookie != "" {
		session.ConsoleSession = sessionTicket.hash(cookie)
	}
	// The reply that is kept for a repeat has only the session's id, since a ticket is a secret.
	reply, err := write(ctx, h.Hub, req, func(turn *eventlog.Turn) (*v1.OpenWorkspaceResponse, error) {
		visit, err := turn.Visit(req.Worker)
		if err != nil {
			return nil, err
		}
		session.Workspace = visit.Workspace
		var open int64
		err = turn.Tx(func(ctx context.Context, tx *store.Tx) (err error) {
			if open, err = tx.CountWorkspaceSessions(ctx); err != nil || open >= maxWorkspaceSessions {
				return err
			}
			return tx.IssueWorkspaceSession(ctx, session, workspaceLife)
		})
		if open >= maxWorkspaceSessions {
			return nil, fault.New(fault.TooLarge, "the org has %d workspaces open, which is the limit; close one first", open)
		}
		return &v1.OpenWorkspaceResponse{Ticket: session.ID, Copy: visit.Pod.GetRepo() != "", Display: visit.Worker.GetDesktop() != nil}, err
	})
	if err != nil {
		return nil, err
	}
	orgID, err := h.view(ctx, req.Org, nil)
	reply.Ticket = h.workspaceTicket(visitorSide, orgID, reply.Ticket)
	return reply, err
}

func (h workspaceService) ClaimWorkspace(ctx context.Context, req *v1.ClaimWorkspaceRequest) (*v1.ClaimWorkspaceResponse, error) {
	waiting, err := h.store.WaitingWorkspaceSessions(ctx)
	if err != nil {
		return nil, err
	}
	for _, session := range waiting {
		if !callOf(ctx).serves(session.OrgID) {
			continue
		}
		visit, err := h.claimWorkspace(ctx, session, callOf(ctx).HostID(req.Host))
		switch {
		case err == nil:
			return &v1.ClaimWorkspaceResponse{Ticket: h.workspaceTicket(hostSide, session.OrgID, session.ID), Assignment: visit}, nil
		case fault.KindOf(err) == 0 && !errors.Is(err, store.ErrNotFound):
			h.logger.Error("cannot give a workspace to a host", "org", session.OrgID, "error", err)
		}
	}
	return new(v1.ClaimWorkspaceResponse), nil
}

// claimWorkspace returns a fault or store.ErrNotFound if the session is not for this host, or no longer for any.
func (h *Hub) claimWorkspace(ctx context.Context, session store.WorkspaceSession, host string) (*v1.Assignment, error) {
	visit, err := read(ctx, h, session.OrgID, func(s *org.State, _ org.Caller) (*v1.Assignment, error) {
		visit, err := s.VisitOn(session.Worker, host)
		if visit == nil && err == nil {
			err = store.ErrNotFound
		}
		return visit, err
	})
	if err != nil {
		return nil, err
	}
	err = h.store.In(ctx, session.OrgID, func(tx *store.Tx) error {
		if _, err := tx.AdvanceWorkspaceSession(ctx, session.ID, store.StageWaiting, store.StageClaimed); err != nil {
			return err
		}
		// Without the credential the fetch fails, which the visitor is told.
		if name := visit.Pod.GetCredential(); name != "" {
			if value, err := h.secret(ctx, tx, session.OrgID, name); err == nil {
				visit.Keys = map[string]string{name: string(value)}
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	limited, cancel := context.WithTimeout(ctx, secretHookTime)
	defer cancel()
	if err := h.github.ExchangeKey(limited, visit); err != nil {
		h.logger.Warn("github could not supply a token for a workspace's repository", "org", session.OrgID, "error", err)
	}
	return visit, nil
}

func (h workspaceService) GetWorkspaceMemory(ctx context.Context, req *v1.GetWorkspaceMemoryRequest) (*v1.GetWorkspaceMemoryResponse, error) {
	content, err := query(ctx, h.Hub, req.Org, func(tx *store.Tx) ([]byte, error) { return tx.Memory(ctx, req.Workspace, req.Name) })
	return &v1.GetWorkspaceMemoryResponse{Content: content}, err
}

func (h workspaceService) SetWorkspaceMemory(ctx context.Context, req *v1.SetWorkspaceMemoryRequest) (*v1.SetWorkspaceMemoryResponse, error) {
	return write(ctx, h.Hub, req, func(turn *eventlog.Turn) (*v1.SetWorkspaceMemoryResponse, error) {
		if !slices.Contains(turn.Workspaces().Workspaces, req.Workspace) {
			return nil, fault.New(fault.NotFound, "no worker has the workspace %.80q", req.Workspace)
		}
		changed, err := setMemory(turn, req.Workspace, "", req)
		return &v1.SetWorkspaceMemoryResponse{Changed: changed}, err
	})
}
