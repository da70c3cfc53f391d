package bus

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"wheelhouse/internal/support/retry"
	"wheelhouse/internal/support/telemetry"
)

const (
	// heartbeat is how a consumer learns that the server has forgotten it.
	heartbeat = 2 * time.Second
	// ackEvery spaces acknowledgements while there is a backlog; each covers all before it.
	ackEvery  = 64
	longestID = 64
)

// Consume calls wake, one call at a time, with the org of each event on the topics, at least once. A topic is
// noun.verb or noun.*; message.published covers every stream. Processes that name the same durable consumer
// share its events. wake should only note that there is work, since the event is acknowledged when it returns.
// A message that names no org is logged, counted and acknowledged.
//
// Consume waits for the relay to create the stream, and recreates a lost consumer, which then starts from the
// first event. It blocks until ctx ends, and then returns nil.
func (c *Conn) Consume(ctx context.Context, durable string, topics []string, wake func(orgID string)) error {
	subjects, err := filters(topics)
	if err != nil {
		return err
	}
	if durable == "" {
		return errors.New("a durable consumer needs a name")
	}
	config := jetstream.ConsumerConfig{
		Durable:        durable,
		FilterSubjects: subjects,
		AckPolicy:      jetstream.AckAllPolicy,
		HeadersOnly:    true,
	}
	logger := c.logger.With("consumer", durable)
	failed := 0
	err = retry.Do(ctx, retryPauses, func(int) error {
		delivered := false
		err := c.consume(ctx, config, func(orgID string) {
			delivered = true
			wake(orgID)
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

// consume runs until the first error.
func (c *Conn) consume(ctx context.Context, config jetstream.ConsumerConfig, wake func(orgID string)) error {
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
		if orgID := message.Headers().Get(HeaderOrgID); couldBeID(orgID) {
			wake(orgID)
		} else {
			telemetry.Parked.Event.Add(1)
			c.logger.Warn("passed over a message in JetStream that names no org; does something else publish there?",
				"consumer", config.Durable, "stream_sequence", position.Sequence.Stream)
		}
		if position.NumPending == 0 || position.Sequence.Consumer%ackEvery == 0 {
			if err := message.Ack(); err != nil {
				return err
			}
		}
	}
}

func couldBeID(text string) bool {
	return text != "" && len(text) <= longestID && !strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' })
}
