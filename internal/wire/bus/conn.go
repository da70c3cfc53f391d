package bus

import (
	"context"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	neturl "net/url"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/certs"
)

const announceSubject = "wheelhouse-hubs.announce"

// Conn is a connection to the services' account. It is safe for concurrent use.
type Conn struct {
	id     string
	nats   *nats.Conn
	js     jetstream.JetStream
	logger *slog.Logger
}

// Login is how a connection proves who it is, and whom it trusts.
type Login struct {
	Token string
	// User takes the token's place. Its replies come under _INBOX_<User>, so that the server can keep them from other users.
	User, Password string
	// TLS applies to tls:// URLs. It may be nil.
	TLS *tls.Config
}

func (l Login) options(url string) []nats.Option {
	options := []nats.Option{nats.Token(l.Token)}
	if l.User != "" {
		options = []nats.Option{nats.UserInfo(l.User, l.Password), nats.CustomInboxPrefix("_INBOX_" + l.User)}
	}
	if l.TLS != nil && strings.Contains(url, "tls://") {
		options = append(options, nats.Secure(l.TLS))
	}
	return options
}

// Dial connects to a NATS server, or to a comma-separated list of them, and reconnects for ever.
// A malformed URL, refused credentials or a bad certificate is an error; a server that is not up yet is not.
func Dial(url string, login Login, logger *slog.Logger) (*Conn, error) {
	if url == "" {
		return nil, errors.New("the NATS URL is empty: give one such as nats://127.0.0.1:4222")
	}
	conn, err := connect(url, logger, login.options(url)...)
	var malformed *neturl.Error
	switch {
	case err == nil:
		return conn, nil
	case errors.As(err, &malformed):
		// Its text would repeat the URL, which may hold a password.
		return nil, errors.New("the NATS URL is malformed: give one such as nats://127.0.0.1:4222")
	case errors.Is(err, nats.ErrAuthorization):
		return nil, fmt.Errorf("NATS refused the credentials; check the service token or password: %w", err)
	case certs.Unverified(err) != nil:
		return nil, fmt.Errorf("the certificate of NATS cannot be trusted (%w); write its URL with tls://, and name its authority with --ca-file", certs.Unverified(err))
	}
	logger.Warn("NATS does not answer yet; still trying", "error", err)
	return connect(url, logger, append(login.options(url), nats.RetryOnFailedConnect(true))...)
}

func connect(url string, logger *slog.Logger, options ...nats.Option) (*Conn, error) {
	nc, err := nats.Connect(url, append(options,
		nats.Name("wheelhouse"),
		nats.Timeout(callTimeout),
		nats.FlusherTimeout(callTimeout),
		nats.MaxReconnects(-1),
		nats.ReconnectWait(250*time.Millisecond),
		nats.IgnoreAuthErrorAbort(),
		// Fail at once while disconnected: whoever publishes resumes from the stream.
		nats.ReconnectBufSize(-1),
		nats.PingInterval(15*time.Second),
		nats.NoCallbacksAfterClientClose(),
		nats.DisconnectErrHandler(func(_ *nats.Conn, err error) { logger.Warn("lost NATS; reconnecting", "error", err) }),
		nats.ReconnectHandler(func(*nats.Conn) { logger.Info("reconnected to NATS") }),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			logger.Warn("NATS reported an error", "error", err)
		}),
	)...)
	if err != nil {
		return nil, fmt.Errorf("connect to NATS: %w", err)
	}
	js, err := jetstream.New(nc, jetstream.WithDefaultTimeout(callTimeout))
	if err != nil {
		nc.Close()
		return nil, fmt.Errorf("open JetStream: %w", err)
	}
	return &Conn{id: rand.Text(), nats: nc, js: js, logger: logger}, nil
}

// Close ends the connection. It is safe to repeat.
func (c *Conn) Close() { c.nats.Close() }

// Connected reports whether NATS can be reached now.
func (c *Conn) Connected() bool { return c.nats.IsConnected() }

// Watch calls fn, one call at a time, with the stored bytes of each event on the topics (see [Conn.Consume]).
// Every watcher sees every event that is relayed while it is connected, and old ones again when JetStream is
// rebuilt. Watch blocks until ctx ends, and then returns nil.
func (c *Conn) Watch(ctx context.Context, topics []string, fn func(orgID string, data []byte)) error {
	subjects, err := filters(topics)
	if err != nil {
		return err
	}
	return c.listen(ctx, subjects, func(m *nats.Msg) { fn(m.Header.Get(HeaderOrgID), m.Data) })
}

// WatchEvents is [Conn.Watch] with the events decoded, as [Conn.ConsumeEvents] decodes them. An org's events come in
// the order of its log, but some may be missing, and the order starts again from an earlier event after a rebuild.
func (c *Conn) WatchEvents(ctx context.Context, topics []string, fn func(*v1.Event)) error {
	subjects, err := filters(topics)
	if err != nil {
		return err
	}
	return c.listen(ctx, subjects, func(m *nats.Msg) {
		event, err := decodeEvent(m.Header, m.Data)
		if err != nil {
			c.passOver(m.Subject, err)
			return
		}
		fn(event)
	})
}

// Announce tells the [Conn.OnAnnounce] of every other connection that an org has changed, and whether it has work that
// could start. It is best effort.
func (c *Conn) Announce(orgID string, startable bool) {
	if err := c.nats.Publish(announceSubject, fmt.Append(nil, c.id+" "+orgID+" ", startable)); err != nil {
		c.logger.Debug("dropped an announcement", "org", orgID, "error", explainDisconnection(err))
	}
}

// OnAnnounce calls fn, one call at a time, for each announcement. It blocks until ctx ends, and then returns nil.
func (c *Conn) OnAnnounce(ctx context.Context, fn func(orgID string, startable bool)) error {
	return c.listen(ctx, []string{announceSubject}, func(m *nats.Msg) {
		if words := strings.Fields(string(m.Data)); len(words) >= 3 && words[0] != c.id {
			fn(words[1], words[2] == "true")
		}
	})
}

func (c *Conn) listen(ctx context.Context, subjects []string, fn func(*nats.Msg)) error {
	// A listener that falls this far behind loses messages.
	const backlog = 8192
	messages := make(chan *nats.Msg, backlog)
	for _, subject := range subjects {
		subscription, err := c.nats.ChanSubscribe(subject, messages)
		if err != nil {
			return fmt.Errorf("subscribe to %s: %w", subject, err)
		}
		defer func() { _ = subscription.Unsubscribe() }() // Fails only once the connection is closed.
	}
	for {
		select {
		case m := <-messages:
			fn(m)
		case <-ctx.Done():
			return nil
		}
	}
}
