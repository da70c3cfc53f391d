package hub

import (
	"cmp"
	"context"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/storage/store"
)

// passLife is the longest that a host is kept from an org whose work it could not take.
const passLife = 3 * time.Second

// admitHost stands before every call of a dedicated host's, since some of the worker service's methods visit no org's state.
func (h *Hub) admitHost(ctx context.Context, c *call, request proto.Message) error {
	if !c.IsHost() {
		return nil
	}
	_, err := h.view(context.WithValue(ctx, callContext{}, c), "", func(s *org.State, by org.Caller) error {
		if r, ok := request.(interface{ GetActivation() string }); ok {
			return s.CheckRun(by, r.GetActivation())
		}
		return nil
	})
	return err
}

// serves reports whether the worker service that is calling may be given an org's work.
func (c *call) serves(orgID string) bool { return c.org.OrgID == "" || c.org.OrgID == orgID }

// hostScope is where the host that is calling is filed.
func (c *call) hostScope() string { return cmp.Or(c.org.OrgID, operatorScope) }

// hostsOf lists the shared hosts and those of an org.
func (h *Hub) hostsOf(ctx context.Context, orgID string) (all []*v1.Host, err error) {
	for _, scope := range slices.Compact([]string{operatorScope, orgID}) {
		hosts, err := fetch(ctx, h, scope, func(tx *store.Tx) ([]*v1.Host, error) { return tx.Hosts(ctx, h.cfg.Lease) })
		if err != nil {
			return nil, err
		}
		all = append(all, hosts...)
	}
	return all, nil
}

// claimant describes the host that makes a claim.
func (h *Hub) claimant(ctx context.Context, req *v1.ClaimActivationsRequest) (org.Host, error) {
	c := callOf(ctx)
	host := org.Host{ID: c.HostID(req.Host), Find: func(path string) *v1.Finding { return req.Findings[path] }}
	if len(req.Findings) == 0 {
		return host, nil
	}
	others, err := h.hostsOf(ctx, c.hostScope())
	for _, other := range others {
		if !other.Silent {
			host.Heard = append(host.Heard, other.Id)
		}
	}
	return host, err
}

// A pass says that an org had work due and none for a host. Each look costs the org a transaction, and work that waits for
// another host stays due, so the host is kept away for a while.
type pass struct {
	// sequence is that of the org, whose next event ends the pass. It is zero if the org does not use the host at all.
	sequence int64
	until    time.Time
}

type passKey struct{ host, orgID string }

func (c claim) passes(o store.DueOrg) bool {
	p, ok := c.passed.Get(passKey{c.host.ID, o.OrgID})
	return ok && (p.sequence == 0 || p.sequence == o.Sequence) && time.Now().Before(p.until)
}

// survey follows a claim, and returns the paths that it should look at.
func (c claim) survey(d *org.Decision, inVain bool) []string {
	paths, later := d.Survey(c.host)
	if len(paths) > 0 || !inVain || !d.CanStart(d.Now) || d.Suits(c.host, d.Now) {
		return paths
	}
	p := pass{until: d.Now.Add(passLife)}
	if !later.IsZero() && later.Before(p.until) {
		p.until = later
	}
	if d.Uses(c.host.ID) {
		p.sequence = d.Sequence
	}
	c.passed.Add(passKey{c.host.ID, d.Org.Id}, p)
	return nil
}
