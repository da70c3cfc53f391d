package bus

import (
	"context"
	"fmt"

	"github.com/nats-io/nats.go"
)

// Line is one end of a private connection between two hubs, which may be the same. Nothing on it is stored. Each message
// is answered once it has been dealt with, so none is lost unnoticed and a slow end holds the other back.
type Line struct {
	conn         *nats.Conn
	subscription *nats.Subscription
	peer         string
}

// Line opens the end called own of an org's session, whose other end is called peer. No name may hold a dot or a wildcard.
func (c *Conn) Line(ctx context.Context, orgID, session, own, peer string) (*Line, error) {
	prefix := "wheelhouse-hubs.line." + orgID + "." + session + "."
	subscription, err := c.nats.SubscribeSync(prefix + own)
	if err != nil {
		return nil, fmt.Errorf("open a line: %w", err)
	}
	line := &Line{conn: c.nats, subscription: subscription, peer: prefix + peer}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	if err := c.nats.FlushWithContext(ctx); err != nil {
		line.Close()
		return nil, fmt.Errorf("open a line: %w", err)
	}
	return line, nil
}

// Send returns once the other end has dealt with a message. It fails at once if that end is not open.
func (l *Line) Send(ctx context.Context, data []byte) error {
	_, err := l.conn.RequestWithContext(ctx, l.peer, data)
	return err
}

// Receive gives fn the next message, and then answers it.
func (l *Line) Receive(ctx context.Context, fn func(data []byte)) error {
	m, err := l.subscription.NextMsgWithContext(ctx)
	if err != nil {
		return err
	}
	fn(m.Data)
	return m.Respond(nil)
}

// Close is safe to repeat.
func (l *Line) Close() { _ = l.subscription.Unsubscribe() }
