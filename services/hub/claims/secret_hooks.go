package claims

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/storage/eventlog"
	"wheelhouse/internal/support/redact"
	"wheelhouse/services/hub/dispatch"
)

const secretHookTime = 10 * time.Second

// SecretHook gives one activation fresh secrets, such as a short-lived token of a transport's: variable to value.
// It must not change the assignment.
type SecretHook func(context.Context, *v1.Assignment) (map[string]string, error)

// addFreshSecrets runs the hooks for all the assignments at once, since their leases are running.
func (as *Assignments) addFreshSecrets(ctx context.Context, assignments []*v1.Assignment) {
	var running sync.WaitGroup
	defer running.Wait()
	for i, a := range assignments {
		if i < len(assignments)-1 {
			running.Go(func() { as.runSecretHooks(ctx, a) })
		} else {
			as.runSecretHooks(ctx, a)
		}
	}
}

// runSecretHooks reports a hook that fails in the transcript, and the activation goes on without it.
func (as *Assignments) runSecretHooks(ctx context.Context, a *v1.Assignment) {
	limit := min(secretHookTime, as.cfg.Lease/3)
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	if failure := as.cfg.ExchangeKey(limited, a); failure != nil {
		as.noteFailure(ctx, a, "github could not supply a token for the repository", failure)
	}
	if a.Worker == nil {
		return
	}
	defer func() { as.redactors.Add(a.Activation.Id, redact.ForAssignment(a)) }()
	for name, hook := range as.cfg.SecretHooks {
		limited, cancel := context.WithTimeout(ctx, limit)
		fresh, failure := hook(limited, a)
		cancel()
		if failure == nil {
			merged := map[string]string{}
			maps.Copy(merged, a.Secrets)
			maps.Copy(merged, fresh)
			a.Secrets = merged
			continue
		}
		as.noteFailure(ctx, a, name+" could not supply its secrets, so the worker runs without them", failure)
	}
}

func (as *Assignments) noteFailure(ctx context.Context, a *v1.Assignment, what string, failure error) {
	note := &v1.TranscriptEntry{Kind: v1.TranscriptEntry_note, Body: fmt.Sprintf("%s: %+q", what, failure.Error())}
	if err := dispatch.Maintain(ctx, as.cfg.Log, []string{a.OrgId}, func(turn *eventlog.Turn) error {
		turn.AppendTranscript(a.Activation.Id, []*v1.TranscriptEntry{note})
		return nil
	}); err != nil {
		as.cfg.Logger.Warn("a secret hook failed", "what", what, "org", a.OrgId, "error", errors.Join(failure, err))
	}
}
