package chart

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/fault"
)

// Permit returns a Denied fault if a worker, whatever its tools, may not turn one valid, normalised chart into the
// other. No series of permitted edits gives the worker, or one that it sets up, a grant, a secret or a log that the
// worker did not have, or a way around a budget or its pod's reviews.
func Permit(before, after *v1.Chart, worker string) error {
	e := &edit{before: before, after: after, was: newIndex(before), is: newIndex(after)}
	e.by = e.was.workers[worker]
	if e.by == nil {
		return fault.New(fault.Denied, "worker %q is no longer in the org, and cannot change it", worker)
	}
	e.pod = e.was.podOf(e.by)
	for _, rule := range []func() error{e.adminOnly, e.workers, e.roles, e.positions, e.gains, e.oversight} {
		if err := rule(); err != nil {
			return err
		}
	}
	return nil
}

// edit is one worker's change to a chart. What the worker holds is always read from before it.
type edit struct {
	before, after *v1.Chart
	was, is       *index
	by            *v1.Worker
	pod           *v1.Pod // nil if the worker is in none
}

func (e *edit) deny(format string, args ...any) error {
	return fault.New(fault.Denied, "worker "+e.by.Name+" may not "+format+"; ask an admin", args...)
}

func equal[T proto.Message](a, b T) bool { return proto.Equal(a, b) }

// adminOnly denies changes to the parts of a chart that only an admin may change.
func (e *edit) adminOnly() error {
	// A part of the chart that is added later is an admin's until it is listed here.
	open := []protoreflect.Name{"roles", "positions", "workers", "streams"}
	before, after := e.before.ProtoReflect(), e.after.ProtoReflect()
	fields := before.Descriptor().Fields()
	for i := range fields.Len() {
		field := fields.Get(i)
		if !slices.Contains(open, field.Name()) && (before.Has(field) != after.Has(field) || !before.Get(field).Equal(after.Get(field))) {
			return e.deny("change the org's %s", field.Name())
		}
	}
	for _, name := range keysOfBoth(e.was.streams, e.is.streams) {
		was, is := e.was.streams[name], e.is.streams[name]
		switch {
		case equal(was, is):
		case was != nil:
			return e.deny("change or delete stream %s", name)
		case is.Transport != nil || is.Tasks != nil:
			return e.deny("give stream %s a transport or a task rule, as it can create only local streams", name)
		}
	}
	return nil
}

// lacks names a grant or a secret, among those given, that the editing worker does not hold, or returns "".
func (e *edit) lacks(grants []string, secrets []secretAccess) string {
	if more := without(grants, e.by.Grants); len(more) > 0 {
		return "the grant " + more[0]
	}
	if more := notCovered(secrets, e.was.secretsOf(e.by)); len(more) > 0 {
		return "the secret " + more[0].secret
	}
	return ""
}

func without(list, others []string) []string {
	return slices.DeleteFunc(slices.Clone(list), func(item string) bool { return slices.Contains(others, item) })
}

// whyProtected says why the editing worker may not change another, or returns "" if it may.
func (e *edit) whyProtected(other *v1.Worker) string {
	if other.Name == e.by.Name {
		return ""
	}
	if isPerson(other) {
		return other.Name + " is a person"
	}
	if e.reviews(e.was, other) {
		return other.Name + " reviews the work of pod " + e.pod.Name
	}
	if more := e.lacks(other.Grants, e.was.secretsOf(other)); more != "" {
		return other.Name + " holds " + more + ", which " + e.by.Name + " does not"
	}
	return ""
}

// whyPositionProtected is whyProtected for the workers that a position held before the edit.
func (e *edit) whyPositionProtected(position string) string {
	for _, worker := range e.was.workersIn[position] {
		if why := e.whyProtected(worker); why != "" {
			return why
		}
	}
	return ""
}

// outside reports whether a pod, or none, is beyond the editing worker's own. A worker in no pod may staff any
// whose secrets it holds.
func (e *edit) outside(pod string) bool { return e.pod != nil && pod != e.pod.Name }

func (e *edit) roles() error {
	for _, position := range e.before.Positions {
		if !equal(e.was.roles[position.Role], e.is.roles[position.Role]) {
			if why := e.whyPositionProtected(position.Name); why != "" {
				return e.deny("change role %s: position %s has it, and there %s", position.Role, position.Name, why)
			}
		}
	}
	return nil
}

func (e *edit) positions() error {
	for _, name := range keysOfBoth(e.was.positions, e.is.positions) {
		was, is := e.was.positions[name], e.is.positions[name]
		if equal(was, is) || onlyGainedSubscriptions(was, is) {
			continue
		}
		if why := e.whyPositionProtected(name); why != "" && (name != e.by.Position || !sameButForSubscriptions(was, is)) {
			return e.deny("change or delete position %s: there %s", name, why)
		}
		if e.outside(cmp.Or(was, is).Pod) {
			return e.deny("create, change or delete position %s outside its own pod, %s", name, e.pod.Name)
		}
		if was != nil && is != nil && was.Pod != is.Pod && (was.Pod != "" || name == e.by.Position) {
			return e.deny("change the pod of position %s, and with it the budget and the repository", name)
		}
		if slices.ContainsFunc(e.is.workersIn[name], e.becomesReviewer) {
			return e.deny("bring position %s into its own pod, where its advisor would review the pod's work", name)
		}
	}
	return nil
}

// sameButForSubscriptions reports whether a position stays as it was, but for its subscriptions.
func sameButForSubscriptions(was, is *v1.Position) bool {
	if was == nil || is == nil {
		return false
	}
	is = proto.CloneOf(is)
	is.Subscribes = was.Subscribes
	return equal(was, is)
}

// onlyGainedSubscriptions reports whether a position gained subscriptions and is otherwise as it was.
func onlyGainedSubscriptions(was, is *v1.Position) bool {
	return sameButForSubscriptions(was, is) && !slices.ContainsFunc(was.Subscribes, func(s *v1.Subscription) bool {
		return !equal(s, SubscriptionTo(is, s.Stream))
	})
}
