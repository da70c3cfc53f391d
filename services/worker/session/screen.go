package session

import (
	"context"
	"net"
	"sync"
	"time"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/wire/workspace"
)

// displaysEvery is how often a session looks for the display of an activation, which appears some time after that has started.
const displaysEvery = 200 * time.Millisecond

// screen is a session's VNC connection. One goroutine may call handle and close.
type screen struct {
	*session
	// own is the socket of the session's own display.
	own string

	connection uint32
	conn       net.Conn
	reading    sync.WaitGroup
}

// announce tells the visitor what there is to watch, until ctx ends.
func (s *screen) announce(ctx context.Context, failure string) {
	var told *string
	for ticks := time.Tick(displaysEvery); ; {
		if now := s.Host.Displays.Latest(s.WorkerDir()).Activation; told == nil || *told != now {
			told = &now
			s.send(workspace.Displays(failure, now))
		}
		select {
		case <-ticks:
		case <-ctx.Done():
			return
		}
	}
}

// handle reports whether a visitor's frame was for the screen.
func (s *screen) handle(ctx context.Context, frame *v1.WorkspaceFrame) bool {
	switch kind := frame.Kind.(type) {
	case *v1.WorkspaceFrame_Watch_:
		s.watch(ctx, kind.Watch)
	case *v1.WorkspaceFrame_Vnc_:
		if s.conn != nil && kind.Vnc.GetConnection() == s.connection {
			_ = s.conn.SetWriteDeadline(time.Now().Add(5 * time.Second))
			if _, err := s.conn.Write(kind.Vnc.GetData()); err != nil {
				s.close()
			}
		}
	default:
		return false
	}
	return true
}

func (s *screen) watch(ctx context.Context, watch *v1.WorkspaceFrame_Watch) {
	s.close()
	send := func(data []byte) error {
		return s.socket.Send(&v1.WorkspaceFrame{Kind: &v1.WorkspaceFrame_Vnc_{Vnc: &v1.WorkspaceFrame_Vnc{Connection: watch.GetConnection(), Data: data}}})
	}
	socket := s.own
	if watch.GetActivation() != "" {
		socket = s.Host.Displays.Latest(s.WorkerDir()).Socket
	}
	conn, err := dialShared(ctx, socket)
	if err != nil {
		_ = send(nil)
		return
	}
	s.connection, s.conn = watch.GetConnection(), conn
	s.reading.Go(func() {
		_ = workspace.Forward(conn, send)
		_ = send(nil)
	})
}

func (s *screen) close() {
	if s.conn != nil {
		_ = s.conn.Close()
		s.conn = nil
	}
	s.reading.Wait()
}
