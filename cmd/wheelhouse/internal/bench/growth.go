//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/wire/client"
)

// grownOrg is an org with a history, on services of its own.
type grownOrg struct {
	*services
	events int64
}

// trial is something whose time should not grow with the history.
type trial struct {
	name  string
	times int
	// prepare, which may be nil, is not timed.
	prepare, do func(context.Context, *grownOrg) error
}

var trials = []trial{
	{name: "a command", times: 500, do: func(ctx context.Context, o *grownOrg) error { return publish(ctx, o.Client, "general", body) }},
	{name: "a page", times: 200, do: readPages},
	{name: "a restart", times: 9, prepare: func(_ context.Context, o *grownOrg) error { return o.stop() }, do: func(ctx context.Context, o *grownOrg) error {
		if err := o.run(ctx); err != nil {
			return err
		}
		return publish(ctx, o.Client, "general", body)
	}},
}

// readPages reads a page of tasks, one of messages and one of events from the middle of the log.
func readPages(ctx context.Context, o *grownOrg) error {
	_, tasks := o.Tasks.ListTasks(ctx, &v1.ListTasksRequest{})
	_, messages := o.Streams.ListMessages(ctx, &v1.ListMessagesRequest{Source: &v1.ListMessagesRequest_Stream{Stream: "general"}, Latest: true})
	_, events := o.Log.ListEvents(ctx, &v1.ListEventsRequest{After: o.events / 2})
	return errors.Join(tasks, messages, events)
}

// growth gives each trial to the two orgs in turn, so that whatever else the machine does falls on both.
func (l *environment) growth(ctx context.Context) (err error) {
	var orgs [2]*grownOrg
	for i, events := range []int64{100_000, 1_000_000} {
		s, startErr := l.start(ctx, fmt.Sprint("growth-", events))
		if startErr != nil {
			return startErr
		}
		defer func() { err = errors.Join(err, s.close()) }()
		orgs[i] = &grownOrg{services: s}
		if err := orgs[i].fill(ctx, events); err != nil {
			return err
		}
	}
	if err := l.exec(ctx, "VACUUM ANALYZE"); err != nil {
		return err
	}
	var worst float64
	for _, t := range trials {
		var took [2][]time.Duration
		for n := range 2 * t.times {
			if t.prepare != nil {
				if err := t.prepare(ctx, orgs[n%2]); err != nil {
					return err
				}
			}
			start := time.Now()
			if err := t.do(ctx, orgs[n%2]); err != nil {
				return err
			}
			took[n%2] = append(took[n%2], time.Since(start))
		}
		small := quantile(took[0], .5)
		large := quantile(took[1], .5)
		fmt.Printf("growth: %s takes %v with %d events, and %v with %d\n", t.name, small.Round(time.Microsecond), orgs[0].events, large.Round(time.Microsecond), orgs[1].events)
		worst = max(worst, float64(large)/float64(small))
	}
	printRatio("growth", worst)
	return nil
}

// fill adds tasks and messages through the API, about half of the events each, in a mix that is the same all through the log.
func (o *grownOrg) fill(ctx context.Context, events int64) error {
	c, err := o.apply(ctx, "acme")
	for err == nil && o.events < events {
		err = errors.Join(doTasks(ctx, c, 300), publishMany(ctx, c, 2000), o.count(ctx, c))
	}
	return err
}

func (o *grownOrg) count(ctx context.Context, c *client.Client) error {
	status, err := c.Orgs.GetStatus(ctx, &v1.GetStatusRequest{})
	o.events = status.GetSequence()
	return err
}
