package bus

import (
	"context"
	"fmt"

	"github.com/nats-io/nats-server/v2/server"
)

// feeder keeps one org's copy in its own account. As it is the stream's only writer and starts from
// the first event, the stream's sequences are the org's.
type feeder struct {
	server  *Server
	account *server.Account
	conn    *Conn
	cursor  cursor
	// history is the last event that live subscribers are not sent, as it came before any of them.
	history int64
	// writer is nil after an error, until the next check.
	writer *writer
}

// check reads the cursor from the stream, and starts the copy again if it does not agree with the log.
func (f *feeder) check(ctx context.Context, head Head) error {
	if f.writer != nil && f.cursor.Sequence <= head.Sequence {
		if _, err := f.writer.stream.Info(ctx); err == nil && f.whole() {
			return nil
		}
	}
	err := f.resume(ctx, head)
	agrees := false
	if err == nil {
		agrees, err = f.writer.agrees(ctx, f.server.config.Source, f.cursor)
	}
	if err == nil && (!f.whole() || !agrees) {
		f.server.config.Logger.Warn("a tenant's copy of its events is damaged; rebuilding it from the log", "org", head.OrgName)
		f.history = min(f.history, head.Sequence)
		if err = f.conn.js.DeleteStream(ctx, StreamName); err == nil {
			err = f.resume(ctx, head)
		}
	}
	if err != nil {
		f.writer = nil
		return fmt.Errorf("open the copy of %s: %w", head.OrgName, err)
	}
	return nil
}

func (f *feeder) resume(ctx context.Context, head Head) (err error) {
	if f.writer, err = openWriter(ctx, f.conn, tenantInlet, tenantStream()); err != nil {
		return err
	}
	f.cursor, err = f.writer.find(ctx, head.OrgName)
	f.cursor.OrgID = head.OrgID
	return err
}

// whole reports whether the stream, when last seen, ended at the cursor and lacked only what its quota pushed out.
func (f *feeder) whole() bool {
	state := f.writer.stream.CachedInfo().State
	return state.LastSeq == uint64(f.cursor.Sequence) && state.NumDeleted == 0 &&
		(state.FirstSeq <= 1 || state.Bytes > tenantBytes/2)
}

// advance stores a batch, and then sends it to live subscribers.
func (f *feeder) advance(ctx context.Context) (int, error) {
	if f.writer == nil {
		return 0, nil
	}
	records, err := readBatch(ctx, f.server.config.Source, &f.cursor)
	if err != nil {
		return 0, err
	}
	if err := f.writer.write(ctx, &f.cursor, records); err != nil {
		f.writer = nil
		return 0, err
	}
	for _, record := range records {
		if record.Sequence <= f.history {
			continue
		}
		f.history = record.Sequence
		if err := f.conn.nats.PublishMsg(f.writer.message(&f.cursor, record)); err != nil {
			return 0, fmt.Errorf("publish event %d live: %w", record.Sequence, err)
		}
	}
	return len(records), nil
}
