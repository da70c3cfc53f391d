package workspaces

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"connectrpc.com/connect/v2"
	"google.golang.org/protobuf/proto"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/chans"
	"wheelhouse/internal/support/fault"
	"wheelhouse/internal/wire/bus"
	"wheelhouse/internal/wire/workspace"
	"wheelhouse/services/hub/dispatch"
	"wheelhouse/services/hub/rpc"
)

const (
	// ticketWait is how long a socket may stay open without having shown a ticket.
	ticketWait = 10 * time.Second
	// closeTime bounds what is done for a session that has ended.
	closeTime = 2 * time.Second
)

var (
	errLineLost = fault.New(fault.Unavailable, "the hubs lost the connection between the two ends of the session; open it again")
	errHubStops = fault.New(fault.Unavailable, "a hub that carried the session was stopped; open it again")
	// errGone is what one side is told when the other's socket closes.
	errGone = map[string]error{
		visitorSide: fault.New(fault.Unavailable, "the visitor has left"),
		hostSide:    fault.New(fault.Unavailable, "the worker host has gone; open the workspace again once it is back"),
	}
)

// relay passes frames between one side's socket and the line to the other side's hub.
type relay struct {
	socket *workspace.Socket
	side   string
	line   *bus.Line
	// end ends the session. Only the first cause counts.
	end context.CancelCauseFunc
	// joined is closed once the other side is on the line.
	joined chan struct{}
	// endedByPeer is set if it was the other side that ended the session.
	endedByPeer atomic.Bool
	// used signals input.
	used chan struct{}
	// running has the goroutines that the socket's closing ends.
	running sync.WaitGroup
}

// ServeHTTP takes a visitor's or a host's socket. A refusal is a frame, because a browser hides an HTTP status from its page.
func (ws *Workspaces) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	ws.sockets.Add(1)
	defer ws.sockets.Done()
	socket, err := workspace.Accept(w, request)
	if err != nil {
		return // It has answered.
	}
	ctx, end := context.WithCancelCause(context.WithoutCancel(request.Context()))
	r := &relay{socket: socket, end: end, joined: make(chan struct{}), used: make(chan struct{}, 1)}
	defer context.AfterFunc(ws.cfg.Draining, func() { end(errHubStops) })()
	end(ws.runSession(ctx, r))

	cause := context.Cause(ctx)
	if _, passedOn := errors.AsType[workspace.End](cause); !passedOn {
		public, _ := errors.AsType[*connect.Error](rpc.PublicError(ws.cfg.Logger, workspace.Path, cause))
		cause = errors.New(public.Message())
	}
	r.close(ctx, workspace.Ended(cause))
}

// runSession returns once the session has ended, or with the reason to end it.
func (ws *Workspaces) runSession(ctx context.Context, r *relay) error {
	tickets := make(chan string, 1)
	r.running.Go(func() {
		frame, _ := r.socket.Receive() // An empty ticket is refused.
		tickets <- frame.GetTicket()
	})
	var ticket string
	select {
	case ticket = <-tickets:
	case <-time.After(ticketWait):
	case <-ctx.Done():
	}
	side, session, err := ws.redeemWorkspaceTicket(ctx, ticket)
	if err != nil {
		return err
	}
	peer := visitorSide
	r.side = side
	if side == visitorSide {
		peer = hostSide
		defer ws.forgetVisit(ctx, session)
	} else {
		close(r.joined)
	}
	r.line, err = ws.cfg.Conn.Line(ctx, session.OrgID, session.ID, side, peer)
	if err != nil {
		return fault.New(fault.Unavailable, "the hub cannot reach NATS, which carries workspaces; try again once it is back")
	}
	r.running.Go(func() { r.end(r.fromSocket(ctx)) })
	r.running.Go(func() { r.end(r.fromLine(ctx)) })
	r.running.Go(func() { r.end(r.probe(ctx)) })
	if side == visitorSide {
		return ws.superviseVisit(ctx, r, session)
	}
	<-ctx.Done()
	return nil
}

func (r *relay) hasJoined() bool {
	select {
	case <-r.joined:
		return true
	default:
		return false
	}
}

func (r *relay) fromSocket(ctx context.Context) error {
	for {
		frame, err := r.socket.Receive()
		switch {
		case errors.Is(err, workspace.ErrBadFrame):
			return fault.New(fault.Invalid, "%v", err)
		case err != nil:
			return errGone[r.side]
		case frame.GetEnded() != nil:
			return workspace.End{WorkspaceFrame_Ended: frame.GetEnded()}
		case frame.GetTerminal() != nil, frame.GetActive():
			chans.Signal(r.used)
		}
		if r.hasJoined() && r.send(ctx, frame) != nil {
			return errLineLost
		}
	}
}

func (r *relay) send(ctx context.Context, frame *v1.WorkspaceFrame) error {
	data, err := proto.Marshal(frame)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, workspace.Patience)
	defer cancel()
	return r.line.Send(ctx, data)
}

func (r *relay) fromLine(ctx context.Context) error {
	for {
		var cause error
		err := r.line.Receive(ctx, func(data []byte) {
			if !r.hasJoined() {
				close(r.joined)
			}
			var frame v1.WorkspaceFrame
			switch err := proto.Unmarshal(data, &frame); {
			case frame.GetEnded() != nil:
				r.endedByPeer.Store(true)
				cause = workspace.End{WorkspaceFrame_Ended: frame.GetEnded()}
			case err == nil && frame.Kind != nil && r.socket.Send(&frame) != nil:
				cause = errGone[r.side]
			}
		})
		if cause != nil || err != nil {
			return cmp.Or(cause, errLineLost)
		}
	}
}

// probe sends empty frames, which the other hub drops, to find out if that hub has died.
func (r *relay) probe(ctx context.Context) error {
	for ticks := time.Tick(dispatch.RecheckEvery); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-ticks:
		}
		if r.hasJoined() && r.send(ctx, new(v1.WorkspaceFrame)) != nil {
			return errLineLost
		}
	}
}

// close tells both sides why the session has ended, as far as they are still there.
func (r *relay) close(ctx context.Context, last *v1.WorkspaceFrame) {
	if r.line != nil {
		if !r.endedByPeer.Load() {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), closeTime)
			defer cancel()
			_ = r.send(ctx, last)
		}
		r.line.Close()
	}
	_ = r.socket.Send(last)
	r.socket.Close()
	r.running.Wait()
}
