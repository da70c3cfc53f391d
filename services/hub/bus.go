package hub

import (
	"context"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/storage/eventlog"
	"wheelhouse/internal/storage/store"
	"wheelhouse/internal/support/fault"
	"wheelhouse/internal/wire/bus"
)

func (h *Hub) startBus() (err error) {
	config := bus.ServerConfig{
		Dir: h.cfg.NATS.Dir, Listen: h.cfg.NATS.Listen, Source: logSource{h.store}, Authenticate: h.tenantOf, Logger: h.logger,
		TLS: h.cfg.TLS.Clone(),
	}
	if h.cfg.NATS.URL == "" {
		config.ServiceToken = h.cfg.NATS.Token
	}
	if h.nats, err = bus.StartServer(config); err != nil {
		return err
	}
	if h.conn, err = h.Connect(); err != nil {
		return err
	}
	h.relay = bus.NewRelay(h.conn, logSource{h.store}, h.logger)
	return nil
}

// Connect opens a connection to the services' NATS account. The caller closes it.
func (h *Hub) Connect() (*bus.Conn, error) {
	if h.cfg.NATS.URL != "" {
		return bus.Dial(h.cfg.NATS.URL, h.cfg.NATS.Login, h.logger)
	}
	return h.nats.Connect()
}

// NATSURL is where tenants connect.
func (h *Hub) NATSURL() string { return h.nats.URL() }

// announce tells every hub, this one too, that an org has changed.
func (h *Hub) announce(orgID string) {
	h.announced(orgID, false)
	h.conn.Announce(orgID, false)
}

// announceCommit is announce for this hub's own batch, which it need not read again.
func (h *Hub) announceCommit(c eventlog.Commit) {
	h.relay.Offer(c.OrgID, busRecords(c.Records))
	h.nats.Notify(c.OrgID)
	h.github.Notify(c.OrgID)
	h.conn.Announce(c.OrgID, c.Startable)
}

// announced hears that an org has changed, and whether it has work that could start.
func (h *Hub) announced(orgID string, startable bool) {
	h.relay.Notify(orgID)
	h.nats.Notify(orgID)
	h.log.Nudge(orgID)
	h.github.Notify(orgID)
	if startable {
		h.log.Opened(orgID)
	}
}

func busRecords(stored []store.Record) []bus.Record {
	records := make([]bus.Record, len(stored))
	for i, record := range stored {
		records[i] = bus.Record(record)
	}
	return records
}

// tenantOf admits an org admin's token to NATS.
func (h *Hub) tenantOf(ctx context.Context, token string) (bus.Tenant, error) {
	cred, err := h.authenticate(ctx, token)
	if err == nil {
		_, err = h.identify(ctx, cred)
	}
	switch {
	case fault.KindOf(err) == fault.Unauthenticated, err == nil && cred.Level != v1.Access_admin:
		return bus.Tenant{}, bus.ErrDenied
	case err != nil:
		return bus.Tenant{}, err
	}
	return bus.Tenant{OrgID: cred.org.OrgID, OrgName: cred.org.Name}, nil
}

// logSource shows the bus the stored events.
type logSource struct{ store *store.Store }

func (s logSource) Heads(ctx context.Context) ([]bus.Head, error) {
	orgs, err := s.store.Heads(ctx)
	heads := make([]bus.Head, len(orgs))
	for i, o := range orgs {
		heads[i] = bus.Head{OrgID: o.OrgID, OrgName: o.Name, Sequence: o.Sequence}
	}
	return heads, err
}

func (s logSource) Records(ctx context.Context, orgID string, after int64, limit int) (records []bus.Record, err error) {
	err = s.store.In(ctx, orgID, func(tx *store.Tx) error {
		stored, err := tx.Records(ctx, after, limit)
		records = busRecords(stored)
		return err
	})
	return records, err
}
