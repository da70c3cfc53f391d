// Package chart holds the rules of an org's chart, as pure functions: its normal form, what makes it valid, how an org
// file merges into it, what a deletion takes along, how two charts differ and what a worker may change.
package chart

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"google.golang.org/protobuf/proto"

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

// Normalise puts a chart in the form in which equal meaning is proto.Equal. It leaves mistakes, such as two workers
// with one name, for Check.
func Normalise(c *v1.Chart) {
	sortByName(c.GetRoles())
	sortByName(c.GetPods())
	sortByName(c.GetPositions())
	sortByName(c.GetWorkers())
	sortByName(c.GetStreams())
	sortByName(c.GetModels())
	for _, role := range c.GetRoles() {
		role.Tools, role.Streams = sortedSet(role.Tools), sortedSet(role.Streams)
	}
	for _, position := range c.GetPositions() {
		for _, subscription := range position.Subscribes {
			subscription.Filter = strings.TrimSpace(subscription.Filter)
		}
		slices.SortFunc(position.Subscribes, compareSubscriptions)
		position.Subscribes = slices.CompactFunc(position.Subscribes, func(a, b *v1.Subscription) bool {
			return compareSubscriptions(a, b) == 0
		})
	}
	for _, worker := range c.GetWorkers() {
		worker.Kind = cmp.Or(worker.Kind, v1.Worker_ai)
		worker.Grants = sortedSet(worker.Grants)
		worker.Accepts = normalAccepts(worker.Accepts)
		servers := AgentOf(worker).GetServers()
		sortByName(servers)
		for _, server := range servers {
			server.Tools = sortedSet(server.Tools)
		}
	}
	for _, pod := range c.GetPods() {
		if budget := pod.TaskBudget; budget != nil {
			budget.Per = cmp.Or(budget.Per, v1.Budget_total)
		}
	}
	for _, stream := range c.GetStreams() {
		if github := stream.GetGithub(); github != nil {
			github.Events = sortedSet(github.Events)
		}
		if rule := stream.Tasks; rule != nil {
			rule.Trust = sortedSet(rule.Trust)
		}
	}
}

// normalAccepts returns nil for a rule that takes every task.
func normalAccepts(rule *v1.Accepts) *v1.Accepts {
	if rule == nil {
		return nil
	}
	for i, domain := range rule.Domains {
		rule.Domains[i] = strings.ToLower(strings.TrimSpace(domain))
	}
	rule.Domains = sortedSet(rule.Domains)
	rule.Labels = sortedSet(rule.Labels)
	rule.When = strings.TrimSpace(rule.When)
	if proto.Size(rule) == 0 {
		return nil
	}
	return rule
}

func sortByName[T Named](list []T) {
	slices.SortStableFunc(list, func(a, b T) int { return strings.Compare(a.GetName(), b.GetName()) })
}

func sortedSet(list []string) []string {
	slices.Sort(list)
	return slices.Compact(list)
}

func compareSubscriptions(a, b *v1.Subscription) int {
	return cmp.Or(strings.Compare(a.Stream, b.Stream), strings.Compare(a.Filter, b.Filter))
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

const maxName = 63

var (
	validName = regexp.MustCompile(`^[a-z0-9][a-z0-9-]*$`)
	notInName = regexp.MustCompile(`[^a-z0-9]+`)
)

// CheckName returns an Invalid fault, with a name that would do, unless name matches [a-z0-9][a-z0-9-]{0,62}.
func CheckName(noun, name string) error {
	const rule = "use lower-case letters, digits and hyphens, starting with a letter or digit"
	switch {
	case name == "":
		return fault.New(fault.Invalid, "the %s has no name; %s", noun, rule)
	case len(name) > maxName:
		return fault.New(fault.Invalid, "the %s name %.20q… has %d bytes, and the limit is %d; shorten it", noun, name, len(name), maxName)
	case validName.MatchString(name):
		return nil
	}
	if guess := strings.Trim(notInName.ReplaceAllString(strings.ToLower(name), "-"), "-"); guess != "" {
		return fault.New(fault.Invalid, "%q is not a valid %s name; %s, such as %q", name, noun, rule, guess)
	}
	return fault.New(fault.Invalid, "%q is not a valid %s name; %s", name, noun, rule)
}
