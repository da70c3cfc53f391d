package dispatch

import (
	"context"

	"google.golang.org/protobuf/proto"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/storage/store"
	"wheelhouse/services/hub/auth"
)

// View calls fn, which may be nil, with an org's state, and returns the org's id. fn must not change the state.
func (o *Orgs) View(ctx context.Context, ref string, fn func(*org.State, org.Caller) error) (orgID string, err error) {
	err = o.In(ctx, ref, func(id string) error {
		orgID = id
		return o.cfg.Log.View(ctx, id, func(s *org.State) error {
			by, err := o.Admit(auth.CallOf(ctx))(s, o.cfg.Now())
			if err != nil || fn == nil {
				return err
			}
			return fn(s, by)
		})
	})
	return orgID, err
}

// Read is View for a reply that is made from the state. The reply is copied, so it may point into the state.
func Read[M proto.Message](ctx context.Context, o *Orgs, ref string, fn func(*org.State, org.Caller) (M, error)) (M, error) {
	var reply, none M
	if _, err := o.View(ctx, ref, func(s *org.State, by org.Caller) error {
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

// Query reads an org's projections.
func Query[T any](ctx context.Context, o *Orgs, ref string, fn func(*store.Tx) (T, error)) (result T, err error) {
	orgID, err := o.View(ctx, ref, nil)
	if err != nil {
		return result, err
	}
	return Fetch(ctx, o.cfg.Store, orgID, fn)
}

// Fetch reads the projections of an org that the call has already been admitted to.
func Fetch[T any](ctx context.Context, db *store.Store, orgID string, fn func(*store.Tx) (T, error)) (result T, err error) {
	err = db.In(ctx, orgID, func(tx *store.Tx) error {
		result, err = fn(tx)
		return err
	})
	return result, err
}

// FillTask gives a task its whole text and its answer from their blobs, or a note that they have expired.
func FillTask(ctx context.Context, tx store.Reader, task *v1.Task) error {
	blobs, err := tx.Blobs(ctx, task.TextBlob, task.AnswerBlob)
	if text, ok := blobs[task.TextBlob]; ok {
		task.Text = string(text)
	} else if task.TextBlob != "" {
		task.Text = org.Expired(task.Text)
	}
	answer, kept := blobs[task.AnswerBlob]
	task.Answer = string(answer)
	if !kept && task.AnswerBlob != "" {
		task.Answer = org.Expired("")
	}
	return err
}
