// Package chart holds the rules of an org's chart, as pure functions: its normal form, what makes it valid, how an org
// file merges into it, what a deletion takes along, how two charts differ and what a worker may change.
package chart

import (
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/fault"
)

// Named is a role, model, pod, position, worker or stream.
type Named interface{ GetName() string }

// Find returns the thing with that name, or a NotFound fault that lists the choices.
func Find[T Named](noun string, list []T, name string) (T, error) {
	for _, thing := range list {
		if thing.GetName() == name {
			return thing, nil
		}
	}
	var none T
	return none, fault.Missing(noun, name, Names(list))
}

// Names returns the things' names, in the same order.
func Names[T Named](list []T) []string {
	names := make([]string, len(list))
	for i, thing := range list {
		names[i] = thing.GetName()
	}
	return names
}

func byName[T Named](list []T) map[string]T {
	index := make(map[string]T, len(list))
	for _, thing := range list {
		index[thing.GetName()] = thing
	}
	return index
}

// SubscriptionTo returns a position's subscription to a stream, or nil.
func SubscriptionTo(position *v1.Position, stream string) *v1.Subscription {
	for _, subscription := range position.GetSubscribes() {
		if subscription.Stream == stream {
			return subscription
		}
	}
	return nil
}

func isPerson(worker *v1.Worker) bool { return worker.GetKind() == v1.Worker_human }
