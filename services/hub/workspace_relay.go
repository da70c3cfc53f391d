package hub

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
)

const (
	// ticketWait is how long a socket may stay open without having shown a ticket.
	ticketWait = 10 * time.Second
	// farewellTime bounds what is done for a session that has ended.
	farewellTime = 2 * time.Second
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
	// told is set if it was the other side that ended the session.
	told atomic.Bool
	// used signals input.
	used chan struct{}
	// running has the goroutines that the socket's closing ends.
	running sync.WaitGroup
}

// serveWorkspace takes a visitor's or a host's socket. A refusal is a frame, because a browser hides an HTTP status from its page.
func (h *Hub) serveWorkspace(w http.ResponseWriter, request *http.Request) {
	h.sockets.Add(1)
	defer h.sockets.Done()
	socket, err := workspace.Accept(w, request)
	if err != nil {
		return // It has answered.
	}
	ctx, end := context.WithCancelCause(context.WithoutCancel(request.Context()))
	r := &relay{socket: socket, end: end, joined: make(chan struct{}), used: make(chan struct{}, 1)}
	defer context.AfterFunc(h.draining, func() { end(errHubStops) })()
	end(h.carry(ctx, r))

	cause := context.Cause(ctx)
	if _, passedOn := errors.AsType[workspace.End](cause); !passedOn {
		public, _ := errors.AsType[*connect.Error](h.publicError(workspace.Path, cause))
		cause = errors.New(public.Message())
	}
	r.farewell(ctx, workspace.Ended(cause))
}

// carry returns once the session has ended, or with the reason to end it.
func (h *Hub) carry(ctx context.Context, r *relay) error {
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
	side, session, err := h.redeemWorkspaceTicket(ctx, ticket)
	if err != nil {
		return err
	}
	peer := visitorSide
	if r.side = side; side == visitorSide {
		peer = hostSide
		defer h.forgetVisit(ctx, session)
	} else {
		close(r.joined)
	}
	if r.line, err = h.conn.Line(ctx, session.OrgID, session.ID, side, peer); err != nil {
		return fault.New(fault.Unavailable, "the hub cannot reach NATS, which carries workspaces; try again once it is back")
	}
	r.running.Go(func() { r.end(r.fromSocket(ctx)) })
	r.running.Go(func() { r.end(r.fromLine(ctx)) })
	r.running.Go(func() { r.end(r.probe(ctx)) })
	if side == visitorSide {
		return h.superviseVisit(ctx, r, session)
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
		if r.hasJoined() && r.pass(ctx, frame) != nil {
			return errLineLost
		}
	}
}

func (r *relay) pass(ctx context.Context, frame *v1.WorkspaceFrame) error {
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
				r.told.Store(true)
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

// probe sends empty frames, which go no further than the other hub, to find out if that has died.
func (r *relay) probe(ctx context.Context) error {
	for ticks := time.Tick(recheckEvery); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-ticks:
		}
		if r.hasJoined() && r.pass(ctx, new(v1.WorkspaceFrame)) != nil {
			return errLineLost
		}
	}
}

// farewell tells both sides why the session has ended, as far as they are still there.
func (r *relay) farewell(ctx context.Context, last *v1.WorkspaceFrame) {
	if r.line != nil {
		if !r.told.Load() {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), farewellTime)
			defer cancel()
			_ = r.pass(ctx, last)
		}
		r.line.Close()
	}
	_ = r.socket.Send(last)
	r.socket.Close()
	r.running.Wait()
}
