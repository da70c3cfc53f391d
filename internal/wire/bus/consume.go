package bus

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/retry"
)

const (
	// heartbeat is how a consumer learns that the server has forgotten it.
	heartbeat = 2 * time.Second
	// ackEvery spaces acknowledgements while there is a backlog; each covers all before it.
	ackEvery = 64
)

// ConsumeEvents calls fn, one call at a time, with each event on the topics, at least once. A topic is noun.verb or
// noun.*; message.published covers every stream. Processes that name the same durable consumer share its events.
// fn should return quickly, since the event is acknowledged when it does. An event that was too large for NATS has only
// its org and sequence. A message that is no event is logged, counted and acknowledged.
//
// ConsumeEvents waits for the relay to create the stream, and recreates a lost consumer, which then starts from the
// first event. It blocks until ctx ends, and then returns nil.
func (c *Conn) ConsumeEvents(ctx context.Context, durable string, topics []string, fn func(*v1.Event)) error {
	return c.consume(ctx, jetstream.ConsumerConfig{Durable: durable}, topics, func(m jetstream.Msg) error {
		event, err := decodeEvent(m.Headers(), m.Data())
		if err == nil {
			fn(event)
		}
		return err
	})
}

// Consume is [Conn.ConsumeEvents] for a caller that needs only each event's org. The events' bytes are not sent.
func (c *Conn) Consume(ctx context.Context, durable string, topics []string, wake func(orgID string)) error {
	return c.consume(ctx, jetstream.ConsumerConfig{Durable: durable, HeadersOnly: true}, topics, func(m jetstream.Msg) error {
		orgID, err := orgOf(m.Headers())
		if err == nil {
			wake(orgID)
		}
		return err
	})
}

// consume gives each message to deliver, which returns an error for one that is no event.
func (c *Conn) consume(ctx context.Context, config jetstream.ConsumerConfig, topics []string, deliver func(jetstream.Msg) error) error {
	durable := config.Durable
	subjects, err := filters(topics)
	if err != nil {
		return err
	}
	if durable == "" {
		return errors.New("a durable consumer needs a name")
	}
	config.FilterSubjects = subjects
	config.AckPolicy = jetstream.AckAllPolicy
	logger := c.logger.With("consumer", durable)
	failed := 0
	err = retry.Do(ctx, retryPauses, func(int) error {
		delivered := false
		err := c.pull(ctx, config, func(m jetstream.Msg) error {
			delivered = true
			return deliver(m)
		})
		switch {
		case c.nats.IsClosed():
			return retry.Stop(nats.ErrConnectionClosed)
		case errors.Is(err, jetstream.ErrInvalidConsumerName):
			return retry.Stop(err)
		case delivered:
			failed = 0
			return retry.After(retryPauses.First, err)
		}
		warnIfLasting(ctx, logger, failed, "cannot consume events; still trying", err)
		failed++
		return err
	})
	if ctx.Err() != nil {
		return nil
	}
	return fmt.Errorf("consume as %q: %w", durable, err)
}

// pull reads from a consumer until the first error of NATS.
func (c *Conn) pull(ctx context.Context, config jetstream.ConsumerConfig, deliver func(jetstream.Msg) error) error {
	createCtx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	consumer, err := c.js.CreateOrUpdateConsumer(createCtx, StreamName, config)
	if err != nil {
		return err
	}
	messages, err := consumer.Messages(jetstream.PullHeartbeat(heartbeat))
	if err != nil {
		return err
	}
	defer messages.Stop()
	defer context.AfterFunc(ctx, messages.Stop)()
	for {
		message, err := messages.Next()
		if err != nil {
			return err
		}
		position, err := message.Metadata()
		if err != nil {
			return err
		}
		if err := deliver(message); err != nil {
			c.passOver(message.Subject(), err)
		}
		if position.NumPending == 0 || position.Sequence.Consumer%ackEvery == 0 {
			if err := message.Ack(); err != nil {
				return err
			}
		}
	}
}
