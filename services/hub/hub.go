// Package hub is the log's only writer. It serves the Connect API, MCP and webhooks, relays events to JetStream and
// sweeps deadlines. Any number of hubs can share one database.
package hub

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync"
	"time"

	"connectrpc.com/connect/v2"
	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/sync/errgroup"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/storage/eventlog"
	"wheelhouse/internal/storage/store"
	"wheelhouse/internal/storage/vault"
	"wheelhouse/internal/support/chans"
	"wheelhouse/internal/support/ratelimit"
	"wheelhouse/internal/support/redact"
	"wheelhouse/internal/wire/bus"
	"wheelhouse/internal/wire/client"
	"wheelhouse/services/hub/githubsync"
)

const cacheSize = 10_000

// Config is all that a hub needs.
type Config struct {
	DatabaseURL string
	// SecretsKey has 32 bytes. It or one of ReadKeys must be the database's key in force.
	SecretsKey []byte
	// ReadKeys, which may be nil, is asked every second for more secrets keys, so that a rotation needs no restart.
	ReadKeys      func() ([][]byte, error)
	OperatorToken string
	// ServiceTokens has a token for each of router, worker and ceo.
	ServiceTokens map[string]string
	// Listener is the hub's to close.
	Listener net.Listener
	NATS     NATSConfig
	// TLS, unless it is nil, is for the listener and for the embedded NATS server.
	TLS *tls.Config
	// DrainDelay is how long a hub that is told to stop goes on serving, with /readyz failing.
	DrainDelay time.Duration
	// Lease is how long an activation outlives its host's last word. Zero means 30 seconds.
	Lease time.Duration
	// SweepEvery is how often deadlines are looked for. Zero means a minute.
	SweepEvery time.Duration
	// WorkspaceIdle is how long a workspace stays open without input. Zero means 30 minutes.
	WorkspaceIdle time.Duration
	// SecretHooks are named for their transports.
	SecretHooks map[string]SecretHook
	// RateLimits are for orgs that have none of their own. Any that is unset has its built-in default.
	RateLimits *v1.RateLimits
	GitHub     githubsync.Timing
	Version    string
	Logger     *slog.Logger
}

// NATSConfig sets up the embedded NATS server, which tenants connect to.
type NATSConfig struct {
	Dir, Listen string
	// URL names another server for the services to use. If it is empty they use the embedded one.
	URL string
	// Token opens the services' account on the embedded server.
	Token string
	// Login is for the server at URL.
	Login bus.Login
}

// Hub is a hub that has been set up. Run must be called, once, to release it.
type Hub struct {
	cfg     Config
	logger  *slog.Logger
	store   *store.Store
	log     *eventlog.Log
	keys    *vault.Ring
	vault   *vault.Vault // of the signing key
	nats    *bus.Server
	conn    *bus.Conn
	relay   *bus.Relay
	api     *connect.Server
	metrics *metrics
	endings chan endings
	github  *githubsync.Sync

	// platform has the operator's and the services' credentials, and tokens those of orgs, by the hash of the token.
	platform map[tokenHash]credential
	tokens   *lru.Cache[tokenHash, credential]
	// orgIDs maps names to ids. An entry goes stale when its org is deleted, and is dropped when that shows.
	orgIDs *lru.Cache[string, string]
	limits *ratelimit.Orgs
	// replyRooms are by org.
	replyRooms sync.Map
	// lapsed has tokens that were found revoked or expired.
	lapsed *lru.Cache[holder, struct{}]
	// redactors are by activation.
	redactors *lru.Cache[string, *redact.Redactor]
	// serviceCalls has the time of each service's last call.
	serviceCalls sync.Map
	// waitingHosts has, by host, what ends the wait of its claim.
	waitingHosts sync.Map
	satedHosts   *lru.Cache[string, lastLook]
	passed       *lru.Cache[passKey, pass]
	// stopping ends when the hub is told to stop, which fails /readyz.
	stopping context.Context
	// draining ends when the hub starts to stop, to end tails and long polls.
	draining context.Context
	drain    context.CancelFunc
	// sockets counts those of workspaces, which the HTTP server does not wait for.
	sockets sync.WaitGroup
}

// New migrates the database and starts the embedded NATS server.
func New(ctx context.Context, cfg Config) (_ *Hub, err error) {
	if cfg.Listener == nil || cfg.Logger == nil {
		return nil, errors.New("hub: Listener and Logger are required")
	}
	cfg.Lease = cmp.Or(cfg.Lease, 30*time.Second)
	h := &Hub{cfg: cfg, logger: cfg.Logger, endings: make(chan endings, endingsWaiting)}
	h.draining, h.drain = context.WithCancel(context.Background())
	defer func() {
		if err != nil {
			h.release()
		}
	}()
	if h.platform, err = platformCredentials(cfg); err != nil {
		return nil, err
	}
	if h.metrics, err = newMetrics(h); err != nil {
		return nil, err
	}
	h.tokens, _ = lru.New[tokenHash, credential](cacheSize) // Only a size below one fails.
	h.redactors, _ = lru.New[string, *redact.Redactor](cacheSize / 10)
	h.satedHosts, _ = lru.New[string, lastLook](cacheSize)
	h.passed, _ = lru.New[passKey, pass](10 * cacheSize)
	h.lapsed, _ = lru.New[holder, struct{}](cacheSize)
	h.limits = ratelimit.New(cfg.RateLimits)
	h.orgIDs, _ = lru.New[string, string](cacheSize)
	if h.store, err = store.Open(ctx, cfg.DatabaseURL); err != nil {
		return nil, err
	}
	if err := h.unlock(ctx); err != nil {
		return nil, err
	}
	h.log = eventlog.New(eventlog.Config{Store: h.store, Logger: h.logger, Committed: h.committed})
	h.startGitHub()
	if err := h.startBus(); err != nil {
		return nil, fmt.Errorf("start NATS: %w", err)
	}
	h.api = h.newAPI()
	return h, nil
}

// Run serves until ctx ends, lets requests under way finish, and releases everything.
func (h *Hub) Run(ctx context.Context) error {
	defer h.release()
	h.stopping = ctx
	ctx, stop := chans.Lingering(ctx, h.cfg.DrainDelay)
	defer stop()
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return h.serveHTTP(ctx) })
	group.Go(func() error { return h.nats.Run(ctx) })
	group.Go(func() error { return h.conn.OnAnnounce(ctx, h.announced) })
	group.Go(func() error { return h.traceEndings(ctx) })
	for _, chore := range h.chores() {
		group.Go(func() error {
			h.repeat(ctx, chore)
			return nil
		})
	}
	return group.Wait()
}

func (h *Hub) release() {
	_ = h.cfg.Listener.Close() // The HTTP server has usually closed it.
	h.sockets.Wait()
	if h.log != nil {
		h.log.Close()
		h.github.Close()
	}
	if h.conn != nil {
		h.conn.Close()
	}
	if h.nats != nil {
		h.nats.Stop()
	}
	if h.store != nil {
		h.withdrawKeys()
		h.store.Close()
	}
}

// Client returns a client that calls this hub in process.
func (h *Hub) Client(token string) *client.Client { return client.InProcess(h.api, token) }

func (h *Hub) committed(c eventlog.Commit) {
	h.metrics.count(c.Events)
	h.trace(c)
	h.announceCommit(c)
	for _, e := range c.Events {
		if e.GetTokenRevoked() != nil {
			h.nats.Recheck()
		}
	}
}
