package hub_test

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/tidwall/gjson"
	"google.golang.org/protobuf/types/known/durationpb"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org/orgtest"
	"wheelhouse/internal/support/redact"
	"wheelhouse/internal/wire/workspace"
	"wheelhouse/services/hub"
)

func (o tenant) workspaceTicket() string {
	return must(o.Workspace.OpenWorkspace(o.ctx, &v1.OpenWorkspaceRequest{Worker: "coder"})).Ticket
}

func (o tenant) dial(ticket string) *workspace.Socket {
	socket := must(workspace.Dial(o.ctx, nil, o.hub.URL, ticket))
	context.AfterFunc(o.ctx, socket.Close)
	o.Cleanup(socket.Close)
	return socket
}

// next skips the frames that say what a session waits for.
func next(socket *workspace.Socket) *v1.WorkspaceFrame {
	for {
		if frame := must(socket.Receive()); frame.GetProgress().GetStep() != v1.WorkspaceFrame_Progress_host {
			return frame
		}
	}
}

func (o tenant) ends(socket *workspace.Socket, reason string) {
	o.Helper()
	o.says(next(socket).GetEnded().GetReason(), reason)
}

// joinWorkspace plays the worker host of the org's next session, once its visitor has entered.
func (o tenant) joinWorkspace(enter func() *workspace.Socket) (visitor, host *workspace.Socket, claim *v1.ClaimWorkspaceResponse) {
	after := o.status().Sequence
	visitor = enter()
	must(o.Client.Log.ListEvents(o.ctx, &v1.ListEventsRequest{After: after, Wait: durationpb.New(30 * time.Second)}))
	claim = must(o.hub.Service("worker").Workspace.ClaimWorkspace(o.ctx, &v1.ClaimWorkspaceRequest{Host: "host"}))
	host = o.dial(claim.Ticket)
	o.same("sending", host.Send(workspace.Terminal([]byte("$ "))), nil)
	next(visitor) // From now on the visitor's frames are passed on.
	return visitor, host, claim
}

func TestAWorkspaceIsForItsOrgsAdmins(t *testing.T) {
	o := startTenant(t)
	defer o.rescue()
	request := &v1.OpenWorkspaceRequest{Org: o.name, Worker: "coder"}
	member := o.with(must(o.Access.CreateToken(o.ctx, &v1.CreateTokenRequest{Level: v1.Access_member})).Value)
	o.refused(connect.CodePermissionDenied, "level admin")(member.Workspace.OpenWorkspace(o.ctx, request))
	other := o.neighbour("other")
	o.refused(connect.CodePermissionDenied, "belongs to org")(other.Workspace.OpenWorkspace(o.ctx, request))
	o.refused(connect.CodeInvalidArgument, "is a person")(o.Workspace.OpenWorkspace(o.ctx, &v1.OpenWorkspaceRequest{Worker: "ann"}))
	o.same("another site's page", o.browse(visit{}, http.MethodGet, workspace.Path, "", "Origin", "https://elsewhere.example",
		"Connection", "Upgrade", "Upgrade", "websocket", "Sec-WebSocket-Version", "13", "Sec-WebSocket-Key", "AAAAAAAAAAAAAAAAAAAAAA==").status, 403)

	// The visitor and the host reach different hubs.
	must(o.Access.SetSecret(o.ctx, &v1.SetSecretRequest{Name: "key", Value: "not-for-visitors"}))
	o.edit(func(c *v1.Chart) { orgtest.Named(c.Workers, "coder").Secrets = map[string]string{"KEY": "key"} })
	token := must(o.Access.CreateToken(o.ctx, &v1.CreateTokenRequest{}))
	ticket, second := o.with(token.Value).workspaceTicket(), o.secondHub(true)
	o.ends(o.dial(strings.Replace(ticket, o.id, other.id, 1)), "ticket is unknown")
	visitor, host, claim := o.joinWorkspace(func() *workspace.Socket { return second.dial(ticket) })
	o.same("the host's secrets", redact.SecretsOf(claim.Assignment), []string{""})
	o.ends(o.dial(ticket), "used")
	o.ends(o.dial(claim.Ticket), "used")
	o.same("sending", host.Send(workspace.Terminal([]byte("hello"))), nil)
	o.same("what was printed", string(next(visitor).GetTerminal()), "hello")
	o.same("sending", visitor.Send(workspace.Terminal([]byte("ls"))), nil)
	o.same("what was typed", string(next(host).GetTerminal()), "ls")
	opened := must(o.Client.Log.ListEvents(o.ctx, &v1.ListEventsRequest{Topic: "workspace.opened"})).Events
	o.same("the record", []any{len(opened), opened[0].Actor, opened[0].GetWorkspaceOpened().Worker}, []any{1, "token:" + token.Token.Id, "coder"})

	for range 7 {
		o.workspaceTicket()
	}
	o.refused(connect.CodeResourceExhausted, "8 workspaces open")(o.Workspace.OpenWorkspace(o.ctx, request))
	other.workspaceTicket()
	must(o.Access.RevokeToken(o.ctx, &v1.RevokeTokenRequest{Id: token.Token.Id}))
	o.ends(visitor, "revoked")
	o.ends(host, "revoked")

	// That has freed a place. A closed tab ends its session.
	visitor, host, _ = o.joinWorkspace(func() *workspace.Socket { return o.dial(o.workspaceTicket()) })
	visitor.Close()
	o.ends(host, "the visitor has left")

	browser := o.signIn("token", o.token)
	ticket = gjson.Get(o.browse(browser, http.MethodPost, "/wheelhouse.v1.WorkspaceService/OpenWorkspace", `{"worker":"coder"}`).body, "ticket").Str
	visitor, _, _ = o.joinWorkspace(func() *workspace.Socket { return o.dial(ticket) })
	o.browse(browser, http.MethodDelete, "/session", "")
	o.edit(func(c *v1.Chart) { orgtest.Named(c.Workers, "coder").Secrets = nil }) // It brings the next check forward.
	o.ends(visitor, "signed out")
}

func TestAnIdleWorkspaceCloses(t *testing.T) {
	o := startTenant(t, func(c *hub.Config) { c.WorkspaceIdle = time.Millisecond })
	defer o.rescue()
	_, host, _ := o.joinWorkspace(func() *workspace.Socket { return o.dial(o.workspaceTicket()) })
	o.ends(host, "no input")
}
