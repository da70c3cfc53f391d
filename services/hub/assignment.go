package hub

import (
	"context"
	"slices"

	"google.golang.org/protobuf/types/known/durationpb"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/storage/store"
)

// complete adds to an assignment what the state does not hold.
func (h *Hub) complete(ctx context.Context, tx store.Reader, a *v1.Assignment) error {
	if a.Lease = durationpb.New(h.cfg.Lease); a.Worker != nil {
		a.Token = h.activationToken(a.OrgId, a.Activation.Id)
	}
	if err := h.addSecrets(ctx, tx, a); err != nil {
		return err
	}
	if a.Activation.Cause == v1.Activation_messages {
		return addMessages(ctx, tx, a)
	}
	if a.Trigger.Task == nil {
		return nil
	}
	failed := org.LastFailure(a.Trigger.Task)
	blobs, err := tx.Blobs(ctx, failed.GetResult().GetOutputBlob(), a.Handover.GetAnswerBlob(), a.Packed.GetPackBlob())
	if err != nil {
		return err
	}
	a.Pack = blobs[a.Packed.GetPackBlob()]
	if a.HandoverAnswer = string(blobs[a.Handover.GetAnswerBlob()]); failed != nil {
		result := failed.Result
		a.Trigger.Previous = &v1.Feedback{Worker: failed.Worker, Outcome: result.Outcome, Detail: result.Detail, Output: string(blobs[result.OutputBlob])}
	}
	return fillTask(ctx, tx, a.Trigger.Task)
}

// addMessages keeps the order of delivery, which after a resumed chain is not that of publication.
func addMessages(ctx context.Context, tx store.Reader, a *v1.Assignment) error {
	triggers := a.Activation.Triggers
	messages, err := tx.MessagesAt(ctx, triggers...)
	if err != nil {
		return err
	}
	slices.SortFunc(messages, func(x, y *v1.Message) int {
		return slices.Index(triggers, x.Sequence) - slices.Index(triggers, y.Sequence)
	})
	a.Trigger.Messages = messages
	return store.FillBodies(ctx, tx, messages)
}
