package hub

import (
	"context"
	"errors"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/storage/eventlog"
	"wheelhouse/internal/storage/store"
	"wheelhouse/internal/support/fault"
)

const (
	// maxClaimBytes ends a claim once its assignments are this large.
	maxClaimBytes = 4 << 20
	// lookEvery finds the work that comes due with time alone.
	lookEvery = time.Second
)

// lastLook is when a host last found nothing due in the database. Its openings close when a commit makes that untrue.
type lastLook struct {
	openings eventlog.Openings
	at       time.Time
}

// claim is one call of ClaimActivations. Its reply holds secrets, so it is not kept as an idempotency record: its
// leases serve as one.
type claim struct {
	*Hub
	*v1.ClaimActivationsRequest
	call *call
	host org.Host
	// key is nil if the call has none.
	key []byte
}

func (h workerService) ClaimActivations(ctx context.Context, req *v1.ClaimActivationsRequest) (*v1.ClaimActivationsResponse, error) {
	host, err := h.claimant(ctx, req)
	if err != nil {
		return nil, err
	}
	c := claim{Hub: h.Hub, ClaimActivationsRequest: req, call: callOf(ctx), host: host}
	c.key, _ = h.idempotency(c.call, req)
	waiting, stop := context.WithTimeout(ctx, req.Wait.AsDuration())
	defer stop()
	h.waitingHosts.Store(host.ID, &stop)
	defer h.waitingHosts.CompareAndDelete(host.ID, &stop)
	defer context.AfterFunc(h.draining, stop)()

	// A host whose last claim took all that there was can stand by again without looking.
	since, sated := h.satedHosts.Get(host.ID)
	h.satedHosts.Remove(host.ID)
	for sated = sated && waiting.Err() == nil && time.Since(since.at) < lookEvery; ; sated = false {
		reply := new(v1.ClaimActivationsResponse)
		var err error
		if !sated {
			since = lastLook{h.log.Openings(c.call.org.OrgID), time.Now()}
			reply, err = c.look(ctx)
		}
		if err == nil && len(reply.Assignments)+len(reply.Paths) == 0 && waiting.Err() == nil {
			err = h.log.StandBy(waiting, eventlog.Standby{Command: c.command(c.limit()), Wants: c.wants, Since: since.openings}, reply)
			if errors.Is(err, eventlog.ErrNotTaken) && waiting.Err() == nil {
				continue
			} else if err == nil {
				h.satedHosts.Add(host.ID, since)
			}
		}
		// A batch that seemed to fail may have committed.
		if errors.Is(err, eventlog.ErrNotTaken) {
			reply, err = c.earlier(ctx)
		}
		if err != nil {
			return nil, err
		}
		h.addFreshSecrets(ctx, reply.Assignments)
		return reply, nil
	}
}

func (h workerService) StopWaiting(ctx context.Context, req *v1.StopWaitingRequest) (*v1.StopWaitingResponse, error) {
	if stop, ok := h.waitingHosts.Load(callOf(ctx).HostID(req.Host)); ok {
		(*stop.(*context.CancelFunc))()
	}
	return new(v1.StopWaitingResponse), nil
}

func (c claim) limit() int { return max(1, int(c.Limit)) }

// admits keeps the last quarter of a shared host's slots for orgs that have nothing running.
func (c claim) admits(running, taken int) bool {
	return running == 0 || c.FreeSlots == 0 || c.call.IsHost() || int(c.FreeSlots)-taken > int(c.Slots)/4
}

func (c claim) wants(s *org.State) bool {
	return c.call.serves(s.Org.Id) && c.admits(s.RunningCount(), 0) && s.Suits(c.host, time.Now())
}

// look claims from the org that has the least running, of those with work that is due.
func (c claim) look(ctx context.Context) (*v1.ClaimActivationsResponse, error) {
	due, err := c.store.Due(ctx, store.Claiming, time.Now())
	if err != nil {
		return nil, err
	}
	due = slices.DeleteFunc(due, func(o store.DueOrg) bool { return !c.call.serves(o.OrgID) || c.passes(o) })
	var paths []string
	for _, o := range due {
		if !c.admits(int(o.Running), 0) {
			break
		}
		reply := new(v1.ClaimActivationsResponse)
		switch err := c.log.Submit(ctx, o.OrgID, c.command(max(1, c.limit()/len(due))), reply); {
		case err == nil && len(reply.Assignments) > 0:
			reply.Paths = append(reply.Paths, paths...)
			return reply, nil
		case err == nil:
			paths = append(paths, reply.Paths...)
		case errors.Is(err, eventlog.ErrNoOrg), errors.Is(err, eventlog.ErrBusy), isUnserved(err):
		case errors.Is(err, store.ErrClaimed):
			return c.earlier(ctx)
		case fault.KindOf(err) == fault.Unavailable, fault.KindOf(err) == fault.Unauthenticated, ctx.Err() != nil:
			return nil, err
		default:
			c.logger.Error("cannot start an org's next activation; going on to other orgs", "org", o.OrgID, "error", err)
		}
	}
	reply, err := c.earlier(ctx)
	if err == nil {
		reply.Paths = paths
	}
	return reply, err
}

func (c claim) command(limit int) eventlog.Command {
	return eventlog.Command{Admit: c.call.admit, Decide: func(turn *eventlog.Turn) (proto.Message, error) { return c.decide(turn, limit) }}
}

func (c claim) decide(turn *eventlog.Turn, limit int) (*v1.ClaimActivationsResponse, error) {
	reply, running := new(v1.ClaimActivationsResponse), turn.RunningCount()
	for taken, size := 0, 0; taken < limit && size < maxClaimBytes && c.admits(running+taken, taken); {
		activation, err := turn.Claim(c.host, turn.Mail)
		if err != nil {
			return nil, err
		} else if activation == nil {
			break
		}
		assignment := turn.Assignment(activation.Id, turn.Now)
		err = c.complete(turn.Context(), turn.Reader(), assignment)
		if unreadable, ok := errors.AsType[unreadableSecret](err); ok {
			// The work backs off with the reason, and the org's other work goes on.
			turn.Abort(activation.Id, unreadable.Error())
			continue
		} else if err != nil {
			return nil, err
		}
		turn.Lease(activation, c.key, taken, c.cfg.Lease)
		reply.Assignments, taken, size = append(reply.Assignments, assignment), taken+1, size+proto.Size(assignment)
	}
	reply.Paths = c.survey(turn.Decision, len(reply.Assignments) == 0)
	return reply, nil
}

// earlier returns what an earlier try of this call has been given, if anything.
func (c claim) earlier(ctx context.Context) (*v1.ClaimActivationsResponse, error) {
	orgID, activations, err := c.store.FindClaim(ctx, c.key)
	if err != nil || len(activations) == 0 {
		return new(v1.ClaimActivationsResponse), err
	}
	reply, err := read(ctx, c.Hub, orgID, func(s *org.State, _ org.Caller) (*v1.ClaimActivationsResponse, error) {
		reply := new(v1.ClaimActivationsResponse)
		for _, id := range activations {
			if assignment := s.Assignment(id, time.Now()); assignment != nil {
				reply.Assignments = append(reply.Assignments, assignment)
			}
		}
		return reply, nil
	})
	if err != nil {
		return nil, err
	}
	return reply, c.store.In(ctx, orgID, func(tx *store.Tx) error {
		for _, assignment := range reply.Assignments {
			if err := c.complete(ctx, tx, assignment); err != nil {
				return err
			}
		}
		return nil
	})
}
