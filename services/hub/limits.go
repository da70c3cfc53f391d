package hub

import (
	"context"
	"time"

	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connecthttp"

	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/support/fault"
	"wheelhouse/internal/support/ratelimit"
	"wheelhouse/services/hub/mcpserver"
)

// adoptLimits is called wherever a request meets its org's state. So a hub learns of a change, whichever hub made it,
// and a refusal has nothing to look up.
func adoptLimits(all *ratelimit.Orgs, s *org.State) {
	if id := s.Org.GetId(); id != "" {
		all.Of(id).Adopt(s.Allowance.GetRateLimits())
	}
}

// countedAs says which of its org's rates a call comes under, if any. An MCP request counts once, whatever it calls.
func countedAs(ctx context.Context, cred credential) (_ ratelimit.Kind, counted bool) {
	if cred.org.OrgID == "" {
		return 0, false
	}
	if mcpserver.OpensRequest(ctx) {
		return ratelimit.MCP, true
	}
	_, overHTTP := connecthttp.ServerInfoForContext(ctx)
	return ratelimit.Calls, overHTTP
}

// count refuses a call that is over its org's rate.
func (h *Hub) count(ctx context.Context, c *call) error {
	kind, counted := countedAs(ctx, c.credential)
	if !counted {
		return nil
	}
	if h.lapsed.Contains(c.holder()) {
		if _, err := h.identify(ctx, c.credential); err != nil {
			return err
		}
	}
	err := h.limits.Of(c.org.OrgID).Take(kind, time.Now())
	c.counted = err == nil
	return err
}

// settle follows a call that failed. That a token is revoked or expired shows only after its call was counted, so the
// count is given back, and the token's later calls are checked first.
func (h *Hub) settle(ctx context.Context, c *call, err error) {
	if wait := fault.RetryAfter(err); wait > 0 {
		info, _ := connect.CallInfoForServerContext(ctx)
		info.ResponseHeader().Set("Retry-After", fault.RetryHeader(wait))
	}
	if c != nil && c.counted && fault.KindOf(err) == fault.Unauthenticated {
		kind, _ := countedAs(ctx, c.credential)
		h.limits.Of(c.org.OrgID).GiveBack(kind, time.Now())
		h.lapsed.Add(c.holder(), struct{}{})
	}
}

// holder tells one token of an org from every other.
type holder struct{ orgID, token, activation string }

func (c credential) holder() holder { return holder{c.org.OrgID, c.Token, c.Activation} }

// openTail counts a tail of an org's token until done is called.
func (h *Hub) openTail(cred credential) (done func(), _ error) {
	if cred.org.OrgID == "" {
		return func() {}, nil
	}
	counts := h.limits.Of(cred.org.OrgID)
	return counts.CloseTail, counts.OpenTail()
}
