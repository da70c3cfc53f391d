package hub

import (
	"context"
	"errors"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/storage/eventlog"
	"wheelhouse/internal/storage/store"
	"wheelhouse/internal/support/fault"
)

// A handler reaches an org only through write, rehearse, view, read or query, each of which admits the call first.

// message is a pointer to a generated message.
type message[T any] interface {
	*T
	proto.Message
}

// write runs a command in the org that a request names.
func write[T any, M message[T]](ctx context.Context, h *Hub, req orgRequest, decide func(*eventlog.Turn) (M, error)) (M, error) {
	reply := M(new(T))
	err := h.inOrg(ctx, req.GetOrg(), func(orgID string) error {
		return h.log.Submit(ctx, orgID, command(ctx, h, req, decide), reply)
	})
	if err != nil {
		return nil, err
	}
	return reply, nil
}

func command[M proto.Message](ctx context.Context, h *Hub, req proto.Message, decide func(*eventlog.Turn) (M, error)) eventlog.Command {
	c := callOf(ctx)
	key, request := h.idempotency(c, req)
	return eventlog.Command{
		Admit: c.admit, Key: key, Request: request,
		Decide: func(turn *eventlog.Turn) (proto.Message, error) { return decide(turn) },
	}
}

// idempotency returns a call's stored key and the hash of its request, or nothing if it has no key.
// The hash is keyed, because a request may hold a secret.
func (h *Hub) idempotency(c *call, req proto.Message) (key, request []byte) {
	if c.key == "" {
		return nil, nil
	}
	encoded, _ := proto.MarshalOptions{Deterministic: true}.Marshal(req) // It has just been decoded.
	return h.vault.MAC("key", c.principal(), []byte(c.key))[:16], h.vault.MAC("request", []byte(c.procedure), encoded)[:16]
}

// rehearse runs a command on a copy of the state, for a dry run.
func rehearse[M proto.Message](ctx context.Context, h *Hub, ref string, decide func(*org.Decision) (M, error)) (M, error) {
	return read(ctx, h, ref, func(s *org.State, by org.Caller) (M, error) {
		return decide(s.Clone().Decide(by, time.Now(), eventlog.NewRandom(), org.NewRows()))
	})
}

// writeOrRehearse is write or, for a dry run, rehearse.
func writeOrRehearse[T any, M message[T]](ctx context.Context, h *Hub, req orgRequest, dryRun bool, decide func(*org.Decision) (M, error)) (M, error) {
	if dryRun {
		return rehearse(ctx, h, req.GetOrg(), decide)
	}
	return write(ctx, h, req, func(turn *eventlog.Turn) (M, error) { return decide(turn.Decision) })
}

// view calls fn, which may be nil, with an org's state, and returns the org's id.
func (h *Hub) view(ctx context.Context, ref string, fn func(*org.State, org.Caller) error) (orgID string, err error) {
	err = h.inOrg(ctx, ref, func(id string) error {
		orgID = id
		return h.log.View(ctx, id, func(s *org.State) error {
			by, err := callOf(ctx).admit(s, time.Now())
			if err != nil || fn == nil {
				return err
			}
			return fn(s, by)
		})
	})
	return orgID, err
}

// read is view for a reply that is made from the state. It is copied, so it may point into the state.
func read[M proto.Message](ctx context.Context, h *Hub, ref string, fn func(*org.State, org.Caller) (M, error)) (M, error) {
	var reply, none M
	if _, err := h.view(ctx, ref, func(s *org.State, by org.Caller) error {
		made, err := fn(s, by)
		if err == nil {
			reply = proto.CloneOf(made)
		}
		return err
	}); err != nil {
		return none, err
	}
	return reply, nil
}

// query reads an org's projections.
func query[T any](ctx context.Context, h *Hub, ref string, fn func(*store.Tx) (T, error)) (result T, err error) {
	orgID, err := h.view(ctx, ref, nil)
	if err != nil {
		return result, err
	}
	return fetch(ctx, h, orgID, fn)
}

// fetch is query for an org that the call has been admitted to.
func fetch[T any](ctx context.Context, h *Hub, orgID string, fn func(*store.Tx) (T, error)) (result T, err error) {
	err = h.store.In(ctx, orgID, func(tx *store.Tx) error {
		result, err = fn(tx)
		return err
	})
	return result, err
}

// inOrg calls fn with the id of the org that a call names.
func (h *Hub) inOrg(ctx context.Context, ref string, fn func(orgID string) error) error {
	c := callOf(ctx)
	if err := c.reaches(ref); err != nil {
		return err
	}
	if c.org.OrgID != "" {
		if err := fn(c.org.OrgID); !errors.Is(err, eventlog.ErrNoOrg) {
			return err
		}
		return errUnknownToken
	}
	if ref == "" {
		return h.inOnlyOrg(ctx, fn)
	}
	if err := h.inNamedOrg(ctx, ref, fn); !errors.Is(err, eventlog.ErrNoOrg) {
		return err
	}
	return h.missingOrg(ctx, ref)
}

// inNamedOrg returns eventlog.ErrNoOrg if no org has this name or id.
func (h *Hub) inNamedOrg(ctx context.Context, ref string, fn func(orgID string) error) error {
	if id, cached := h.orgIDs.Get(ref); cached {
		if err := fn(id); !errors.Is(err, eventlog.ErrNoOrg) {
			return err
		}
		h.orgIDs.Remove(ref)
	}
	found, err := h.store.FindOrg(ctx, strings.ToValidUTF8(ref, ""))
	if errors.Is(err, store.ErrNotFound) {
		return eventlog.ErrNoOrg
	} else if err != nil {
		return err
	}
	h.orgIDs.Add(ref, found.OrgID)
	return fn(found.OrgID)
}

func (h *Hub) inOnlyOrg(ctx context.Context, fn func(orgID string) error) error {
	orgs, err := h.store.Heads(ctx)
	if err != nil {
		return err
	}
	if len(orgs) == 1 {
		if err := fn(orgs[0].OrgID); !errors.Is(err, eventlog.ErrNoOrg) {
			return err
		}
		orgs = nil
	}
	if len(orgs) == 0 {
		return fault.New(fault.NotFound, "there is no org yet; create one with `wheelhouse apply -f FILE`")
	}
	return fault.New(fault.Invalid, "there are several orgs, so name one (--org, WHEELHOUSE_ORG, or `org` in the request): %s", fault.List(orgNames(orgs)))
}

func (h *Hub) missingOrg(ctx context.Context, ref string) error {
	orgs, err := h.store.Heads(ctx)
	if err != nil {
		return err
	}
	return fault.Missing("org", ref, orgNames(orgs))
}

func orgNames(orgs []store.OrgHead) []string {
	names := make([]string, len(orgs))
	for i, o := range orgs {
		names[i] = o.Name
	}
	return names
}
