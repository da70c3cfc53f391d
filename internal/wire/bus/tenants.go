package bus

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
)

const (
	tenantPrefix = "org-"
	// firstFill bounds how long a first connection waits for its stream. Clients give up after two seconds.
	firstFill = 500 * time.Millisecond
)

// accountName is also the name of the account's folder, so it is safe whatever the id holds.
func accountName(orgID string) string { return tenantPrefix + hex.EncodeToString([]byte(orgID)) }

// tenants are the orgs' accounts. One is opened when its org first connects to this process;
// until then it costs only the files, if any, that an earlier process left.
type tenants struct {
	server *Server
	pump   *pump
	// feeders maps the id of each org whose account is open to its *feeder, which only the pump drives.
	feeders sync.Map
	// mu is held to open or erase an account.
	mu sync.Mutex
}

func newTenants(s *Server) *tenants { return &tenants{server: s, pump: newPump()} }

func (t *tenants) lookup(orgID string) *feeder {
	value, _ := t.feeders.Load(orgID)
	f, _ := value.(*feeder)
	return f
}

// admit returns an org's account, with its stream in place. Only a long history is still being copied.
func (t *tenants) admit(ctx context.Context, tenant Tenant) (*server.Account, error) {
	if f := t.lookup(tenant.OrgID); f != nil {
		return f.account, nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if f := t.lookup(tenant.OrgID); f != nil {
		return f.account, nil
	}
	heads, err := readHeads(ctx, t.server.config.Source)
	if err != nil {
		return nil, err
	}
	head, exists := heads[tenant.OrgID]
	if !exists {
		return nil, ErrDenied
	}
	f, err := t.open(ctx, head)
	if err != nil {
		return nil, fmt.Errorf("open the account of %s: %w", tenant.OrgName, err)
	}
	for start := time.Now(); f.cursor.Sequence < head.Sequence; {
		if copied, _ := f.advance(ctx); copied == 0 || time.Since(start) > firstFill {
			break // The pump tries again, and logs what goes wrong.
		}
	}
	t.feeders.Store(tenant.OrgID, f)
	t.pump.notify(tenant.OrgID)
	return f.account, nil
}

func (t *tenants) open(ctx context.Context, head Head) (*feeder, error) {
	account, isNew := t.server.nats.LookupOrRegisterAccount(accountName(head.OrgID))
	if isNew {
		t.server.nats.UpdateAccountClaims(account, tenantClaims(account.Name))
	}
	if err := t.server.mount(account, tenantLimits()); err != nil {
		return nil, err
	}
	conn, err := t.server.connectTo(account, nats.CustomInboxPrefix(feederInbox))
	if err != nil {
		return nil, err
	}
	f := &feeder{server: t.server, account: account, conn: conn, history: head.Sequence}
	// The check's requests also show that the server has seen the subscription.
	if err := errors.Join(answerLookups(account, conn, head.OrgName), f.check(ctx, head)); err != nil {
		conn.Close()
		return nil, err
	}
	return f, nil
}

func (t *tenants) advance(ctx context.Context, orgID string) (int, error) {
	if f := t.lookup(orgID); f != nil {
		return f.advance(ctx)
	}
	return 0, nil
}

func (t *tenants) sweep(ctx context.Context) error {
	// Listed before the heads are read, so that a new org is never taken for a deleted one.
	orgs, err := t.list()
	if err != nil || len(orgs) == 0 {
		return err
	}
	heads, err := readHeads(ctx, t.server.config.Source)
	if err != nil {
		return err
	}
	for orgID, f := range orgs {
		var err error
		if head, exists := heads[orgID]; !exists {
			err = t.erase(orgID)
		} else if f != nil {
			if err = f.check(ctx, head); f.cursor.Sequence < head.Sequence {
				t.pump.notify(orgID)
			}
		}
		if err != nil && ctx.Err() == nil {
			t.server.config.Logger.Warn("could not tend a tenant's NATS account; will try again", "org", orgID, "error", err)
		}
	}
	return nil
}

// list returns the orgs that have an account, with a nil feeder for those that are only on disk.
func (t *tenants) list() (map[string]*feeder, error) {
	entries, err := os.ReadDir(t.server.storeDir())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("list the tenants' accounts: %w", err)
	}
	orgs := map[string]*feeder{}
	for _, entry := range entries {
		encoded, isTenant := strings.CutPrefix(entry.Name(), tenantPrefix)
		if orgID, err := hex.DecodeString(encoded); isTenant && err == nil {
			orgs[string(orgID)] = nil
		}
	}
	for orgID, f := range t.feeders.Range {
		orgs[orgID.(string)] = f.(*feeder)
	}
	return orgs, nil
}

// erase removes a deleted org's copy and consumers. Its connections go because its tokens are denied.
func (t *tenants) erase(orgID string) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if f, open := t.feeders.LoadAndDelete(orgID); open {
		f.(*feeder).conn.Close()
	}
	return t.server.erase(accountName(orgID))
}

func (t *tenants) close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, f := range t.feeders.Range {
		f.(*feeder).conn.Close()
	}
}
