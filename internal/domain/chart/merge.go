package chart

import (
	"cmp"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	v1 "wheelhouse/gen/wheelhouse/v1"
)

// Owner names the person that a new org starts with, and their position and role.
const Owner = "owner"

// Starter returns the chart that a new org starts with, before given (which may be nil) is merged into it: an owner in
// a root position, or nobody if given brings a person of its own.
func Starter(org string, given *v1.Chart) *v1.Chart {
	if slices.ContainsFunc(given.GetWorkers(), isPerson) {
		return &v1.Chart{Org: org}
	}
	return &v1.Chart{
		Org:       org,
		Roles:     []*v1.Role{{Name: Owner, Description: "Owns the org, sets its direction and answers its questions."}},
		Positions: []*v1.Position{{Name: Owner, Role: Owner}},
		Workers:   []*v1.Worker{{Name: Owner, Kind: v1.Worker_human, Position: Owner}},
	}
}

// Merge returns, normalised, the chart that applying given leads to. What given names replaces its namesake whole. The
// rest stays or, with prune, goes; but the owner outlives a prune that would leave no person. The result shares no
// memory with either argument.
func Merge(current, given *v1.Chart, prune bool) *v1.Chart {
	merged := &v1.Chart{}
	proto.Merge(merged, given)
	merged.Org = cmp.Or(current.GetOrg(), merged.Org)
	if prune {
		keepOwner(merged, current)
	} else {
		merged.Description = cmp.Or(merged.Description, current.GetDescription())
		merged.Roles = addMissing(merged.Roles, current.GetRoles()...)
		merged.Pods = addMissing(merged.Pods, current.GetPods()...)
		merged.Positions = addMissing(merged.Positions, current.GetPositions()...)
		merged.Workers = addMissing(merged.Workers, current.GetWorkers()...)
		merged.Streams = addMissing(merged.Streams, current.GetStreams()...)
		merged.Models = addMissing(merged.Models, current.GetModels()...)
		merged.Budget = cmp.Or(merged.Budget, proto.CloneOf(current.GetBudget()))
		merged.Settings = map[string]string{}
		maps.Copy(merged.Settings, current.GetSettings())
		maps.Copy(merged.Settings, given.GetSettings())
	}
	Normalise(merged)
	return merged
}

// Thing is a role, model, pod, position, worker or stream, as a message.
type Thing interface {
	Named
	proto.Message
}

// addMissing appends copies of the candidates whose names the list lacks.
func addMissing[T Thing](list []T, candidates ...T) []T {
	present := byName(list)
	for _, candidate := range candidates {
		if _, ok := present[candidate.GetName()]; !ok {
			list = append(list, proto.CloneOf(candidate))
		}
	}
	return list
}

// keepOwner carries the owner, their position and its role into a pruned chart that has no person, without the
// position's references to what was pruned.
func keepOwner(pruned, current *v1.Chart) {
	owner := byName(current.GetWorkers())[Owner]
	if !isPerson(owner) || slices.ContainsFunc(pruned.Workers, isPerson) || byName(pruned.Workers)[Owner] != nil {
		return
	}
	pruned.Workers = addMissing(pruned.Workers, owner)
	positions := byName(pruned.Positions)
	position := proto.CloneOf(byName(current.Positions)[owner.Position])
	if position == nil || positions[position.Name] != nil {
		return
	}
	if positions[position.ReportsTo] == nil {
		position.ReportsTo = ""
	}
	if byName(pruned.Pods)[position.Pod] == nil {
		position.Pod = ""
	}
	streams := byName(pruned.Streams)
	position.Subscribes = slices.DeleteFunc(position.Subscribes, func(s *v1.Subscription) bool { return streams[s.Stream] == nil })
	pruned.Positions = append(pruned.Positions, position)
	if role := byName(current.Roles)[position.Role]; role != nil {
		pruned.Roles = addMissing(pruned.Roles, role)
	}
}
