package hub

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/storage/eventlog"
	"wheelhouse/internal/storage/store"
	"wheelhouse/internal/support/redact"
)

const secretHookTime = 10 * time.Second

// SecretHook gives one activation fresh secrets, such as a short-lived token of a transport's: variable to value.
// It must not change the assignment.
type SecretHook func(context.Context, *v1.Assignment) (map[string]string, error)

// secret returns a secret's value, or store.ErrNotFound.
func (h *Hub) secret(ctx context.Context, tx store.Reader, orgID, name string) ([]byte, error) {
	sealed, err := tx.Secret(ctx, name)
	if err != nil {
		return nil, err
	}
	value, err := h.keys.Open(orgID, name, sealed)
	if err != nil {
		return nil, unreadableSecret{name, err}
	}
	return value, nil
}

// unreadableSecret is a stored secret that this hub's key does not open.
type unreadableSecret struct {
	name  string
	cause error
}

func (e unreadableSecret) Error() string {
	return fmt.Sprintf("secret %s cannot be read (%v); restore the hub's key, or set the secret again", e.name, e.cause)
}

// addSecrets gives an assignment the stored secrets that it needs.
func (h *Hub) addSecrets(ctx context.Context, tx store.Reader, a *v1.Assignment) error {
	keys := map[string]string{}
	for _, name := range org.Keys(a.Pod, a.Worker, a.Model) {
		keys[name] = name
	}
	for into, wanted := range map[*map[string]string]map[string]string{
		&a.Secrets: a.Worker.GetSecrets(), &a.PodSecrets: a.Pod.GetSecrets(), &a.Keys: keys,
	} {
		*into = map[string]string{}
		for key, name := range wanted {
			value, err := h.secret(ctx, tx, a.OrgId, name)
			if errors.Is(err, store.ErrNotFound) {
				return unreadableSecret{name, err}
			} else if err != nil {
				return err
			}
			(*into)[key] = string(value)
		}
	}
	return nil
}

// addFreshSecrets runs the hooks for all the assignments at once, since their leases are running.
func (h *Hub) addFreshSecrets(ctx context.Context, assignments []*v1.Assignment) {
	var running sync.WaitGroup
	defer running.Wait()
	for i, a := range assignments {
		if i < len(assignments)-1 {
			running.Go(func() { h.runSecretHooks(ctx, a) })
		} else {
			h.runSecretHooks(ctx, a)
		}
	}
}

// runSecretHooks reports a hook that fails in the transcript, and the activation goes on without it.
func (h *Hub) runSecretHooks(ctx context.Context, a *v1.Assignment) {
	limit := min(secretHookTime, h.cfg.Lease/3)
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	if failure := h.github.ExchangeKey(limited, a); failure != nil {
		h.noteFailure(ctx, a, "github could not supply a token for the repository", failure)
	}
	if a.Worker == nil {
		return
	}
	defer func() { h.redactors.Add(a.Activation.Id, redact.ForAssignment(a)) }()
	for name, hook := range h.cfg.SecretHooks {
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
		h.noteFailure(ctx, a, name+" could not supply its secrets, so the worker runs without them", failure)
	}
}

func (h *Hub) noteFailure(ctx context.Context, a *v1.Assignment, what string, failure error) {
	note := &v1.TranscriptEntry{Kind: v1.TranscriptEntry_note, Body: fmt.Sprintf("%s: %+q", what, failure.Error())}
	if err := h.maintain(ctx, []string{a.OrgId}, func(turn *eventlog.Turn) error {
		turn.AppendTranscript(a.Activation.Id, []*v1.TranscriptEntry{note})
		return nil
	}); err != nil {
		h.logger.Warn("a secret hook failed", "what", what, "org", a.OrgId, "error", errors.Join(failure, err))
	}
}
