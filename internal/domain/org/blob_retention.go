package org

import (
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	v1 "wheelhouse/gen/wheelhouse/v1"
)

// BlobUse is a set of reasons for which a blob has been stored. It expires when it is too old for all of them.
type BlobUse int32

// The uses, each with a setting of its own.
const (
	InTranscript BlobUse = 1 << iota
	Elsewhere
)

// BlobUses says what events hold blobs for. A blob that it leaves out is used Elsewhere.
func BlobUses(events []*v1.Event) map[string]BlobUse {
	uses := map[string]BlobUse{}
	var others []*v1.Event
	for _, e := range events {
		if m := e.GetMessagePublished().GetMessage(); !strings.HasPrefix(m.GetStream(), transcriptPrefix) {
			others = append(others, e)
		} else if m.BodyBlob != "" {
			uses[m.BodyBlob] = InTranscript
		}
	}
	if len(uses) > 0 {
		// An answer is often the last entry of its transcript too.
		elsewhere := newNeeds()
		for _, e := range others {
			elsewhere.Add(e)
		}
		for hash := range elsewhere.Blobs {
			uses[hash] |= Elsewhere
		}
	}
	return uses
}

// Needs lists the blobs that must not expire, and the stored things whose blobs must not either.
type Needs struct {
	Blobs map[string]bool
	// Messages are by sequence.
	Messages map[int64]bool
	// Unread has, by position, the delivery after which somebody has yet to read.
	Unread map[string]int64
	// Tasks that have been tried, goals and parked deliveries, by id.
	Tasks, Goals, Parked []string
	// Activations need their transcripts.
	Activations []*v1.Activation
}

func newNeeds() *Needs {
	return &Needs{Blobs: map[string]bool{}, Messages: map[int64]bool{}, Unread: map[string]int64{}}
}

// Needs lists what the org's live things refer to. It shares nothing with the state.
func (s *State) Needs() *Needs {
	n := newNeeds()
	n.Add(s.State)
	for id, taskState := range s.Tasks {
		if len(taskState.Task.Attempts) > 0 {
			n.Tasks = append(n.Tasks, id)
		}
	}
	n.Goals = names(s.Goals)
	for _, activationState := range s.Activations {
		n.Activations = append(n.Activations, proto.CloneOf(activationState.Activation))
	}
	for _, outbox := range s.Outboxes {
		n.Parked = append(n.Parked, names(outbox.Parked)...)
	}
	for position, mailbox := range s.Mailboxes {
		read := mailbox.Read
		if mailbox.LeftAt != nil {
			read = min(read, *mailbox.LeftAt)
		}
		for _, worker := range s.index().occupants[position] {
			if workerState := s.WorkerStates[worker.Name]; hasMail(workerState) {
				read = min(read, workerState.Read)
			}
		}
		if read < mailbox.Latest {
			n.Unread[position] = read
		}
	}
	return n
}

// Add takes in the blobs and messages that anything in m refers to. It goes by the names of fields, so that a new one is
// covered: a blob's hash is in `blob` or `..._blob`.
func (n *Needs) Add(m proto.Message) {
	m.ProtoReflect().Range(func(field protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		switch name := string(field.Name()); {
		case field.IsMap():
			value.Map().Range(func(_ protoreflect.MapKey, item protoreflect.Value) bool {
				n.addValue(name, item)
				return true
			})
		case field.IsList():
			for i := range value.List().Len() {
				n.addValue(name, value.List().Get(i))
			}
		default:
			n.addValue(name, value)
		}
		return true
	})
}

func (n *Needs) addValue(field string, value protoreflect.Value) {
	switch v := value.Interface().(type) {
	case protoreflect.Message:
		n.Add(v.Interface())
	case string:
		if field == "blob" || strings.HasSuffix(field, "_blob") {
			n.Blobs[v] = true
		} else if field == "message" {
			n.Messages[MessageSequence(v)] = true
		}
	case int64:
		if field == "triggers" || field == "message_sequences" {
			n.Messages[v] = true
		}
	}
}

// Expired returns what readers are shown of a text whose blob has expired, given the beginning that its event holds.
func Expired(beginning string) string {
	if beginning == "" {
		return "[expired]"
	}
	return beginning + "\n[the rest has expired]"
}
