package sentinel

import (
	"crypto/sha256"
	"encoding/binary"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/routing"
)

// Topics are those of the events for which [PodOf] returns a pod.
var Topics = []string{"sentinel.observed", "sentinel.seeded", "pod.deleted"}

// Version says which events a model has learned from. Two models of a pod are equal if their versions are. The zero
// value is that of a model that has learned nothing.
type Version struct {
	// Revision is the sequence of the last of the events.
	Revision int64
	// Digest covers all of them, in order.
	Digest uint64
}

// PodOf returns the pod whose model an event changes, or "" if there is none.
func PodOf(event *v1.Event) string {
	switch p := event.Payload.(type) {
	case *v1.Event_SentinelObserved:
		return p.SentinelObserved.GetPod()
	case *v1.Event_SentinelSeeded:
		return p.SentinelSeeded.GetPod()
	case *v1.Event_PodDeleted:
		return p.PodDeleted.GetName()
	default:
		return ""
	}
}

// Learn applies one of a pod's events to its model, which has the version from, and returns the new version. The hub's
// fold and every router call it, which keeps their models equal. An event that is not after from changes nothing.
func Learn(model *routing.Model, from Version, event *v1.Event) Version {
	if event.Sequence <= from.Revision {
		return from
	}
	switch p := event.Payload.(type) {
	case *v1.Event_SentinelObserved:
		Observe(model, p.SentinelObserved)
	case *v1.Event_SentinelSeeded:
		model.Seed(StatsFromProto(p.SentinelSeeded.GetStats()))
	case *v1.Event_PodDeleted:
		*model = routing.Model{}
		return Version{}
	default:
		return from
	}
	return from.after(event)
}

// after digests the event's time, because a log that is restored from a backup uses its sequences again, and the version
// of the package routing, because a program that learns differently has another model.
func (v Version) after(event *v1.Event) Version {
	var data []byte
	for _, n := range []uint64{v.Digest, routing.Version, uint64(event.Sequence), uint64(event.Time.AsTime().UnixNano())} {
		data = binary.BigEndian.AppendUint64(data, n)
	}
	sum := sha256.Sum256(data)
	return Version{Revision: event.Sequence, Digest: binary.BigEndian.Uint64(sum[:])}
}
