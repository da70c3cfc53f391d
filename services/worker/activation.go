package worker

import (
	"context"
	"crypto/rand"
	"sync"
	"time"

	"connectrpc.com/connect/v2"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/execution/agent"
	"wheelhouse/internal/execution/runtimes"
	"wheelhouse/internal/support/redact"
	"wheelhouse/internal/wire/client"
)

const callTimeout = 30 * time.Second

// activate runs one activation under its lease and reports it. The work ends with ctx, and the reporting with its own context.
func (s *Service) activate(ctx, reporting context.Context, host *host, assignment *v1.Assignment) {
	org, id := assignment.GetOrgId(), assignment.GetActivation().GetId()
	defer s.survive(assignment)
	work, stopWork := context.WithCancelCause(context.WithoutCancel(ctx))
	defer stopWork(nil)
	defer context.AfterFunc(ctx, func() { stopWork(errStopping) })()

	held, release := s.hold(reporting, assignment, stopWork)
	defer release() // After a panic too.
	sending, stopSending := context.WithCancel(reporting)
	defer stopSending()
	transcript := runtimes.NewTranscript(redact.ForAssignment(assignment), func(entries []*v1.TranscriptEntry) {
		err := s.insist(sending, "append to a transcript", func(ctx context.Context) error {
			_, err := s.Hub.Worker.AppendTranscript(ctx, &v1.AppendTranscriptRequest{Org: org, Activation: id, Entries: entries})
			return err
		})
		if err != nil && work.Err() == nil {
			s.Logger.Warn("part of a transcript is lost", "org", org, "activation", id, "error", err)
		}
	})
	job := host.newJob(assignment, transcript, held.renew, agent.Memory{Hub: s.Hub, Assignment: assignment})
	// Deleting large working copies is slow, so it follows the report.
	defer job.close()
	report := job.runWatched(work)
	// A transcript that the hub will not take must not hold the result back for ever.
	giveUp := time.AfterFunc(callTimeout, stopSending)
	transcript.Close()
	giveUp.Stop()

	err := s.insist(reporting, "finish an activation", func(ctx context.Context) error {
		_, err := s.Hub.Worker.FinishActivation(ctx, report)
		return err
	})
	release()
	if err != nil && connect.CodeOf(err) != connect.CodeNotFound {
		s.Logger.Error("a result was not recorded, so its lease will expire", "org", org, "activation", id, "error", err)
	}
}

// hold keeps an activation's lease until release is called, and calls lost if it cannot.
func (s *Service) hold(ctx context.Context, assignment *v1.Assignment, lost context.CancelCauseFunc) (held *lease, release func()) {
	key := leaseKey{assignment.GetOrgId(), assignment.GetActivation().GetId()}
	held = newLease(s, assignment, lost)
	s.mu.Lock()
	s.leases[key] = held
	s.mu.Unlock()
	ctx, cancel := context.WithCancel(ctx)
	var keeping sync.WaitGroup
	keeping.Go(func() { held.keep(ctx) })
	return held, func() {
		cancel()
		keeping.Wait()
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.leases, key)
	}
}

// insist repeats a call, under one idempotency key, until the hub takes it, refuses it for good, or ctx ends.
func (s *Service) insist(ctx context.Context, what string, call func(context.Context) error) error {
	ctx = client.WithKey(ctx, rand.Text())
	for tries := 1; ; tries++ {
		once, cancel := context.WithTimeout(ctx, callTimeout)
		err := call(once)
		cancel()
		if err == nil || refused(err) || ctx.Err() != nil {
			return err
		}
		if tries%30 == 3 {
			s.Logger.Warn("cannot "+what+"; trying on", "error", err)
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(min(time.Duration(tries)*100*time.Millisecond, time.Second)):
		}
	}
}

func refused(err error) bool {
	switch connect.CodeOf(err) {
	case connect.CodeInvalidArgument, connect.CodeNotFound, connect.CodeFailedPrecondition, connect.CodeAlreadyExists,
		connect.CodePermissionDenied, connect.CodeUnauthenticated:
		return true
	default:
		return false
	}
}
