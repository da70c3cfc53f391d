package handlers

import (
	"context"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/fieldmaskpb"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/chart"
	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/support/fault"
	"wheelhouse/services/hub/dispatch"
)

// chartList creates, reads, updates and deletes the things of one kind.
type chartList[T chart.Thing] struct {
	noun   string
	in     func(*v1.Chart) *[]T
	remove func(c *v1.Chart, name string) error
	// permit, if set, says which tools a worker needs for a creation (was is nil) or an update, beyond the method's own.
	permit func(by org.Caller, was, is T) error
}

type updateRequest interface {
	dispatch.Request
	GetUpdateMask() *fieldmaskpb.FieldMask
}

type deleteRequest interface {
	dispatch.Request
	GetName() string
	GetDryRun() bool
}

func (l chartList[T]) get(ctx context.Context, orgs *dispatch.Orgs, orgRef, name string) (thing T, err error) {
	c, err := readChart(ctx, orgs, orgRef)
	if err != nil {
		return thing, err
	}
	return chart.Find(l.noun, *l.in(c), name)
}

func (l chartList[T]) create(ctx context.Context, orgs *dispatch.Orgs, req dispatch.Request, given T) (T, []*v1.Problem, error) {
	thing := l.normalised(given)
	reply, err := editChart(ctx, orgs, req, false, func(c *v1.Chart, by org.Caller) error {
		list := l.in(c)
		if slices.Contains(chart.Names(*list), thing.GetName()) {
			return fault.New(fault.Exists, "%s %q already exists; update it, or choose another name", l.noun, thing.GetName())
		}
		*list = append(*list, proto.CloneOf(thing))
		var none T
		return l.permitted(by, none, thing)
	})
	return thing, reply.GetWarnings(), err
}

func (l chartList[T]) update(ctx context.Context, orgs *dispatch.Orgs, req updateRequest, given T) (T, []*v1.Problem, error) {
	thing, edited := given, false
	reply, err := editChart(ctx, orgs, req, false, func(c *v1.Chart, by org.Caller) error {
		stored, err := chart.Find(l.noun, *l.in(c), given.GetName())
		if err != nil {
			return err
		}
		was := proto.CloneOf(stored)
		if err := chart.Update(stored, given, req.GetUpdateMask().GetPaths()); err != nil {
			return err
		}
		thing, edited = l.normalised(stored), true
		return l.permitted(by, was, thing)
	})
	if err == nil && !edited {
		// A repeated key is answered with the thing as it is now or, if it has gone since, as it was sent.
		if thing, err = l.get(ctx, orgs, req.GetOrg(), given.GetName()); fault.KindOf(err) == fault.NotFound {
			thing, err = given, nil
		}
	}
	return thing, reply.GetWarnings(), err
}

func (l chartList[T]) delete(ctx context.Context, orgs *dispatch.Orgs, req deleteRequest) ([]*v1.Change, error) {
	reply, err := editChart(ctx, orgs, req, req.GetDryRun(), func(c *v1.Chart, _ org.Caller) error {
		return l.remove(c, req.GetName())
	})
	return reply.GetChanges(), err
}

// normalised returns a copy of a thing as the chart will hold it.
func (l chartList[T]) normalised(thing T) T {
	c := &v1.Chart{}
	thing = proto.CloneOf(thing)
	*l.in(c) = []T{thing}
	chart.Normalise(c)
	return thing
}

func (l chartList[T]) permitted(by org.Caller, was, is T) error {
	if l.permit == nil || !by.Limited() {
		return nil
	}
	return l.permit(by, was, is)
}
