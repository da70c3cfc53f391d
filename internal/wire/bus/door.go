package bus

import (
	"cmp"
	"context"
	"crypto/subtle"
	"errors"
	"sync"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

// patrolInterval bounds how long a connection outlives its token's expiry.
const patrolInterval = 3 * time.Second

// ErrDenied is what ServerConfig.Authenticate returns for a token that may not open NATS.
var ErrDenied = errors.New("the token does not open NATS")

// Tenant is the org that a token belongs to.
type Tenant struct{ OrgID, OrgName string }

// door decides which account each connection enters, and for how long.
type door struct {
	ctx    context.Context // ends when the server stops
	server *Server
	// open is closed once JetStream is ready.
	open chan struct{}
	// keys maps the random token of each in-process connection to its *server.Account.
	keys sync.Map
	// tokens maps the id of each tenant's connection to its token.
	tokens sync.Map
}

func newDoor(ctx context.Context, s *Server) *door {
	return &door{ctx: ctx, server: s, open: make(chan struct{})}
}

// Check implements server.Authentication.
func (d *door) Check(client server.ClientAuthentication) bool {
	select {
	case <-d.open:
	case <-d.ctx.Done():
		return false
	}
	options := client.GetOpts()
	token := cmp.Or(options.Token, options.Password)
	if token == "" {
		return false
	}
	if subtle.ConstantTimeCompare([]byte(token), []byte(d.server.config.ServiceToken)) == 1 {
		client.RegisterUser(&server.User{Username: "service", Account: d.server.services})
		return true
	}
	if account, ok := d.keys.Load(token); ok {
		client.RegisterUser(&server.User{Username: "hub", Account: account.(*server.Account)})
		return true
	}

	// Noted first, so that a revocation during the look-up still finds this connection.
	d.tokens.Store(client.GetID(), token)
	account, err := d.accountOf(token)
	if err != nil {
		d.tokens.Delete(client.GetID())
		if !errors.Is(err, ErrDenied) {
			d.server.config.Logger.Warn("could not admit a tenant to NATS", "error", err)
		}
		return false
	}
	client.RegisterUser(&server.User{Username: "admin", Account: account, Permissions: tenantPermissions()})
	return true
}

func (d *door) accountOf(token string) (*server.Account, error) {
	tenant, err := d.authenticate(d.ctx, token)
	if err != nil {
		return nil, err
	}
	return d.server.tenants.admit(d.ctx, tenant)
}

func (d *door) authenticate(ctx context.Context, token string) (Tenant, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return d.server.config.Authenticate(ctx, token)
}

// patrol drops denied connections, periodically and on demand, until ctx ends.
func (d *door) patrol(ctx context.Context, now <-chan struct{}) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-now:
		case <-time.After(patrolInterval):
		}
		d.dropDenied(ctx)
	}
}

func (d *door) dropDenied(ctx context.Context) {
	connections := map[string][]uint64{}
	for id, token := range d.tokens.Range {
		if d.server.nats.GetClient(id.(uint64)) == nil {
			d.tokens.Delete(id)
			continue
		}
		connections[token.(string)] = append(connections[token.(string)], id.(uint64))
	}
	for token, ids := range connections {
		if _, err := d.authenticate(ctx, token); errors.Is(err, ErrDenied) {
			for _, id := range ids {
				_ = d.server.nats.DisconnectClientByID(id) // Fails only if it has already gone.
			}
		}
	}
}
