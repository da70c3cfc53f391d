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
	copier *copier
	// copies maps the id of each org whose account is open to its *tenantCopy, which only the copier drives.
	copies sync.Map
	// mu is held to open or erase an account.
	mu sync.Mutex
}

func newTenants(s *Server) *tenants { return &tenants{server: s, copier: newCopier()} }

func (t *tenants) lookup(orgID string) *tenantCopy {
	value, _ := t.copies.Load(orgID)
	copied, _ := value.(*tenantCopy)
	return copied
}

// admit returns an org's account, with its stream in place. Only a long history is still being copied.
func (t *tenants) admit(ctx context.Context, tenant Tenant) (*server.Account, error) {
	if copied := t.lookup(tenant.OrgID); copied != nil {
		return copied.account, nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if copied := t.lookup(tenant.OrgID); copied != nil {
		return copied.account, nil
	}
	heads, err := readHeads(ctx, t.server.config.Source)
	if err != nil {
		return nil, err
	}
	head, exists := heads[tenant.OrgID]
	if !exists {
		return nil, ErrDenied
	}
	copied, err := t.open(ctx, head)
	if err != nil {
		return nil, fmt.Errorf("open the account of %s: %w", tenant.OrgName, err)
	}
	for start := time.Now(); copied.cursor.Sequence < head.Sequence; {
		if n, _ := copied.advance(ctx); n == 0 || time.Since(start) > firstFill {
			break // The copier tries again, and logs what goes wrong.
		}
	}
	t.copies.Store(tenant.OrgID, copied)
	t.copier.notify(tenant.OrgID)
	return copied.account, nil
}

func (t *tenants) open(ctx context.Context, head Head) (*tenantCopy, error) {
	account, isNew := t.server.nats.LookupOrRegisterAccount(accountName(head.OrgID))
	if isNew {
		t.server.nats.UpdateAccountClaims(account, tenantClaims(account.Name))
	}
	if err := t.server.mount(account, tenantLimits()); err != nil {
		return nil, err
	}
	conn, err := t.server.connectTo(account, nats.CustomInboxPrefix(copierInbox))
	if err != nil {
		return nil, err
	}
	copied := &tenantCopy{server: t.server, account: account, conn: conn, lastBroadcast: head.Sequence}
	// The check's requests also show that the server has seen the subscription.
	if err := errors.Join(answerLookups(account, conn, head.OrgName), copied.check(ctx, head)); err != nil {
		conn.Close()
		return nil, err
	}
	return copied, nil
}

func (t *tenants) advance(ctx context.Context, orgID string) (int, error) {
	if copied := t.lookup(orgID); copied != nil {
		return copied.advance(ctx)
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
	for orgID, copied := range orgs {
		var err error
		if head, exists := heads[orgID]; !exists {
			err = t.erase(orgID)
		} else if copied != nil {
			err = copied.check(ctx, head)
			if copied.cursor.Sequence < head.Sequence {
				t.copier.notify(orgID)
			}
		}
		if err != nil && ctx.Err() == nil {
			t.server.config.Logger.Warn("could not check or erase a tenant's NATS account; will try again", "org", orgID, "error", err)
		}
	}
	return nil
}

// list returns the orgs that have an account, with a nil copy for those that are only on disk.
func (t *tenants) list() (map[string]*tenantCopy, error) {
	entries, err := os.ReadDir(t.server.storeDir())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("list the tenants' accounts: %w", err)
	}
	orgs := map[string]*tenantCopy{}
	for _, entry := range entries {
		encoded, isTenant := strings.CutPrefix(entry.Name(), tenantPrefix)
		if orgID, err := hex.DecodeString(encoded); isTenant && err == nil {
			orgs[string(orgID)] = nil
		}
	}
	for orgID, copied := range t.copies.Range {
		orgs[orgID.(string)] = copied.(*tenantCopy)
	}
	return orgs, nil
}

// erase removes a deleted org's copy and consumers. Its connections go because its tokens are denied.
func (t *tenants) erase(orgID string) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if copied, open := t.copies.LoadAndDelete(orgID); open {
		copied.(*tenantCopy).conn.Close()
	}
	return t.server.erase(accountName(orgID))
}

func (t *tenants) close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, copied := range t.copies.Range {
		copied.(*tenantCopy).conn.Close()
	}
}
