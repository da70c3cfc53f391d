package handlers

import (
	"cmp"
	"context"
	"encoding/hex"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/storage/eventlog"
	"wheelhouse/internal/storage/store"
	"wheelhouse/internal/support/fault"
	"wheelhouse/services/hub/dispatch"
)

// LogService reads, verifies and rebuilds an org's log.
type LogService struct {
	Orgs  *dispatch.Orgs
	Tails *dispatch.Tails
	Log   *eventlog.Log
}

// ListEvents is for a viewer. It returns Invalid for an unknown topic, and Corrupt for an event that cannot be decoded.
func (h LogService) ListEvents(ctx context.Context, req *v1.ListEventsRequest) (*v1.ListEventsResponse, error) {
	if err := checkTopic(req.Topic); err != nil {
		return nil, err
	}
	reply := &v1.ListEventsResponse{Cursor: max(req.After, 0)}
	wanted := func(e *v1.Event) bool { return onTopic(org.Topic(e), req.Topic) }
	err := h.Tails.LongPoll(ctx, req.Org, req.Wait, wanted, func(ref string) (bool, error) {
		size := int(cmp.Or(req.PageSize, defaultPageSize))
		records, err := dispatch.Query(ctx, h.Orgs, ref, func(tx *store.Tx) ([]store.Record, error) { return tx.Records(ctx, reply.Cursor, size+1) })
		room := pageBytes
		for i, record := range records {
			reply.More = i == size || room < 0
			if reply.More {
				break
			}
			reply.Cursor = record.Sequence
			if !onTopic(record.Topic, req.Topic) {
				continue
			}
			e := new(v1.Event)
			if err := proto.Unmarshal(record.Data, e); err != nil {
				return false, fault.New(fault.Corrupt, "event %d cannot be decoded; run `wheelhouse log verify`", record.Sequence)
			}
			reply.Events = append(reply.Events, e)
			room -= len(record.Data)
		}
		return reply.More || len(reply.Events) > 0, err
	})
	return reply, err
}

func onTopic(topic, wanted string) bool {
	return wanted == "" || strings.HasPrefix(topic+".", wanted+".")
}

func checkTopic(wanted string) error {
	topics := org.Topics()
	if strings.HasPrefix(wanted, "message.published.") || slices.ContainsFunc(topics, func(topic string) bool { return onTopic(topic, wanted) }) {
		return nil
	}
	if !strings.Contains(wanted, ".") {
		for i, topic := range topics {
			topics[i], _, _ = strings.Cut(topic, ".")
		}
		slices.Sort(topics)
	}
	return fault.New(fault.Invalid, "%s", fault.Unknown("topic", wanted, slices.Compact(topics)))
}

// VerifyLog is for an admin.
func (h LogService) VerifyLog(ctx context.Context, req *v1.VerifyLogRequest) (*v1.VerifyLogResponse, error) {
	orgID, err := h.Orgs.View(ctx, req.Org, nil)
	if err != nil {
		return nil, err
	}
	head, err := h.Log.Verify(ctx, orgID)
	return &v1.VerifyLogResponse{Events: head.Sequence, HeadHash: hex.EncodeToString(head.Hash)}, err
}

// RebuildLog is for an admin, and returns the number of events.
func (h LogService) RebuildLog(ctx context.Context, req *v1.RebuildLogRequest) (*v1.RebuildLogResponse, error) {
	orgID, err := h.Orgs.View(ctx, req.Org, nil)
	if err != nil {
		return nil, err
	}
	events, err := h.Log.Rebuild(ctx, orgID)
	return &v1.RebuildLogResponse{Events: events}, err
}
