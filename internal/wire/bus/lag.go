package bus

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"
)

// Lag is how far JetStream and its consumers are behind, in events.
type Lag struct {
	// Relay counts what is in the log and not yet in the stream.
	Relay int64
	// Consumers counts, by name, what is in the stream for each and not yet acknowledged. One that does not exist is left out.
	Consumers map[string]uint64
}

// Lag asks the server and not the relay, so any hub can tell, even when no relay is running.
func (c *Conn) Lag(ctx context.Context, heads []Head, consumers ...string) (Lag, error) {
	lag := Lag{Consumers: map[string]uint64{}}
	var logged int64
	for _, head := range heads {
		logged += head.Sequence
	}
	stream, err := c.js.Stream(ctx, StreamName)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return Lag{Relay: logged}, nil
	} else if err != nil {
		return lag, err
	}
	for _, name := range consumers {
		switch consumer, err := stream.Consumer(ctx, name); {
		case err == nil:
			info := consumer.CachedInfo()
			lag.Consumers[name] = info.NumPending + uint64(info.NumAckPending) //nolint:gosec // It is a count.
		case !errors.Is(err, jetstream.ErrConsumerNotFound):
			return lag, err
		}
	}
	if int64(stream.CachedInfo().State.Msgs) == logged { //nolint:gosec // It is a count.
		return lag, nil
	}
	var behind atomic.Int64
	var group errgroup.Group
	group.SetLimit(8)
	for _, head := range heads {
		group.Go(func() error {
			last, err := (&writer{stream: stream}).find(ctx, head.OrgName)
			if last.OrgID == "" && stream.CachedInfo().State.FirstSeq > 1 {
				return err // The stream's bound has pushed out all of a quiet org's events.
			}
			if last.OrgID != head.OrgID {
				last.Sequence = 0
			}
			behind.Add(max(0, head.Sequence-last.Sequence))
			return err
		})
	}
	err = group.Wait()
	lag.Relay = behind.Load()
	return lag, err
}
