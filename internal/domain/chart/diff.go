package chart

import (
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	v1 "wheelhouse/gen/wheelhouse/v1"
)

// Diff returns what changed between two normalised charts; nil is the empty chart. There is one change for the org
// and each setting, role, model, pod, position, worker or stream that differs, in that order and then by name. A deletion
// is followed by the grants (named WORKER/TOOL) or subscriptions (POSITION/STREAM) that go with it; those lines only
// inform, and repeat what the others say.
func Diff(before, after *v1.Chart) []*v1.Change {
	var changes []*v1.Change
	own := func(c *v1.Chart) protoreflect.Message {
		return (&v1.Chart{Description: c.GetDescription(), Budget: c.GetBudget()}).ProtoReflect()
	}
	if fields := diffFields("", own(before), own(after)); len(fields) > 0 {
		changes = append(changes, &v1.Change{Action: v1.Change_update, Kind: "org", Name: after.GetOrg(), Fields: fields})
	}
	return slices.Concat(changes,
		diffSettings(before.GetSettings(), after.GetSettings()),
		diffThings("role", before.GetRoles(), after.GetRoles(), nil),
		diffThings("model", before.GetModels(), after.GetModels(), nil),
		diffThings("pod", before.GetPods(), after.GetPods(), nil),
		diffThings("position", before.GetPositions(), after.GetPositions(), subscriptionsOf),
		diffThings("worker", before.GetWorkers(), after.GetWorkers(), grantsOf),
		diffThings("stream", before.GetStreams(), after.GetStreams(), func(stream *v1.Stream) []*v1.Change {
			return subscriptionsTo(stream, before, after)
		}),
	)
}

func diffSettings(before, after map[string]string) []*v1.Change {
	var changes []*v1.Change
	for _, name := range keysOfBoth(before, after) {
		was, had := before[name]
		is, has := after[name]
		change := &v1.Change{Action: action(had, has), Kind: "setting", Name: name}
		switch {
		case !has:
			change.Note = "it returns to its default"
		case had && was == is:
			continue
		default:
			change.Fields = []*v1.Change_Field{difference("value", was, is)}
		}
		changes = append(changes, change)
	}
	return changes
}

// diffThings calls goesWith, if it is given, for each deleted thing.
func diffThings[T Thing](kind string, before, after []T, goesWith func(T) []*v1.Change) []*v1.Change {
	var changes []*v1.Change
	old, now := byName(before), byName(after)
	for _, name := range keysOfBoth(old, now) {
		was, had := old[name]
		is, has := now[name]
		if had && has && proto.Equal(was, is) {
			continue
		}
		change := &v1.Change{Action: action(had, has), Kind: kind, Name: name}
		changes = append(changes, change)
		switch {
		case had && has:
			change.Fields = diffFields("", was.ProtoReflect(), is.ProtoReflect())
		case had && goesWith != nil:
			changes = append(changes, goesWith(was)...)
		}
	}
	return changes
}

func action(had, has bool) v1.Change_Action {
	switch {
	case !had:
		return v1.Change_create
	case !has:
		return v1.Change_delete
	}
	return v1.Change_update
}

func keysOfBoth[V any](a, b map[string]V) []string {
	return sortedSet(slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b)))
}

func goneWith(kind, holder, held, note string) *v1.Change {
	return &v1.Change{Action: v1.Change_delete, Kind: kind, Name: holder + "/" + held, Note: note}
}

func grantsOf(worker *v1.Worker) []*v1.Change {
	var changes []*v1.Change
	for _, tool := range worker.Grants {
		changes = append(changes, goneWith("grant", worker.Name, tool, "goes with the worker"))
	}
	return changes
}

func subscriptionsOf(position *v1.Position) []*v1.Change {
	var changes []*v1.Change
	for _, subscription := range position.Subscribes {
		changes = append(changes, goneWith("subscription", position.Name, subscription.Stream, "goes with the position"))
	}
	return changes
}

// subscriptionsTo leaves out those of deleted positions, which are listed with the position.
func subscriptionsTo(stream *v1.Stream, before, after *v1.Chart) []*v1.Change {
	var changes []*v1.Change
	stays := byName(after.GetPositions())
	for _, position := range before.GetPositions() {
		if stays[position.Name] != nil && SubscriptionTo(position, stream.Name) != nil {
			changes = append(changes, goneWith("subscription", position.Name, stream.Name, "goes with the stream"))
		}
	}
	return changes
}
