package handlers

import (
	"cmp"
	"context"

	"google.golang.org/protobuf/proto"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/chart"
	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/support/fault"
)

func (h ChartService) Subscribe(ctx context.Context, req *v1.SubscribeRequest) (*v1.SubscribeResponse, error) {
	_, err := editChart(ctx, h.Orgs, req, false, func(c *v1.Chart, by org.Caller) error {
		position, err := subscriber(c, by, req.Position, req.Stream)
		if err != nil {
			return err
		}
		chart.Unsubscribe(position, req.Stream)
		position.Subscribes = append(position.Subscribes, &v1.Subscription{Stream: req.Stream, Filter: req.Filter})
		return permitSubscribe(by, position.Name)
	})
	return &v1.SubscribeResponse{}, err
}

func (h ChartService) Unsubscribe(ctx context.Context, req *v1.UnsubscribeRequest) (*v1.UnsubscribeResponse, error) {
	_, err := editChart(ctx, h.Orgs, req, false, func(c *v1.Chart, by org.Caller) error {
		position, err := subscriber(c, by, req.Position, req.Stream)
		if err != nil {
			return err
		}
		chart.Unsubscribe(position, req.Stream)
		return permitUnsubscribe(by, position.Name)
	})
	return &v1.UnsubscribeResponse{}, err
}

func (h ChartService) ListMembers(ctx context.Context, req *v1.ListMembersRequest) (*v1.ListMembersResponse, error) {
	c, err := readChart(ctx, h.Orgs, req.Org)
	if err != nil {
		return nil, err
	}
	if _, err := chart.Find("stream", c.Streams, req.Stream); err != nil {
		return nil, err
	}
	seated := map[string][]string{}
	for _, worker := range c.Workers {
		seated[worker.Position] = append(seated[worker.Position], worker.Name)
	}
	reply := &v1.ListMembersResponse{}
	for _, position := range c.Positions {
		if subscription := chart.SubscriptionTo(position, req.Stream); subscription != nil {
			reply.Members = append(reply.Members, &v1.Member{Position: position.Name, Workers: seated[position.Name], Filter: subscription.Filter})
		}
	}
	return reply, nil
}

// subscriber returns the named position or the caller's own, provided that the stream exists.
func subscriber(c *v1.Chart, by org.Caller, position, stream string) (*v1.Position, error) {
	if _, err := chart.Find("stream", c.Streams, stream); err != nil {
		return nil, err
	}
	if position == "" && by.Position == "" {
		return nil, fault.New(fault.Invalid, "this token has no position of its own; name one of %s", fault.List(chart.Names(c.Positions)))
	}
	return chart.Find("position", c.Positions, cmp.Or(position, by.Position))
}

func permitSubscribe(by org.Caller, position string) error {
	tool := "invite"
	if position == by.Position {
		tool = "subscribe"
	}
	if by.Limited() && !by.Holds(tool) {
		return fault.New(fault.Denied, "worker %s needs the grant %s to subscribe position %s; ask an admin", by.Worker, tool, position)
	}
	return nil
}

func permitUnsubscribe(by org.Caller, position string) error {
	if by.Limited() && (position != by.Position || !by.Holds("unsubscribe")) {
		return fault.New(fault.Denied, "worker %s may take only its own position, %s, off a stream, and needs the grant unsubscribe; ask an admin",
			by.Worker, by.Position)
	}
	return nil
}

// permitSubscribes holds a position's `subscribes` field to the rules of Subscribe and Unsubscribe.
func permitSubscribes(by org.Caller, was, is *v1.Position) error {
	for _, old := range was.GetSubscribes() {
		if chart.SubscriptionTo(is, old.Stream) == nil {
			if err := permitUnsubscribe(by, is.Name); err != nil {
				return err
			}
		}
	}
	for _, subscription := range is.Subscribes {
		if !proto.Equal(subscription, chart.SubscriptionTo(was, subscription.Stream)) {
			return permitSubscribe(by, is.Name)
		}
	}
	return nil
}
