package workspaces

import (
	"cmp"
	"context"
	"errors"
	"time"

	"google.golang.org/protobuf/proto"

	v1 "wheelhouse/gen/wheelhouse/v1"
	api "wheelhouse/gen/wheelhouse/v1/wheelhousev1connect"
	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/storage/eventlog"
	"wheelhouse/internal/storage/store"
	"wheelhouse/internal/support/fault"
	"wheelhouse/internal/wire/workspace"
	"wheelhouse/services/hub/auth"
	"wheelhouse/services/hub/dispatch"
)

const (
	// hostIsSlow is when a visitor is told what the session waits for, and hostWait when it gives up.
	hostIsSlow = 3 * time.Second
	hostWait   = 5 * time.Minute

	defaultWorkspaceIdle = 30 * time.Minute
	noHost               = "no worker host has answered; `wheelhouse up` runs one, as does `wheelhouse serve worker`"
)

// superviseVisit records a session and offers it to the hosts. It returns why the visitor may stay no longer.
func (ws *Workspaces) superviseVisit(ctx context.Context, r *relay, session store.WorkspaceSession) error {
	scope := session.OrgID
	if session.TokenID == "" {
		scope = auth.OperatorScope
	}
	cred, err := ws.cfg.Auth.Authenticate(ctx, ws.cfg.Auth.TokenOf(scope, session.TokenID))
	if err != nil {
		return err
	}
	// From here on the socket is held to the rules of the call that gave its ticket.
	ctx = auth.WithCall(ctx, auth.NewCall(cred, api.WorkspaceServiceOpenWorkspaceProcedure, ""))
	v := &visit{orgs: ws.cfg.Orgs, store: ws.cfg.Store, session: session, scope: scope}
	if err := v.check(ctx); err != nil {
		return err
	}
	_ = r.socket.Send(workspace.Progress(v1.WorkspaceFrame_Progress_host, "")) // The relay notices a socket that has closed.
	_, err = dispatch.Write(ctx, ws.cfg.Orgs, &v1.OpenWorkspaceRequest{Org: session.OrgID}, func(turn *eventlog.Turn) (*v1.OpenWorkspaceResponse, error) {
		if err := turn.OpenWorkspace(session.Worker, session.ID); err != nil {
			return nil, err
		}
		return nil, turn.Tx(func(ctx context.Context, tx *store.Tx) error {
			_, err := tx.AdvanceWorkspaceSession(ctx, session.ID, store.StageEntered, store.StageWaiting)
			return err
		})
	})
	if err != nil {
		return err
	}
	r.running.Go(func() { r.end(r.awaitUse(ctx, cmp.Or(ws.cfg.Idle, defaultWorkspaceIdle))) })
	changesAllowance := func(e *v1.Event) bool { return e.GetAllowanceSet() != nil }
	err = ws.cfg.Tails.Follow(ctx, session.OrgID, changesAllowance, nil, func(string) (bool, error) { return false, v.check(ctx) })
	if errors.Is(err, dispatch.ErrDraining) {
		return errHubStops
	}
	return err
}

// visit is a session as its visitor's hub knows it.
type visit struct {
	orgs    *dispatch.Orgs
	store   *store.Store
	session store.WorkspaceSession
	// scope is that of the visitor's token.
	scope string
	// allowance is the one with which the session began.
	allowance *v1.Allowance
}

// check renews the session, unless the visitor has lost access or signed out, the worker has been fired, or the org's
// allowance has changed.
func (v *visit) check(ctx context.Context) error {
	session := v.session
	_, err := v.orgs.View(ctx, session.OrgID, func(s *org.State, _ org.Caller) error {
		if s.Workers[session.Worker] == nil || s.Workspace(session.Worker) != session.Workspace {
			return fault.New(fault.NotFound, "%s has been fired", session.Worker)
		}
		now := cmp.Or(s.Allowance, new(v1.Allowance))
		v.allowance = cmp.Or(v.allowance, proto.CloneOf(now))
		if !proto.Equal(v.allowance, now) {
			return fault.New(fault.Refused, "the operator has changed what the org may use of the worker hosts; open the workspace again")
		}
		return nil
	})
	if err == nil && session.ConsoleSession != nil {
		_, err = dispatch.Fetch(ctx, v.store, v.scope, func(tx *store.Tx) (store.Session, error) { return tx.Session(ctx, session.ConsoleSession) })
	}
	if errors.Is(err, store.ErrNotFound) {
		return fault.New(fault.Unauthenticated, "you have signed out")
	} else if err != nil {
		return err
	}
	return v.store.In(ctx, session.OrgID, func(tx *store.Tx) error { return tx.RenewWorkspaceSession(ctx, session.ID, workspaceLife) })
}

// awaitUse waits for the host, and then for as long as input goes on coming.
func (r *relay) awaitUse(ctx context.Context, idle time.Duration) error {
	for slow, late := time.After(hostIsSlow), time.After(hostWait); !r.hasJoined(); {
		select {
		case <-slow:
			_ = r.socket.Send(workspace.Progress(v1.WorkspaceFrame_Progress_host, noHost))
		case <-late:
			return fault.New(fault.Unavailable, "after five minutes, %s", noHost)
		case <-r.joined:
		case <-ctx.Done():
			return nil
		}
	}
	for {
		select {
		case <-r.used:
		case <-time.After(idle):
			return fault.New(fault.Refused, "there was no input for %.0f minutes, which is the limit", idle.Minutes())
		case <-ctx.Done():
			return nil
		}
	}
}

// forgetVisit frees the session's place. If that fails, it expires.
func (ws *Workspaces) forgetVisit(ctx context.Context, session store.WorkspaceSession) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeTime)
	defer cancel()
	_ = ws.cfg.Store.In(ctx, session.OrgID, func(tx *store.Tx) error { return tx.DeleteWorkspaceSession(ctx, session.ID) })
}
