package bus

import (
	"context"
	"fmt"

	"github.com/nats-io/nats-server/v2/server"
)

// tenantCopy keeps one org's copy in its own account. As it is the stream's only writer and starts from
// the first event, the stream's sequences are the org's.
type tenantCopy struct {
	server  *Server
	account *server.Account
	conn    *Conn
	cursor  cursor
	// lastBroadcast is the last event that live subscribers are not sent, as it came before any of them.
	lastBroadcast int64
	// writer is nil after an error, until the next check.
	writer *writer
}

// check reads the cursor from the stream, and starts the copy again if it does not agree with the log.
func (c *tenantCopy) check(ctx context.Context, head Head) error {
	if c.writer != nil && c.cursor.Sequence <= head.Sequence {
		if _, err := c.writer.stream.Info(ctx); err == nil && c.isComplete() {
			return nil
		}
	}
	err := c.resume(ctx, head)
	agrees := false
	if err == nil {
		agrees, err = c.writer.agrees(ctx, c.server.config.Source, c.cursor)
	}
	if err == nil && (!c.isComplete() || !agrees) {
		c.server.config.Logger.Warn("a tenant's copy of its events is damaged; rebuilding it from the log", "org", head.OrgName)
		c.lastBroadcast = min(c.lastBroadcast, head.Sequence)
		if err = c.conn.js.DeleteStream(ctx, StreamName); err == nil {
			err = c.resume(ctx, head)
		}
	}
	if err != nil {
		c.writer = nil
		return fmt.Errorf("open the copy of %s: %w", head.OrgName, err)
	}
	return nil
}

func (c *tenantCopy) resume(ctx context.Context, head Head) (err error) {
	if c.writer, err = openWriter(ctx, c.conn, tenantWritePrefix, tenantStream()); err != nil {
		return err
	}
	c.cursor, err = c.writer.find(ctx, head.OrgName)
	c.cursor.OrgID = head.OrgID
	return err
}

// isComplete reports whether the stream, when last seen, ended at the cursor and lacked only what its quota pushed out.
func (c *tenantCopy) isComplete() bool {
	state := c.writer.stream.CachedInfo().State
	return state.LastSeq == uint64(c.cursor.Sequence) && state.NumDeleted == 0 &&
		(state.FirstSeq <= 1 || state.Bytes > tenantBytes/2)
}

// advance stores a batch, and then sends it to live subscribers.
func (c *tenantCopy) advance(ctx context.Context) (int, error) {
	if c.writer == nil {
		return 0, nil
	}
	records, err := readBatch(ctx, c.server.config.Source, &c.cursor)
	if err != nil {
		return 0, err
	}
	if err := c.writer.write(ctx, &c.cursor, records); err != nil {
		c.writer = nil
		return 0, err
	}
	for _, record := range records {
		if record.Sequence <= c.lastBroadcast {
			continue
		}
		c.lastBroadcast = record.Sequence
		if err := c.conn.nats.PublishMsg(c.writer.message(&c.cursor, record)); err != nil {
			return 0, fmt.Errorf("publish event %d live: %w", record.Sequence, err)
		}
	}
	return len(records), nil
}
