// Package workspace carries the frames of a session in a worker's workspace.
//
//	visitor --WebSocket-- hub --NATS-- hub --WebSocket-- worker host --pipes-- terminal, in the sandbox
//
// Both sockets are dialled towards a hub, and each begins with a ticket. Package tty is the last link.
package workspace

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/coder/websocket"
	"google.golang.org/protobuf/proto"

	v1 "wheelhouse/gen/wheelhouse/v1"
)

const (
	// Path is where a hub takes the sockets.
	Path = "/workspace"
	// MaxFrame bounds a frame, and MaxData the bytes that a sender should put in one.
	MaxFrame, MaxData = 64 << 10, 32 << 10
	// Patience is how long the other end may take to accept a frame or to answer a ping.
	Patience = 30 * time.Second

	pingEvery = 15 * time.Second
)

// ErrBadFrame means that the other end sent something that is no frame.
var ErrBadFrame = errors.New("a message was not a WorkspaceFrame of at most 64 KiB")

// Socket is a WebSocket of frames, which closes if the other end falls silent. One goroutine may receive while any send.
type Socket struct {
	conn *websocket.Conn
	stop func()
}

// Accept answers a request for a socket. It refuses a browser whose page is on another host or port.
func Accept(w http.ResponseWriter, r *http.Request) (*Socket, error) {
	conn, err := websocket.Accept(w, r, nil)
	if err != nil {
		return nil, err
	}
	return newSocket(r.Context(), conn), nil
}

// Dial opens a socket to the hub at a base URL, and presents a ticket. A refusal comes as the first frame. The carrier may be nil.
func Dial(ctx context.Context, carrier *http.Client, server, ticket string) (*Socket, error) {
	limited, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	conn, _, err := websocket.Dial(limited, strings.TrimRight(server, "/")+Path, &websocket.DialOptions{HTTPClient: carrier}) //nolint:bodyclose // The library closes it.
	if err != nil {
		return nil, fmt.Errorf("%w; a proxy before the hub must pass WebSockets on %s", err, Path)
	}
	s := newSocket(ctx, conn)
	if err := s.Send(&v1.WorkspaceFrame{Kind: &v1.WorkspaceFrame_Ticket{Ticket: ticket}}); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func newSocket(ctx context.Context, conn *websocket.Conn) *Socket {
	conn.SetReadLimit(MaxFrame)
	ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
	go func() {
		for ticks := time.Tick(pingEvery); ; {
			select {
			case <-ctx.Done():
				return
			case <-ticks:
			}
			limited, cancel := context.WithTimeout(ctx, Patience)
			if conn.Ping(limited) != nil {
				_ = conn.CloseNow() // Receive reports it.
			}
			cancel()
		}
	}()
	return &Socket{conn: conn, stop: stop}
}

// Send takes no context, since breaking off a frame would close the socket before it could say why.
func (s *Socket) Send(frame *v1.WorkspaceFrame) error {
	data, err := proto.Marshal(frame)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	return s.conn.Write(ctx, websocket.MessageBinary, data)
}

// Receive waits for a frame, or for the socket to close.
func (s *Socket) Receive() (*v1.WorkspaceFrame, error) {
	_, data, err := s.conn.Read(context.Background())
	if err != nil {
		return nil, err
	}
	frame := new(v1.WorkspaceFrame)
	if proto.Unmarshal(data, frame) != nil {
		return nil, ErrBadFrame
	}
	return frame, nil
}

// Close lets what was sent arrive, for a few seconds at most. It is safe to repeat.
func (s *Socket) Close() {
	_ = s.conn.Close(websocket.StatusNormalClosure, "") // The other end may have gone first.
	s.stop()
}
